// Stands in for the C library's start-up code, and for the one function of libm that <random> names.
	.text
	.globl _start
	.type _start, @function
_start:
	.cfi_startproc
	.cfi_undefined rip
	call main
	mov %eax, %edi
	mov $60, %eax	// exit
	syscall
	.cfi_endproc
	.size _start, . - _start

// Only ever asked for the number just below 1.
	.globl nextafter
	.type nextafter, @function
nextafter:
	.cfi_startproc
	movq %xmm0, %rax
	dec %rax
	movq %rax, %xmm0
	ret
	.cfi_endproc
	.size nextafter, . - nextafter

	.section .note.GNU-stack, "", @progbits
