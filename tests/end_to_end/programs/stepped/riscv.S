  .cfi_sections .debug_frame

  .macro function name
  .global \name
  .type \name, @function
\name:
  .endm

  .section .vectors, "ax"
function on_reset
  la sp, stack_top
  la ra, framed + 2 /* A processor need not clear it. */
  la a0, on_trap
  csrw mtvec, a0
  call application
  .size on_reset, . - on_reset

  .text
function trap
  ecall
  ret
  .size trap, . - trap

function use_assembly_handler
  la a0, on_trap_with_frame
  csrw mtvec, a0
  ret
  .size use_assembly_handler, . - use_assembly_handler

/* It saves the interrupted address, as a handler that can be interrupted must. */
  .balign 4
function on_trap_with_frame
  addi sp, sp, -16
  sw ra, 0(sp)
  sw a0, 4(sp)
  csrr a0, mepc
  addi a0, a0, 4
  sw a0, 8(sp)
  call framed
  lw a0, 8(sp)
  csrw mepc, a0
  lw a0, 4(sp)
  lw ra, 0(sp)
  addi sp, sp, 16
  mret
  .size on_trap_with_frame, . - on_trap_with_frame

/* Its unwind data leaves out a push, so the slot it names holds 0 and then a function's address. */
function badly_described
  .cfi_startproc
  addi sp, sp, -16
  .cfi_def_cfa_offset 16
  sw ra, 12(sp)
  .cfi_offset ra, -4
  addi sp, sp, -16
  sw zero, 12(sp)
  call framed
  la a1, thread_exit
  sw a1, 12(sp)
  call framed
  lw ra, 28(sp)
  addi sp, sp, 32
  ret
  .cfi_endproc
  .size badly_described, . - badly_described

/* Its unwind data is empty, and its own calls leave return addresses in the link register. */
function undescribed
  .cfi_startproc
  addi sp, sp, -16
  sw ra, 12(sp)
  la a1, framed
  jalr a1
  call framed
  lw ra, 12(sp)
  addi sp, sp, 16
  ret
  .cfi_endproc
  .size undescribed, . - undescribed

/* Its return address is the one that threads are given. */
function ends_in_call
  addi sp, sp, -16
  sw ra, 12(sp)
  call next_thread
  .size ends_in_call, . - ends_in_call

function thread_exit
  addi sp, sp, -16
  sw ra, 12(sp)
  call next_thread
  .size thread_exit, . - thread_exit

function start_thread
  mv sp, a2
  mv ra, a1
  jr a0
  .size start_thread, . - start_thread

function finished
  j finished
  .size finished, . - finished
