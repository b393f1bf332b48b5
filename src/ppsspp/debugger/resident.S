; Gives the debugger a place to stop late in every frame, even if the game never rests.
; Both routines are interrupt handlers, so they may use any register.

timer:   .word 0                ; its id, and 0 until the handlers are installed
order:   .word IDLE_ORDER, 0    ; a command for the emulator's device, and its argument
device:  .asciiz "emulator:"
name:    .asciiz "emuprobe"
         .align 4

vblank:  la    s0, timer
         lw    a0, 0(s0)
         .word sceKernelGetVTimerTimeWide
         addiu a2, v0, LATE_USEC
         sltu  t0, a2, v0
         addu  a3, v1, t0
         lw    a0, 0(s0)
         la    t0, late
         move  t1, zero
         .word sceKernelSetVTimerHandlerWide

         ; Some order is given in every frame, so that a real one costs no cycles of its own.
         la    a0, device
         lw    a1, 4(s0)
         lw    a2, 8(s0)
         move  a3, zero
         move  t0, zero
         move  t1, zero
         .word sceIoDevctl
         li    t0, IDLE_ORDER
         jr    ra
         sw    t0, 4(s0)

late:    li    v0, FRAME_USEC   ; when to come again if no vblank does
         jr    ra
         nop
