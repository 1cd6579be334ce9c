/* The build defines `origin`, `limit` and `stack_top`. */
ENTRY(_start)
SECTIONS {
  . = origin;
  .text : { KEEP(*(.text.start)) *(.text .text.*) }
  .rodata : { *(.rodata .rodata.* .srodata .srodata.*) }
  .data : { *(.data .data.* .sdata .sdata.*) }
  .bss : ALIGN(4) { bss_start = .; *(.bss .bss.* .sbss .sbss.*) bss_end = .; }
  ASSERT(. <= limit, "the program does not fit its part of the RAM")
  /DISCARD/ : { *(.eh_frame) }
}
