  .syntax unified
  .thumb
  .cfi_sections .debug_frame

  .macro function name
  .global \name
  .type \name, %function
\name:
  .endm

  .section .vectors, "a"
  .word stack_top, on_reset
  .fill 9, 4, 0
  .word on_trap

  .text
function on_reset
#ifdef __ARM_FP
  ldr r0, =0xe000ed88
  ldr r1, =0xf00000
  str r1, [r0]
#endif
  bl application
  .ltorg
  .size on_reset, . - on_reset

function trap
  svc 0
  bx lr
  .size trap, . - trap

/* Its unwind data leaves out a push, so the slot it names holds 0 and then a function's address. */
function badly_described
  .cfi_startproc
  push {r4, lr}
  .cfi_def_cfa_offset 8
  .cfi_offset lr, -4
  movs r1, #0
  push {r0, r1}
  bl framed
  ldr r1, =thread_exit
  str r1, [sp, #4]
  bl framed
  pop {r0, r1}
  pop {r4, pc}
  .cfi_endproc
  .ltorg
  .size badly_described, . - badly_described

/* Its unwind data is empty, and its own calls leave return addresses in the link register. */
function undescribed
  .cfi_startproc
  push {r4, lr}
  ldr r4, =framed
  blx r4
  bl framed
  pop {r4}
  pop {r3}
  bx r3
  .cfi_endproc
  .ltorg
  .size undescribed, . - undescribed

/* Its return address is the one that threads are given. */
function ends_in_call
  push {r4, lr}
  bl next_thread
  .size ends_in_call, . - ends_in_call

function thread_exit
  push {r4, lr}
  bl next_thread
  .size thread_exit, . - thread_exit

function start_thread
  msr psp, r2
  movs r2, #2
  msr control, r2
  isb
  mov lr, r1
  bx r0
  .size start_thread, . - start_thread

function finished
  b finished
  .size finished, . - finished
