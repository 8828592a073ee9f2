"""Inlined functions are frames of their own, with their lines."""
import collections
import random
import re

from harness import PROGRAMS, Case, address_of, names_in, needs_x86_64, run, stacks, tconv


def line_of(source, text):
    lines = (PROGRAMS / source).read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if text in line)


@needs_x86_64
class InlineFrames(Case):
    def test_library_templates_stand_between_main_and_libm(self):
        _, capture = self.trace("norms.cpp")
        lines = "\n".join(";".join(stack) for stack in stacks(capture, "--lines"))
        draw = rf"main \(norms.cpp:{line_of('norms.cpp', 'point(uniform')}\)"
        add = rf"main \(norms.cpp:{line_of('norms.cpp', 'std::norm')}\)"
        self.assertRegex(lines, rf"{draw};std::uniform_real_distribution::operator\(\) "
                                r"\(random.h:\d+\);.*std::(_V2::)?generate_canonical \(random.tcc:\d+\)")
        self.assertRegex(lines, rf"{add};std::norm \(complex:\d+\)")
        self.assertRegex(lines, rf"{add};std::abs \(complex:\d+\);std::__complex_abs .*hypot")

    def test_callers_show_the_line_of_the_call(self):
        _, capture = self.trace("chains.cpp")
        expected = tuple(f"{name} (chains.cpp:{line_of('chains.cpp', text)})" for name, text in [
            ("main", "::nest(argc)"), ("work::Box::nest", "    outer_inline();"),
            ("work::outer_inline", "  inner_inline();"), ("work::inner_inline", "  leaf();"),
            ("work::leaf", "void leaf()")])
        self.assertIn(expected, {stack[-5:] for stack in stacks(capture, "--lines")})

    def test_lines_are_those_of_llvm_symbolizer(self):
        for compiler, version in ("g++", 4), ("g++", 5), ("clang++", 5):
            program, _ = self.trace("norms.cpp", f"-gdwarf-{version}", "-no-pie", compiler=compiler)
            start = address_of(program, "main")
            places = range(start, start + 400)
            chains = run("llvm-symbolizer", "-e", program, "-f=none", *map(hex, places)).strip().split("\n\n")
            expected = collections.Counter(tuple(re.findall(r"([^/]*:[1-9]\d*):", chain))[::-1] for chain in chains)
            log = f"Perf buf length {2 * len(places)}\n" + "".join(f"{1:016x}\n{place:016x}\n" for place in places)
            found = collections.Counter()
            for stack, count in stacks("-", "--elf", program, "--lines", input=log.encode()).items():
                found[tuple(re.findall(r" \(([^()]*:\d+)\)(?:;|$)", ";".join(stack)))] += count
            self.assertEqual(found, expected)

    def test_name_styles_and_marks(self):
        _, capture = self.trace("chains.cpp")
        for options, name in [
            (["--names", "templates"], "work::Box<int>::nest"),
            (["--names", "full"], "work::Box<int>::nest(int)"),
            (["--names", "raw"], "_ZN4work3BoxIiE4nestEi"),
            (["--annotate"], "work::inner_inline_[i]"),
        ]:
            self.assertIn(name, names_in(stacks(capture, *options)))
        plain = names_in(stacks(capture, "--no-inline", "--lines"))
        self.assertIn("work::Box::nest", plain)
        self.assertNotIn("work::inner_inline", plain)

    def test_folded_functions_keep_the_name_that_goes_with_their_lines(self):
        source, program = self.folder / "fold.c", self.folder / "fold"
        source.write_text("volatile int sink;\nvoid longer_name(void) { sink = 1; }\nvoid b(void) { sink = 1; }\n")
        run("clang", "-O1", "-g", "-ffunction-sections", "-nostdlib", "-static", "-fuse-ld=lld",
            "-Wl,--icf=all,-e,b", source, "-o", program)
        log = f"Perf buf length 2\n{1:016x}\n{address_of(program, 'b'):016x}\n".encode()
        self.assertEqual(stacks("-", "--elf", program, "--lines", input=log), {("longer_name (fold.c:2)",): 1})

    def test_damaged_dwarf_never_costs_the_run(self):
        program, capture = self.trace("chains.cpp")
        whole = program.read_bytes()
        sections = re.findall(r"\.debug_(?:info|line|abbrev|rnglists) +\w+ +\w+ (\w+) (\w+)",
                              run("readelf", "-SW", program))
        for seed in range(40):
            dice, damaged = random.Random(seed), bytearray(whole)
            start, size = (int(number, 16) for number in dice.choice(sections))
            for _ in range(8):
                damaged[start + dice.randrange(min(size, dice.choice([100, size])))] = dice.randrange(256)
            program.write_bytes(damaged)
            result = tconv(capture, "-o", "-", "--sysroot", self.folder, "--debug-dir", program.parent)
            self.assertEqual(result.returncode, 0, seed)
            self.assertIn(b";main", result.stdout, seed)
