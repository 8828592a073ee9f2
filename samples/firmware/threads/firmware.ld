/* The build defines flash_start and ram_start. */
MEMORY {
  FLASH (rx) : ORIGIN = flash_start, LENGTH = 256K
  RAM (rw) : ORIGIN = ram_start, LENGTH = 2M
}
ENTRY(on_reset)

SECTIONS {
  .text : { KEEP(*(.vectors)) *(.text*) } > FLASH
  .rodata : { *(.rodata* .srodata*) } > FLASH
  .note.gnu.build-id : { build_id_note = .; KEEP(*(.note.gnu.build-id)) build_id_note_end = .; } > FLASH
  .stack (NOLOAD) : { stack_bottom = .; . += 1K; stack_top = .; } > RAM
  .data : ALIGN(4) { data_start = .; *(.data* .sdata*) . = ALIGN(4); data_end = .; } > RAM AT > FLASH
  .bss : { *(.sbss* .bss*) . = ALIGN(4); bss_end = .; } > RAM
  data_image = LOADADDR(.data);
}
