// The module's header, and a way to make the system calls that take a fifth and sixth argument in $8 and $9.
    .set noreorder
    .text
    .globl call_with_six
call_with_six:
    lw    $10, 24($sp)
    lw    $8, 16($sp)
    jr    $10
    lw    $9, 20($sp)

    .section .rodata.sceModuleInfo, "a"
    .globl module_info
module_info:
    .hword 0, 0x0101
    .ascii MODULE
    .org module_info + 32
    .word 0, imports_start, imports_start, imports_start, imports_end
