ENTRY(_start)
PHDRS { all PT_LOAD FLAGS(7); }
SECTIONS {
    . = 0;
    .text : { *(.text*) } :all
    .sceStub.text : ALIGN(4) { KEEP(*(.sceStub.text)) }
    .lib.stub : ALIGN(4) { KEEP(*(.lib.stub)) }
    .rodata.sceModuleInfo : ALIGN(4) { KEEP(*(.rodata.sceModuleInfo)) }
    .rodata.sceResident : ALIGN(4) { *(.rodata.sceResident) }
    .rodata.sceNid : ALIGN(4) { *(.rodata.sceNid) }
    .rodata : { *(.rodata*) }
    .data : { *(.data*) }
    .bss : { *(.bss*) *(COMMON) }
    /DISCARD/ : { *(.MIPS.abiflags) *(.reginfo) *(.pdr) *(.comment) *(.mdebug*) *(.got) }
}
