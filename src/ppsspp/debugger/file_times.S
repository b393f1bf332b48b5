; Takes the place of the system calls that tell a file's times, and sets those to 2025-01-01.
; Each routine is named by its call; CALL is the game's own `syscall` instruction.

dialog:  .word 0                ; the parameters of the save dialog that is open
         .word 0

; a1 is the result, which begins with a file's status.
sceIoGetstat:
         addiu sp, sp, -16
         sw    a1, 0(sp)
         .word sceIoGetstat.CALL
         b     status
         nop
sceIoDread:
         addiu sp, sp, -16
         sw    a1, 0(sp)
         .word sceIoDread.CALL
status:  lw    a0, 0(sp)
         bltz  v0, return
         addiu sp, sp, 16
         addiu a0, a0, 16
         b     stamp
         li    a1, 1

sceUtilitySavedataInitStart:
         la    t0, dialog
         sw    a0, 0(t0)
         .word sceUtilitySavedataInitStart.CALL
         jr    ra
         nop

sceUtilitySavedataGetStatus:
         .word sceUtilitySavedataGetStatus.CALL
         la    t0, dialog
         lw    t1, 0(t0)
         li    t2, 3            ; finished
         bne   v0, t2, return
         nop
         beqz  t1, return
         sw    zero, 0(t0)
         lw    t2, 28(t1)       ; its result
         bnez  t2, return
         lw    t2, 48(t1)       ; its mode
         addiu t2, t2, -11
         beqz  t2, list
         addiu t2, t2, -1
         bnez  t2, return
         move  t9, ra
         ; Mode 12 gives three lists of files.
         lw    t8, 1528(t1)
         beqz  t8, return
         addiu t7, t8, 12
files:   lw    a1, 12(t8)
         lw    a0, 24(t8)
         li    a2, 80
         beqz  a0, no_list
         addiu t8, t8, 4
         bal   stamp
         addiu a0, a0, 16
no_list: bne   t8, t7, files
         nop
         jr    t9
         nop
         ; Mode 11 gives a list of saves.
list:    lw    t8, 1524(t1)
         beqz  t8, return
         li    a2, 72
         lw    a1, 4(t8)
         lw    a0, 8(t8)
         beqz  a0, return
         addiu a0, a0, 4

; Sets the three times at a0 in each of a1 entries, which are a2 bytes apart.
stamp:   blez  a1, return
         li    t0, 1            ; the day
         li    t1, 0x107E9      ; the month and the year
         addiu t2, a0, 48
         move  t3, a0
time:    sw    t1, 0(t3)
         sw    t0, 4(t3)
         sw    zero, 8(t3)
         addiu t3, t3, 16
         bne   t3, t2, time
         sw    zero, -4(t3)
         addiu a1, a1, -1
         b     stamp
         addu  a0, a0, a2
return:  jr    ra
         nop
