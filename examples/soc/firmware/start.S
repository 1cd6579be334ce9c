/* The entry of every program: a stack, zeroed variables, main, and a halt with its result. */
  .section .text.start, "ax"
  .global _start
_start:
  la sp, stack_top
  la a0, bss_start
  li a1, 0
  la a2, bss_end
  sub a2, a2, a0
  call memset
  call platform_init
  call main
  tail platform_halt
