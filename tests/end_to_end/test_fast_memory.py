"""Linker scripts for fast memory. Real linkers place the functions, and QEMU boots the result."""
import json
import re
import unittest

from harness import PROGRAMS, Case, run, tconv
from test_qemu_log import FLAGS, MACHINE

BOARDS = {  # QEMU, the entry point, flash and RAM.
    "m3": ("system-arm -M mps2-an385", "on_reset", 0, 0x20000000),
    "m0": ("system-arm -M mps2-an385", "on_reset", 0, 0x20000000),
    "aarch64": ("system-aarch64 -M virt -cpu cortex-a53 -m 512", "_start", 0x40200000, 0x50200000),
    "rv32": ("system-riscv32 -M virt -bios none", "_start", 0x80000000, 0x84000000),
}
COMPILERS = [
    ("m3", "arm-none-eabi-gcc -mthumb -mcpu=cortex-m3"),
    ("m0", "arm-none-eabi-gcc -mthumb -mcpu=cortex-m0"),
    ("m3", "clang --target=thumbv7m-none-eabi -fuse-ld=lld"),
    ("aarch64", "aarch64-linux-gnu-gcc -static -fno-pic -mgeneral-regs-only -mstrict-align"),
    # lld's other veneers load an unaligned word, which faults while the MMU is off.
    ("aarch64", "clang --target=aarch64-none-elf -fuse-ld=lld -mgeneral-regs-only -mstrict-align -Wl,--pic-veneer"),
    ("rv32", "riscv64-unknown-elf-gcc -march=rv32imac -mabi=ilp32 -mcmodel=medany"),
    ("rv32", "clang --target=riscv32-none-elf -march=rv32imac -mcmodel=medany -fuse-ld=lld"),
]


class FastMemory(Case):
    def setUp(self):
        super().setUp()
        self.elf, self.script, self.log = (self.folder / each for each in ("firmware.elf", "fast.ld", "qemu.log"))
        self.script.write_text("")
        self.trace_of_it = [self.log, "--elf", self.elf]

    def build_and_boot(self, board, compiler):
        qemu, entry, flash, ram = BOARDS[board]
        run(*compiler.split(), "-O2", "-g", "-ffunction-sections", "-ffreestanding", "-nostdlib",
            "-fno-unwind-tables", "-fno-asynchronous-unwind-tables", f"-L{self.folder}",
            f"-Wl,--build-id=none,-e,{entry},--defsym=flash={flash},--defsym=ram={ram}",
            "-T", PROGRAMS / "placed/firmware.ld", PROGRAMS / "placed/firmware.c", "-o", self.elf)
        run(*f"qemu-{qemu} {MACHINE}".split(), "-d", FLAGS, "-D", self.log, "-kernel", self.elf, timeout=20)

    def symbols(self):
        """Each one's address and size."""
        rows = re.findall(r"^(\w+) (\w+) . (\w+)$", run("llvm-nm", "-S", self.elf), re.M)
        return {name: (int(address, 16), int(size, 16)) for address, size, name in rows}

    def rows(self, *options):
        result = tconv("report", "--json", *self.trace_of_it, *options)
        self.assertEqual(result.returncode, 0, result.stderr)
        return {row["name"]: row for row in json.loads(result.stdout)["rows"]}

    def place(self, budget, board, compiler):
        """Returns the functions that have moved, the bytes that they take, and tconv's words."""
        result = tconv(*self.trace_of_it, "--budget", budget, "-o", self.script)
        self.assertEqual(result.returncode, 0, result.stderr)
        self.build_and_boot(board, compiler)
        symbols = self.symbols()
        start, end = symbols["fast_start"][0], symbols["fast_end"][0]
        moved = {name for name, (address, size) in symbols.items() if size and start <= address < end}
        return {name for name in moved if not name.startswith("__")}, end - start, result.stderr

    def test_the_placed_firmware_links_boots_and_keeps_within_its_budget(self):
        for board, compiler in COMPILERS:
            with self.subTest(compiler):
                self.script.write_text("")
                self.build_and_boot(board, compiler)
                rows = self.rows()
                self.assertGreater(rows["large_and_warm"]["self_samples"], rows["small_and_hot"]["self_samples"])
                for budget, wanted in (120, {"small_and_hot"}), (8192, {"small_and_hot", "large_and_warm", "main"}):
                    moved, size, said = self.place(budget, board, compiler)
                    self.assertEqual(moved - {"seldom"}, wanted)
                    promised = int(re.search(r"at most (\d+) of", said)[1])
                    self.assertTrue(size <= promised <= budget, (size, promised))
                    self.assertIn("copy_words has", said)

    def test_the_share_that_it_tells_is_that_of_the_section(self):
        self.build_and_boot(*COMPILERS[0])
        before = self.rows()
        moved, _, said = self.place("1K", *COMPILERS[0])
        share = float(re.search(r"with ([\d.]+)% of the cost", said)[1])
        self.assertAlmostEqual(share, 100 * sum(before[name]["self_share"] for name in moved), delta=0.5)
        sections = self.rows("--by", "section")
        self.assertEqual(set(sections), {".fast", ".text"})
        self.assertGreaterEqual(sections[".fast"]["self_samples"], sum(before[name]["self_samples"] for name in moved))
        self.assertEqual(sections[".text"]["self_samples"],
                         sum(row["self_samples"] for name, row in self.rows("--no-inline").items()
                             if self.symbols()[name][0] < BOARDS["m3"][3]))

    def test_sizes_are_those_of_the_symbols(self):
        self.build_and_boot(*COMPILERS[0])
        symbols, rows = self.symbols(), self.rows("--sizes")
        self.assertEqual({name: row["size"] for name, row in rows.items()},
                         {name: None if name == "leave" else symbols[name][1] for name in rows})
        self.assertEqual(self.rows("--sizes", "--by", "section")[".text"]["size"],
                         sum(row["size"] or 0 for row in rows.values()))
        text = tconv("report", "--sizes", *self.trace_of_it).stdout.decode()
        self.assertRegex(text, rf"Bytes(.|\n)* {symbols['main'][1]} +firmware.elf +\[.\] main")

    def test_a_label_called_section_comes_first(self):
        self.build_and_boot(*COMPILERS[0])
        self.assertEqual(set(self.rows("--by", "section", "--label", "section=a")), {"section=a"})

    def test_mistakes_are_named(self):
        self.build_and_boot(*COMPILERS[0])
        named = self.folder / "named.folded"
        tconv(*self.trace_of_it, "-o", named)
        for arguments, words in [([*self.trace_of_it, "-o", self.script], "try --budget 16K"),
                                 ([*self.trace_of_it, "-o", self.script, "--budget", "much"], "a number of bytes"),
                                 ([*self.trace_of_it, "-o", named, "--budget", "1K"], "is for a linker script"),
                                 (["report", named, "--by", "section"], "reads the binaries"),
                                 (["report", named, "--by", "thread", "--sizes"], "by function, file")]:
            with self.subTest(words):
                result = tconv(*arguments)
                self.assertNotEqual(result.returncode, 0)
                self.assertIn(words, result.stderr)


if __name__ == "__main__":
    unittest.main()
