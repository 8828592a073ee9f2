"""Profiles for clang and GCC. Counts come from the programs' source, and the compilers' own tools read the files."""
import collections
import json
import random
import re
import shutil
import struct

import recordings
from boards import BOARDS, CLANG, qemu
from branch_captures import Recording
from harness import PROGRAMS, Case, needs_x86_64, place, run, tconv
from test_qemu_log import CALLS, FLAGS, LINUX, ROUNDS
from test_qemu_plugin import instruction_counts, needs_plugins, plugin

METER = PROGRAMS / "optimized/meter.c"
READINGS = 4000
ENTRIES = {"take_reading": READINGS, "convert": 3 * READINGS, "smooth": READINGS * 7 // 8, "hold": READINGS // 8}
PROFILING = "-fdebug-info-for-profiling"


def line_in(function, text):
    """How many lines after the start of a function of meter.c the text is."""
    source = METER.read_text()
    start = re.search(rf"^\w.* {function}\(", source, re.M).start()
    return source.count("\n", start, source.index(text, start))


def entries_in(text):
    return {name: int(count) for name, count in re.findall(r"^(\S+):\d+:(\d+)$", text, re.M)}


def body_of(function, text):
    return re.search(rf"^{function}:.*\n((?: .*\n)*)", text, re.M)[1]


def runs_of(function, source, text):
    """For each discriminator of the line."""
    pattern = rf"^ {line_in(function, source)}(?:\.\d+)?: (\d+)"
    return {int(count) for count in re.findall(pattern, body_of(function, text), re.M)}


class ProfileCase(Case):
    def write(self, *arguments, name="out.llvmprof"):
        result = tconv(*arguments, "-o", self.folder / name)
        self.assertEqual(result.returncode, 0, result.stderr)
        self.summary = result.stderr
        return self.folder / name

    def llvm_text(self, *arguments):
        """As llvm-profdata has understood it."""
        return run("llvm-profdata", "merge", "--sample", "--text", self.write(*arguments), "-o", "-")

    def refusal(self, *arguments):
        result = tconv(*arguments, "-o", self.folder / "refused.llvmprof")
        self.assertNotEqual(result.returncode, 0)
        self.assertFalse((self.folder / "refused.llvmprof").exists())
        return result.stderr

    def instructions(self, *trace):
        return json.loads(tconv("info", "--json", *trace).stdout)["samples"]

    def firmware(self, name, compiler, *flags, source=METER):
        """Builds it for a Cortex-M3, and runs it. Returns tconv's arguments for its trace."""
        elf, trace = self.folder / f"{name}.elf", self.folder / f"{name}.trace"
        run(*compiler.split(), "-O2", "-g", "-ffreestanding", "-Werror", *flags, "-c", source, "-o", f"{name}.o",
            cwd=self.folder)
        run(*BOARDS["m3"].compiler.split(), "-nostdlib", "-Wl,--defsym=flash_start=0,--defsym=ram_start=0x20000000",
            "-Wl,--build-id,--section-start=.note.gnu.build-id=0x30000", "-T", PROGRAMS / "semihosted.ld",
            self.folder / f"{name}.o", "-o", elf)
        run(*qemu("m3", elf), "-serial", "null", "-semihosting", *plugin(trace), timeout=60)
        return trace, "--elf", elf

    def on_linux(self, name, compiler, *flags, source=METER, architecture="aarch64"):
        needs_plugins(f"qemu-{architecture}")
        program, trace = self.folder / name, self.folder / f"{name}.trace"
        run(*compiler.split(), "-O2", "-g", "-static", "-Wl,--build-id", "-Werror", *flags, source, "-o", program,
            cwd=self.folder)
        run(f"qemu-{architecture}", *plugin(trace), program)
        return trace, "--elf", program

    def sampled(self, trace, count):
        """A list of addresses, drawn from the firmware's trace. Every fifth instruction takes thrice as long."""
        runs = instruction_counts(*trace)
        offset, = (int(each, 16) for each in re.findall(r"LOAD +(\w+) 0x0+ ", run("readelf", "-lW", trace[-1])))
        generator = random.Random(1)
        weights = [runs[each] * generator.choice((1, 1, 1, 1, 3)) for each in sorted(runs)]
        drawn = generator.choices([at - offset for _, at in sorted(runs)], weights, k=count)
        path = self.folder / "addresses.txt"
        path.write_text("".join(f"{address:#010x}\n" for address in drawn))
        return path, *trace[1:]


class Traces(ProfileCase):
    def test_counts_are_exact(self):
        text = self.llvm_text(*self.firmware("meter", CLANG["m3"], PROFILING, "-fno-unroll-loops"))
        self.assertLessEqual(ENTRIES.items(), entries_in(text).items())
        self.assertIn((2 + 3 + 1) * READINGS, runs_of("convert", "for (", text))
        self.assertEqual(runs_of("convert", "if (unit == 1)", text) - {0}, {3 * READINGS})
        self.assertEqual(runs_of("take_reading", "NOTE_FAULT", text), {0})
        self.assertRegex(body_of("run", text), rf"(?m)^ {line_in('run', 'for (')}\.\d+: {READINGS}\b")
        self.assertIn(f" {line_in('take_reading', 'filters[')}: {READINGS} smooth:3500 hold:500\n", text)
        self.assertRegex(body_of("convert", text), rf"(?m)^ {line_in('convert', 'clamped')}: clamped:\d+\n  0: 12000$")
        self.assertIn("exact, from a trace", self.summary)
        self.assertNotIn("warning", self.summary)

    def test_every_architecture(self):
        for target, (machine, flags) in LINUX.items():
            with self.subTest(target):
                program, log = self.folder / target, self.folder / "qemu.log"
                run("clang", "-O1", "-g", PROFILING, "-ffreestanding", "-nostdlib", "-static", "-fuse-ld=lld",
                    "-fno-pic", "-Wl,-e,_start", *flags.split(), PROGRAMS / "logged/linux.c", "-o", program)
                run(f"qemu-{machine}", "-d", FLAGS, "-D", log, program)
                text = self.llvm_text(log, "--elf", program)
                self.assertLessEqual(CALLS.items(), entries_in(text).items())
                calls = collections.Counter()
                for callee, count in re.findall(r" (\w+):(\d+)", body_of("apply", text)):
                    calls[callee] += int(count)
                self.assertEqual(calls, {"add": 2 * ROUNDS, "scale": ROUNDS})

    def test_inline_chains_have_linkage_names(self):
        for compiler in f"clang++ --target=aarch64-linux-gnu {PROFILING}", "aarch64-linux-gnu-g++":
            with self.subTest(compiler):
                trace = self.on_linux("shapes", compiler, source=PROGRAMS / "optimized/shapes.cpp")
                text = self.llvm_text(*trace)
                self.assertEqual(entries_in(text)["_ZN8geometryL7measureEi"], 1000)
                self.assertRegex(text, r"\n 2: _ZNK8geometry6Square4areaEv:\d+\n  1: 1000\n"
                                       r"  2: _ZN8geometry7squaredIiEET_S1_:\d+\n   1: 1000\n")
                self.assertEqual(self.llvm_text(*trace, "--no-inline", "--names", "short"), text)

    def test_stored_profiles_add_up(self):
        trace = self.firmware("meter", CLANG["m3"], PROFILING)
        other = self.folder / "other.trace"
        run(*qemu("m3", trace[-1]), "-serial", "null", "-semihosting", *plugin(other), timeout=60)
        raw = self.write(*trace, "--no-symbols", name="raw.pb.gz")
        self.assertEqual(self.llvm_text(raw, *trace[1:]), self.llvm_text(*trace))
        merged = self.write(raw, other, *trace[1:], "--no-symbols", name="merged.pb.gz")
        entries = entries_in(self.llvm_text(merged, *trace[1:]))
        self.assertLessEqual({name: 2 * count for name, count in ENTRIES.items()}.items(), entries.items())
        named = self.write(merged, *trace[1:], name="named.pb.gz")
        self.assertIn("give a capture or a raw profile", self.refusal(named, *trace[1:]))

    def test_only_one_build_is_used(self):
        long, *_ = self.on_linux("meter", "aarch64-linux-gnu-gcc")
        first = place(self.folder / "meter", self.folder / "first/meter")
        long = place(long, self.folder / "long.trace")
        raw = self.write(long, "--elf", first, "--no-symbols", name="long.pb.gz")
        short = self.on_linux("meter", "aarch64-linux-gnu-gcc", "-DREADINGS=800")
        both = raw, self.write(*short, "--no-symbols", name="short.pb.gz"), "--debug-dir", self.folder
        self.assertEqual(entries_in(self.llvm_text(*both))["take_reading"], READINGS)
        self.assertIn("1 other build of it ran too", self.summary)
        identity = re.search(r"Build ID: (\w{12})", run("readelf", "-n", short[-1]))[1]
        self.assertEqual(entries_in(self.llvm_text(*both, "--binary", identity))["take_reading"], 800)
        self.assertIn("there are: meter", self.refusal(*both, "--binary", "absent"))


@needs_x86_64
class DebugFiles(ProfileCase):
    def traced(self, compiler, *flags):
        source = PROGRAMS / "optimized/shapes.cpp"
        trace, _, self.program = self.on_linux("shapes", compiler, *flags, source=source, architecture="x86_64")
        return trace, "--elf", self.program

    def outputs(self, *arguments):
        return [self.write(*arguments, name=name).read_bytes() for name in ("out.llvmprof", "out.afdo")]

    def test_separate_and_dwz(self):
        trace = self.traced("g++")
        whole = self.outputs(*trace)
        self.assertIn(b"_ZN8geometry7squared", whole[1])
        summary, debug = self.summary, self.folder / "symbols/shapes.debug"
        debug.parent.mkdir()
        run("objcopy", "--only-keep-debug", self.program, debug)
        run("strip", self.program)
        self.assertIn("--debug-dir", self.refusal(*trace))
        self.assertEqual(self.outputs(*trace, "--debug-dir", debug.parent), whole)
        run("dwz", "-m", debug.parent / "shared.debug", debug, shutil.copy(debug, self.folder / "twin"))
        self.assertEqual(self.outputs(*trace, "--debug-dir", debug.parent, "--no-cache"), whole)
        self.assertEqual(self.summary, summary)

    def test_split(self):
        for compiler in "g++ -gdwarf-4", f"clang++ {PROFILING}":
            with self.subTest(compiler):
                whole, summary = self.outputs(*self.traced(compiler)), self.summary
                trace = self.traced(compiler, "-gsplit-dwarf")
                self.assertEqual(self.outputs(*trace), whole)
                piece, = self.folder.glob("*.dwo")
                run("llvm-dwp", piece, "-o", self.folder / "shapes.dwp")
                piece.unlink()
                self.assertEqual(self.outputs(*trace, "--no-cache"), whole)
                self.assertEqual(self.summary, summary)
                (self.folder / "shapes.dwp").unlink()
                # It is refused unless the libraries have debug information of their own.
                units = run("llvm-dwarfdump", "--debug-info", "--recurse-depth=0", self.program).count("Compile Unit:")
                if units == 1:
                    self.assertIn(".dwo", self.refusal(*trace, "--no-cache"))
                else:
                    result = tconv(*trace, "--no-cache", "-o", self.folder / "part.llvmprof")
                    self.assertEqual(result.returncode, 0, result.stderr)
                    self.assertIn(".dwo", result.stderr)


class Rebuilds(ProfileCase):
    """The rebuilt program gets other readings than it was trained with."""

    def assert_fewer(self, build, compiler, profile, share):
        option = "-fauto-profile" if profile.suffix == ".afdo" else "-fprofile-sample-use"
        before = self.instructions(*build("before", compiler, "-DSEED=7"))
        after = self.instructions(*build("after", compiler, "-DSEED=7", f"{option}={profile}"))
        self.assertLess(after, share * before)

    def test_cortex_m_with_clang(self):
        compiler = f"{CLANG['m3']} {PROFILING}"
        trace = self.firmware("meter", compiler)
        self.assert_fewer(self.firmware, compiler, self.write(*trace), 0.7)
        self.assert_fewer(self.firmware, compiler, self.write(*self.sampled(trace, 5000)), 0.7)

    def test_cortex_m_with_gcc(self):
        trace = self.firmware("meter", BOARDS["m3"].compiler)
        self.assert_fewer(self.firmware, BOARDS["m3"].compiler, self.write(*trace, name="out.afdo"), 1)

    def test_aarch64(self):
        for compiler, name, share in [(f"clang --target=aarch64-linux-gnu {PROFILING}", "out.llvmprof", 0.7),
                                      ("aarch64-linux-gnu-gcc", "out.afdo", 1)]:
            with self.subTest(compiler):
                profile = self.write(*self.on_linux("meter", compiler), name=name)
                self.assert_fewer(self.on_linux, compiler, profile, share)

    def test_clang_finds_the_counts(self):
        compiler = f"{CLANG['m3']} {PROFILING} -fno-unroll-loops"
        profile = self.write(*self.firmware("meter", compiler))
        code = run(*compiler.split(), "-O2", "-g", "-ffreestanding", "-Werror", f"-fprofile-sample-use={profile}",
                   "-mllvm", "-sample-profile-check-sample-coverage=80", "-S", "-emit-llvm", METER, "-o", "-")
        self.assertRegex(code, r'"function_entry_count", i64 400[01]\b')

    def test_gcc_finds_the_counts(self):
        compiler = BOARDS["m3"].compiler
        profile = self.write(*self.firmware("meter", compiler, "-fno-inline"), name="out.afdo")
        self.assertIn(f"the profile is for GCC {run(compiler.split()[0], '-dumpversion').split('.')[0]}", self.summary)
        dump = run(*compiler.split(), "-O2", "-g", "-ffreestanding", "-fno-inline", f"-fauto-profile={profile}",
                   "-fdump-tree-optimized=stdout", "-c", METER, "-o", self.folder / "meter.o")
        for name, count in ENTRIES.items():
            first_block = re.search(rf";; Function {name} .*?<bb 2> \[(.*?)\]", dump, re.S)[1]
            self.assertEqual(first_block, f"count: {count}", name)


class Samples(ProfileCase):
    def test_estimates_are_near_the_counts(self):
        trace = self.firmware("meter", CLANG["m3"], PROFILING)
        text = self.llvm_text(*self.sampled(trace, 20000))
        entries = entries_in(text)
        self.assertAlmostEqual(entries["convert"] / entries["take_reading"], 3, delta=0.9)
        self.assertEqual(runs_of("take_reading", "NOTE_FAULT", text), {0})
        self.assertRegex(self.summary, r"estimated from samples of \S+; they cover 100% of its cost")
        self.assertIn("there are enough samples", self.summary)
        self.assertNotIn("warning", self.summary)
        self.assertEqual(self.llvm_text(*self.sampled(trace, 20000), "--jobs", 1), text)

    @needs_x86_64
    def test_stacks_give_the_targets_of_an_indirect_call(self):
        *_, program = self.on_linux("meter", f"clang {PROFILING} -fno-omit-frame-pointer", architecture="x86_64")
        listing = run("llvm-objdump", "-d", "--disassemble-symbols=take_reading,smooth,hold", program)
        returns_to = int(re.search(r"callq\s+\*.*\n +(\w+):", listing)[1], 16)
        recording = recordings.Recording()
        recording.load(program)
        for name in "take_reading", "smooth", "hold":
            code = re.search(rf"<{name}>:\n(.*?ret)", listing, re.S)[1]
            for address in re.findall(r"^ +(\w+):", code, re.M) * (ENTRIES[name] // 100):
                recording.chain(int(address, 16), *([] if name == "take_reading" else [returns_to]))
        text = self.llvm_text(recording.save(self.folder / "perf.data"))
        smooth, hold = map(int, re.search(r" smooth:(\d+) hold:(\d+)", body_of("take_reading", text)).groups())
        self.assertAlmostEqual(smooth / hold, 7, delta=1.5)

    def test_too_few(self):
        few = self.sampled(self.firmware("meter", CLANG["m3"], PROFILING), 30)
        self.write(*few)
        self.assertRegex(self.summary, r"warning: .* record about \d+ times as many samples")
        self.assertIn("well-sampled", self.refusal(*few, "--strict"))


class Advice(ProfileCase):
    def test_missing_flags(self):
        self.write(*self.firmware("meter", CLANG["m3"]))
        self.assertIn(f"was built without {PROFILING}", self.summary)
        self.assertIn(f"add {PROFILING}", self.refusal(*self.firmware("meter", CLANG["m3"], "-gline-tables-only")))
        self.assertIn("build it with -g", self.refusal(*self.firmware("meter", CLANG["m3"], "-g0")))

    def test_another_compiler(self):
        self.write(*self.firmware("meter", BOARDS["m3"].compiler))
        self.assertIn("was built by GCC", self.summary)
        self.write(*self.firmware("meter", CLANG["m3"]), name="out.afdo")
        self.assertIn("was built by clang", self.summary)

    def test_input_without_addresses(self):
        folded = self.folder / "stacks.folded"
        folded.write_text("main;work 10\n")
        self.assertIn("stacks.folded: has no samples in any binary", self.refusal(folded))


class BranchRecords(ProfileCase):
    def test_llvm_profgen_agrees(self):
        program, log, script = self.folder / "program", self.folder / "qemu.log", self.folder / "script"
        run("clang", "--target=x86_64-linux-gnu", "-O2", "-g", PROFILING, "-nostdlib", "-static", "-fuse-ld=lld",
            "-Wl,--build-id,--image-base=0x400000,-z,separate-code", PROGRAMS / "logged/linux.c", "-o", program)
        one_by_one = "-one-insn-per-tb" if "one-insn-per-tb" in run("qemu-x86_64", "-h") else "-singlestep"
        run("qemu-x86_64", one_by_one, "-d", "exec,nochain", "-D", log, program)
        steps = [int(each, 16) for each in re.findall(r"^Trace.*?/(\w+)/", log.read_text(), re.M)]
        code = [int(each, 16) for each in re.findall(r"^ +(\w+): ", run("llvm-objdump", "-d", program), re.M)]
        straight = set(zip(code, code[1:]))
        taken = [pair for pair in zip(steps, steps[1:]) if pair not in straight]
        recording, lines = Recording("x86_64", program, branch_type=1 << 3), []
        recording.start(1, "app")
        for first in range(0, len(taken) - 16, 7):
            records = taken[first:first + 16][::-1]
            head = struct.pack("<QiiQQQ", records[0][1], 1, 1, 10**9 + first, 0, len(records))
            recording.record(9, head + b"".join(struct.pack("<QQ8x", *pair) for pair in records))
            lines.append(f" {records[0][1]:x}" + "".join(f" {one:#x}/{other:#x}/P/-/-/0 " for one, other in records))
        script.write_text("\n".join(lines) + "\n")
        theirs = self.folder / "theirs.prof"
        run("llvm-profgen", f"--binary={program}", f"--perfscript={script}", "--format=text", f"--output={theirs}")
        ours = self.write(*recording.write())
        self.assertIn("from branch records", self.summary)
        self.assertEqual(+collections.Counter(entries_in(ours.read_text())),
                         +collections.Counter(entries_in(theirs.read_text())))
        # It also lists line 0, which is no line of the source.
        theirs.write_text(re.sub(r"(?m)^ +65\d\d\d: .*\n", "", theirs.read_text()))
        overlap = run("llvm-profdata", "overlap", "--sample", theirs, ours)
        self.assertGreater(float(re.search(r"similarity: ([\d.]+)%", overlap)[1]), 95)
        raw = self.write(*recording.write(), "--no-symbols", name="raw.pb.gz")
        self.write(raw, "--sysroot", self.folder, name="sampled.llvmprof")
        self.assertIn("--branch-records", self.summary)
        raw = self.write(*recording.write(), "--no-symbols", "--branch-records", name="raw.pb.gz")
        self.assertEqual(self.write(raw, "--sysroot", self.folder, name="later.llvmprof").read_text(), ours.read_text())
