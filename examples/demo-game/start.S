// Entry point, module header and imports. The system takes a fifth and sixth argument in $8 and $9.
    .set noreorder

    .macro function name
    .text
    .globl \name
    .type \name, @function
\name:
    .endm

function _start
    addiu $sp, $sp, -16
    sw    $ra, 0($sp)
    la    $a0, thread_name
    la    $a1, main_thread
    li    $a2, 0x18
    li    $a3, 0x4000
    lui   $8, 0x8000
    jal   sceKernelCreateThread
    move  $9, $zero
    move  $a0, $v0
    move  $a1, $zero
    jal   sceKernelStartThread
    move  $a2, $zero
    lw    $ra, 0($sp)
    move  $v0, $zero
    jr    $ra
    addiu $sp, $sp, 16

function allocate
    addiu $sp, $sp, -16
    sw    $ra, 0($sp)
    jal   sceKernelAllocPartitionMemory
    move  $8, $zero
    lw    $ra, 0($sp)
    jr    $ra
    addiu $sp, $sp, 16

// The next two are in assembly because retail code has what clang never emits here: recursion that
// keeps its frame, and likely branches.

// 1 + 2 + ... + floors
function count_steps
    addiu $sp, $sp, -16
    sw    $ra, 0($sp)
    sw    $a0, 4($sp)
    beqz  $a0, 1f
    move  $v0, $zero
    jal   count_steps
    addiu $a0, $a0, -1
    lw    $a0, 4($sp)
    addu  $v0, $v0, $a0
1:  lw    $ra, 0($sp)
    jr    $ra
    addiu $sp, $sp, 16

// The number of set bits
function count_lit
    move  $v0, $zero
1:  andi  $v1, $a0, 1
    bnel  $v1, $zero, 2f
    addiu $v0, $v0, 1
2:  srl   $a0, $a0, 1
    bnez  $a0, 1b
    nop
    jr    $ra
    nop

    .section .rodata
thread_name:
    .asciz "user_main"

    .section .rodata.sceModuleInfo, "a"
    .globl module_info
module_info:
    .hword 0, 0x0101
    .ascii MODULE
    .org module_info + 32
    .word 0, imports_start, imports_start, imports_start, imports_end

    .macro library name, count
    .section .rodata.sceResident, "a"
name_\name:
    .asciz "\name"
    .balign 4
    .section .rodata.sceNid, "a"
nids_\name:
    .section .sceStub.text, "ax"
stubs_\name:
    .section .lib.stub, "a"
    .word name_\name, 0x40010000
    .byte 5, 0
    .hword \count
    .word nids_\name, stubs_\name
    .endm

    .macro import name, nid
    .section .rodata.sceNid, "a"
    .word \nid
    .section .sceStub.text, "ax"
    .globl \name
\name:
    jr $ra
    nop
    .endm

    .section .lib.stub, "a"
imports_start:
library IoFileMgrForUser, 6
    import sceIoClose, 0x810C4BC3
    import sceIoLseek32, 0x68963324
    import sceIoMkdir, 0x06A70004
    import sceIoOpen, 0x109F50BC
    import sceIoRead, 0x6A638D83
    import sceIoWrite, 0x42EC03AC
library SysMemUserForUser, 3
    import sceKernelAllocPartitionMemory, 0x237DBD4F
    import sceKernelFreePartitionMemory, 0xB6D61D02
    import sceKernelGetBlockHeadAddr, 0x9D9A5BA1
library ThreadManForUser, 2
    import sceKernelCreateThread, 0x446D8DE6
    import sceKernelStartThread, 0xF475845D
library UtilsForUser, 2
    import sceKernelDcacheWritebackAll, 0x79D1C3FA
    import sceKernelLibcTime, 0x27CC57F0
library sceCtrl, 3
    import sceCtrlPeekBufferPositive, 0x3A622550
    import sceCtrlReadBufferPositive, 0x1F803938
    import sceCtrlSetSamplingMode, 0x1F4011E6
library sceDisplay, 4
    import sceDisplayGetVcount, 0x9C6EAAD7
    import sceDisplaySetFrameBuf, 0x289D82FE
    import sceDisplaySetMode, 0x0E20F177
    import sceDisplayWaitVblankStart, 0x984C27E7
library sceGe_user, 2
    import sceGeDrawSync, 0xB287BD61
    import sceGeListEnQueue, 0xAB49E76A
library scePower, 1
    import scePowerSetClockFrequency, 0x737486F2
    .section .lib.stub, "a"
imports_end:
