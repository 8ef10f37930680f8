/* Arm's MPS2 and MPS3 boards. There is no heap and no _sbrk, so a use of malloc fails to link. */
MEMORY {
  flash (rx) : ORIGIN = 0, LENGTH = 512K
  ram (rw) : ORIGIN = ram_start, LENGTH = 4M
}

ENTRY(reset)

SECTIONS {
  .text : { KEEP(*(.vectors)) *(.text .text.*) } > flash
  .rodata : { *(.rodata .rodata.*) } > flash
  .ARM.exidx : { *(.ARM.exidx*) } > flash
  .init_array : ALIGN(4) {
    constructors_start = .;
    KEEP(*(SORT(.init_array.*) .init_array))
    constructors_end = .;
  } > flash

  /* First in RAM, so that it cannot grow over the data. */
  .stack (NOLOAD) : {
    stack_limit = .;
    . += 16K;
    stack_top = .;
  } > ram
  .data : ALIGN(4) {
    data_start = .;
    *(.data .data.*)
    data_end = .;
  } > ram AT > flash
  data_image = LOADADDR(.data);
  .bss (NOLOAD) : {
    bss_start = .;
    *(.bss .bss.* COMMON)
    bss_end = .;
  } > ram
}
