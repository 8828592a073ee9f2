"""Call stacks from a trace's addresses alone: threads, jumps out of frames, late starts and deep recursion."""
import collections
import json
import re
import subprocess
import unittest

from harness import PROGRAMS, Case, info, needed, needs_x86_64, run, stacks, tconv

SOURCES = PROGRAMS / "followed"
LOG = ["-d", "in_asm,exec,nochain,int", "-D"]
BARE = "-O1 -g -ffreestanding -nostdlib -static -fuse-ld=lld -fno-pic -Wl,-e,_start".split()
CALLEES = {  # All calls that kernel.c makes.
    "_start": {"pause"}, "control": {"one_round", "rest", "semihost"}, "sensor": {"apply", "rest"},
    "logger": {"fibonacci", "rest"}, "rest": {"pause"}, "one_round": {"apply", "fibonacci"},
    "apply": {"add", "scale"}, "fibonacci": {"fibonacci"}, "on_pendsv": {"pick_thread"},
}
THREADS = ("control", "sensor", "logger")


class FollowedStacks(Case):
    def setUp(self):
        super().setUp()
        self.log, self.program = self.folder / "qemu.log", self.folder / "program.elf"
        self.input = [self.log, "--elf", self.program, "--no-inline"]

    def run_kernel(self, seed):
        """Returns how often each thread has come back from a pause, as it has counted itself."""
        run("clang", *BARE, "--target=thumbv7m-none-eabi", f"-DSEED={seed}", "-T", PROGRAMS / "logged/board.ld",
            "-Wl,--defsym=flash=0,--defsym=ram=0x20000000", SOURCES / "kernel.c", "-o", self.program)
        machine = "-M mps2-an385 -icount shift=5,sleep=off -nic none -display none -serial null -semihosting"
        printed = subprocess.run([needed("qemu-system-arm"), *machine.split(), *LOG, self.log, "-kernel", self.program],
                                 stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=60, check=True)
        letters = re.search(r"a+b+c+", printed.stdout + printed.stderr)[0]
        return dict(zip(THREADS, map(letters.count, "abc")))

    def assert_real_calls(self, counts):
        for stack in counts:
            for caller, callee in zip(stack, stack[1:]):
                self.assertIn(callee, CALLEES.get(caller, ()), stack)

    def test_threads_that_wait_at_one_address(self):
        for seed in range(1, 5):
            with self.subTest(seed):
                rounds = self.run_kernel(seed)
                counts = stacks(*self.input, "--strict")
                self.assert_real_calls(counts)
                calls = stacks(*self.input, "--event", "calls")
                for thread in THREADS:  # It may be in one more at the end.
                    self.assertIn(calls[thread, "rest"] - rounds[thread], (0, 1), thread)
                self.assertEqual(calls["control", "one_round"], 20)
                roots = {"_start", "on_pendsv", "on_systick", *THREADS}
                self.assertGreater(sum(n for stack, n in counts.items() if stack[0] in roots), 0.99 * counts.total())

    def test_a_late_start_gets_callers_from_returns(self):
        self.run_kernel(1)
        lines = self.log.read_text().splitlines(keepends=True)
        runs = [at for at, line in enumerate(lines) if line.startswith("Trace")]
        for start in runs[len(runs) // 3::len(runs) // 7]:
            with self.subTest(start):
                code, translation = {}, ""
                for line in lines[:start]:
                    if line.startswith("Trace"):
                        code.setdefault(line.split()[2], translation)
                        translation = ""
                    elif line.startswith(("IN:", "0x")):
                        translation += line
                late = [code.pop(line.split()[2], "") + line if line.startswith("Trace") else line
                        for line in lines[start:]]
                self.log.write_text(translation + "".join(late))
                counts = stacks(*self.input)
                self.assert_real_calls(counts)
                in_rounds = collections.Counter()
                for stack, count in counts.items():
                    in_rounds[stack[0]] += count if "one_round" in stack else 0
                self.assertEqual(+in_rounds, {"control": in_rounds.total()} if in_rounds.total() else {})
                self.assertIn("untraced", [each["cause"] for each in info(*self.input)["stacks"]])

    @needs_x86_64
    def test_exceptions_longjmp_signals_and_coroutines(self):
        builds = [("g++", "x86_64", "-O0"), ("aarch64-linux-gnu-g++", "aarch64", "-O2")]
        for compiler, machine, level in builds:
            with self.subTest(compiler=compiler, level=level):
                run(compiler, level, "-g", "-static", "-Wl,--eh-frame-hdr", "-fno-optimize-sibling-calls",
                    SOURCES / "leaving.cpp", "-o", self.program)
                run(f"qemu-{machine}", *LOG, self.log, self.program)
                probes = collections.Counter()
                for stack, count in stacks(*self.input, "--event", "calls").items():
                    if stack[-1] == "probe":
                        # Newer glibcs call a coroutine from __startcontext.
                        first = stack.index("main") if "main" in stack else stack.count("__startcontext")
                        probes[stack[first:-1]] += count
                self.assertEqual(probes, {
                    ("main",): 1, ("main", "catcher"): 2, ("main", "setter"): 2, ("main", "signaller"): 4,
                    ("on_signal",): 4, ("main", "switcher", "give_way"): 4,
                    ("first_coroutine", "give_way"): 3, ("second_coroutine", "give_way"): 3})

    @needs_x86_64
    def test_a_switch_that_resumes_in_the_function_which_tail_called_it(self):
        run("clang", *BARE, SOURCES / "relabelled.c", "-o", self.program)
        run("qemu-x86_64", *LOG, self.log, self.program)
        calls = stacks(*self.input, "--event", "calls")
        self.assertEqual({stack: count for stack, count in calls.items() if stack[-1] == "probe"},
                         {("_start", "switcher", "give_way", "probe"): 4, ("coroutine", "give_way", "probe"): 3})

    @needs_x86_64
    def test_recursion_with_more_stacks_than_the_limit(self):
        run("clang", *BARE, SOURCES / "branching.c", "-o", self.program)
        run("qemu-x86_64", *LOG, self.log, self.program)
        result = tconv("report", *self.input, "--json")
        self.assertIn("repeated calls are left out", result.stderr)
        rows = {row["name"]: row for row in json.loads(result.stdout)["rows"]}
        self.assertEqual(rows["fibonacci"]["calls"], 2 * 75025 - 1)  # Twice the 25th Fibonacci number, less one.
        self.assertEqual(rows["_start"]["total_samples"],
                         rows["_start"]["self_samples"] + rows["fibonacci"]["self_samples"])


if __name__ == "__main__":
    unittest.main()
