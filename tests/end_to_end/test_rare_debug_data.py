"""Unwind and debug data that only newer or unusual tools write."""
import struct

from harness import Case, address_of, names_in, needs_x86_64, run, stacks, tconv
from known_chains import assert_whole
from recordings import Recording


class Aarch64Frames(Case):
    def unwind(self, directives, stack_offset=0, granules=None):
        """`work` has saved its return address `stack_offset` bytes above the stack pointer, and 8 more."""
        program = self.folder / "app"
        run("clang", "--target=aarch64-linux-gnu", "-fuse-ld=lld", "-nostdlib", "-static", "-Wl,-e,main",
            "-x", "assembler", "-", "-o", program, input=f"""
            .globl main; .type main, @function; .type work, @function
            main: .cfi_startproc; .cfi_undefined x30; bl work; b main; .cfi_endproc; .size main, . - main
            work: .cfi_startproc; nop; .cfi_def_cfa_offset 16; .cfi_offset x30, -8; {directives}
                br x1; .cfi_endproc; .size work, . - work""")
        here = address_of(program, "work") + 4
        recording = Recording("aarch64", "board", registers=0b11 << 31 | (1 << 46 if granules else 0))
        recording.load(program, "/app")
        recording.stack_copy(here, [0x7000, here] + ([granules] if granules else []),
                             bytes(stack_offset + 8) + struct.pack("<Q", address_of(program, "main") + 4))
        return set(stacks("-", "--sysroot", self.folder, input=recording.bytes))

    def test_pointer_authentication(self):
        for opcode in "0x2d", "0x2c", "0x2b, 2, 0x7c":
            self.assertEqual(self.unwind(f".cfi_escape {opcode}"), {("main", "work")})

    def test_a_frame_as_large_as_a_vector(self):
        sp_plus_16_plus_8_vg = ".cfi_escape 0x0f, 8, 0x8f, 16, 0x92, 46, 0, 0x38, 0x1e, 0x22"
        for granules in 2, 8:
            self.assertEqual(self.unwind(sp_plus_16_plus_8_vg, 8 * granules, granules), {("main", "work")})
        self.assertEqual(self.unwind(sp_plus_16_plus_8_vg), {("work",)})


@needs_x86_64
class UnusualFiles(Case):
    def test_more_sections_than_a_symbol_can_number(self):
        program = self.folder / "app"
        source = "".join(f'.section code{number}, "ax"; nop\n' for number in range(0xff00))
        run("clang", "-fuse-ld=lld", "-nostdlib", "-static", "-Wl,-e,0", "-x", "assembler", "-", "-o", program,
            input=source + '.section far, "ax"; .type last, @function; last: ret; .size last, 1')
        recording = Recording(host="board")
        recording.load(program, "/app")
        recording.chain(address_of(program, "last"))
        self.assertEqual(stacks("-", "--sysroot", self.folder, input=recording.bytes), {("last",): 1})

    def test_type_units_in_split_dwarf(self):
        for compiler, version in ("g++", "-gdwarf-5"), ("g++", "-gdwarf-4"), ("clang++", "-gdwarf-5"):
            _, capture = self.trace("chains.cpp", "-gsplit-dwarf", "-fdebug-types-section", version, compiler=compiler)
            assert_whole(self, stacks(capture))

    def test_references_that_lead_nowhere(self):
        program, capture = self.trace("chains.cpp", "-flto", "-gsplit-dwarf")
        self.assertIn("DWARF is damaged", tconv(capture, "-o", "-").stderr)
        with_dwarf = stacks(capture)
        run("objcopy", "--strip-debug", program)
        self.assertIn("work::leaf", names_in(with_dwarf))
        self.assertEqual(with_dwarf, stacks(capture))
