"""Go programs, which keep a table of their functions when they are stripped."""
import json
import os
import random
import re
import socket
import struct
import subprocess
import time
import types

from captures import USER, Capture
from go_programs import ROOTS, build, map_code
from harness import Case, address_of, info, needed, run, stacks
from stepping import Debugger

MACHINES = {"amd64": "x86_64", "arm64": "aarch64", "arm": "armv7l"}


def functions_of(program):
    rows = [line.split(maxsplit=3) for line in run("llvm-nm", "-S", "--defined-only", program).splitlines()]
    return {row[3]: range(int(row[0], 16), int(row[0], 16) + int(row[1], 16)) for row in rows if row[2] in "tT"}


def plain(name):
    """Older tables spell type arguments as "[...]"."""
    return re.sub(r"\[.*\]", "", name).removesuffix(".abi0")


class GoCase(Case):
    def setUp(self):
        super().setUp()
        self.program = self.folder / "app"

    def capture_of(self, addresses, architecture="amd64"):
        capture = Capture(MACHINES[architecture])
        map_code(capture, self.program, USER)
        for address in addresses:
            capture.sample(USER, address)
        return capture.bytes

    def convert(self, capture, *options):
        return stacks("-", "--sysroot", self.folder, *options, input=capture)


class Names(GoCase):
    def check(self, source, *flags, **options):
        """Against what LLVM finds in the DWARF."""
        build(self.program, source, *flags, **options)
        chance = random.Random(1)
        addresses = [chance.choice(code[:len(code) // 2:4]) for name, code in functions_of(self.program).items()
                     if re.match(r"main\.|runtime\.(gc|sc|\(\*m)", name) and len(code) >= 16 for _ in range(3)]
        answers = json.loads(run("llvm-symbolizer", "--output-style=JSON", "-e", self.program, *addresses))
        answers = [each for each in answers if each["Symbol"][0]["Line"] != 0]
        expected = {tuple(f"{plain(frame['FunctionName'])} ({os.path.basename(frame['FileName'])}:{frame['Line']})"
                          for frame in reversed(answer["Symbol"])) for answer in answers}
        self.assertGreater(max(map(len, expected)), 2)
        capture = self.capture_of([int(each["Address"], 16) for each in answers], options.get("architecture", "amd64"))
        before = [self.convert(capture, option) for option in ("--lines", "--no-inline")]
        run("llvm-strip", self.program)
        self.assertEqual([self.convert(capture, option) for option in ("--lines", "--no-inline")], before)
        found = {tuple(map(plain, stack)) for stack in before[0]}
        self.assertEqual((sorted(found - expected)[:5], sorted(expected - found)[:5]), ([], []))
        return capture

    def test_each_release_and_architecture(self):
        for root in ROOTS:
            for architecture in MACHINES:
                with self.subTest(root=root, architecture=architecture):
                    self.check("calls.go", root=root, architecture=architecture)

    def test_two_releases_are_tried(self):
        if len(ROOTS) < 2:
            self.skipTest("needs a second release of Go")
        self.assertGreater(len({run(f"{root}/bin/go", "version", env={"GOROOT": root}) for root in ROOTS}), 1)

    def test_pie(self):
        for root in ROOTS:
            with self.subTest(root):
                self.check("calls.go", "-buildmode=pie", root=root)

    def test_without_section_headers(self):
        capture = self.check("calls.go")
        before = self.convert(capture, "--lines")
        image = bytearray(self.program.read_bytes())
        image[40:48], image[60:64] = bytes(8), bytes(4)
        self.program.write_bytes(image)
        self.assertEqual(self.convert(capture, "--lines"), before)
        row, = info("-", "--sysroot", self.folder, input=capture)["binaries"]
        self.assertEqual((row["has_symbols"], row["has_dwarf"], row["has_unwind_data"]), (True, False, True))

    def test_cgo_by_a_linker_that_leaves_pointers_to_the_loader(self):
        options = {"linker_flags": "-linkmode=external -extldflags=-fuse-ld=lld", "cgo": True}
        self.check("with_c.go", "-buildmode=pie", **options)
        build(self.program, "with_c.go", "-buildmode=pie", **options)
        in_c = next(code.start for name, code in functions_of(self.program).items() if name.startswith("in_c"))
        capture = self.capture_of([in_c, address_of(self.program, "main.main")])
        self.assertEqual(set(self.convert(capture, "--lines")), {("in_c (with_c.go:3)",), ("main.main (with_c.go:6)",)})
        run("llvm-strip", self.program)
        self.assertEqual(set(self.convert(capture)), {("[app]",), ("main.main",)})

    def test_damage_to_the_table_does_no_harm(self):
        build(self.program, "calls.go")
        addresses = [code[len(code) // 2] for code in functions_of(self.program).values() if code]
        capture = Capture("x86_64", copies_stacks=True)
        map_code(capture, self.program, USER)
        for address in addresses:
            capture.sample(USER, address, struct.pack("<Q", address) * 64)
        run("strip", self.program)
        start, size = (int(each, 16) for each in re.search(
            r"\.gopclntab +\w+ +\w+ (\w+) (\w+)", run("readelf", "-SW", self.program)).groups())
        whole, chance = self.program.read_bytes(), random.Random(1)
        for attempt in range(24):
            damaged = bytearray(whole)
            for _ in range(2 if attempt % 2 else 8 << attempt // 2):
                damaged[start + chance.randrange(72 if attempt % 2 else size)] = chance.choice([0, 1, 0x7f, 0x80, 0xff])
            self.program.write_bytes(damaged)
            self.assertEqual(self.convert(capture.bytes).total(), len(addresses))


class Unwinding(GoCase):
    CALLERS = "runtime.goexit", "runtime.main", "main.main", "main.outer", "main.inlined", "main.roomy", \
        "main.(*Counter).Add", "main.square"
    # QEMU, a word, and the numbers of the link register, the stack pointer and the pc: gdb's, then Linux's.
    TARGETS = {"amd64": ("qemu-x86_64", "Q", (7, 16), (7, 8)), "arm64": ("qemu-aarch64", "Q", *[(30, 31, 32)] * 2),
               "arm": ("qemu-arm", "I", *[(13, 14, 15)] * 2)}

    def step_through(self, architecture):
        """Yields the registers and the stack at each instruction from the start of outer() to its return."""
        qemu, word, numbers, _ = self.TARGETS[architecture]
        functions, path = functions_of(self.program), self.folder / "gdb"
        path.unlink(missing_ok=True)
        with subprocess.Popen([needed(qemu), "-g", path, self.program],
                              env={**os.environ, "GODEBUG": "asyncpreemptoff=1"},
                              stderr=subprocess.DEVNULL) as process, socket.socket(socket.AF_UNIX) as link:
            try:
                while link.connect_ex(str(path)) != 0 and process.poll() is None:
                    time.sleep(0.01)
                pipe = link.makefile("rwb", buffering=0)
                debugger = Debugger(types.SimpleNamespace(stdin=pipe, stdout=pipe))
                debugger.ask(f"Z0,{functions['main.outer'].start:x},4")
                thread = re.search(r"thread:([\w.]+)", debugger.ask("c"))[1]
                debugger.ask(f"z0,{functions['main.outer'].start:x},4")
                while True:
                    values = struct.unpack_from(f"<{numbers[-1] + 1}{word}", bytes.fromhex(debugger.ask("g")))
                    if values[-1] in functions["main.main"]:
                        return
                    stack = values[numbers[1] if architecture == "arm64" else numbers[0]]
                    yield [values[number] for number in numbers], debugger.memory(stack, stack + 1000)
                    debugger.ask(f"vCont;s:{thread}")
            finally:
                process.kill()

    def test_at_every_instruction_of_a_stripped_program(self):
        for root in ROOTS:
            for architecture, (_, word, _, numbers) in self.TARGETS.items():
                with self.subTest(root=root, architecture=architecture):
                    build(self.program, "calls.go", root=root, architecture=architecture)
                    capture = Capture(MACHINES[architecture], copies_stacks=True,
                                      registers=sum(1 << number for number in numbers))
                    map_code(capture, self.program, USER)
                    for registers, stack in self.step_through(architecture):
                        capture.sample_registers(registers, stack, word_size=struct.calcsize(word))
                    run("llvm-strip", self.program)
                    counts = self.convert(capture.bytes)
                    zeroing = (*self.CALLERS[:6], "runtime.duffzero")
                    self.assertEqual(set(counts) - {zeroing}, {self.CALLERS[:depth] for depth in range(4, 9)})
                    causes = info("-", "--sysroot", self.folder, input=capture.bytes)["stacks"]
                    self.assertEqual([row["cause"] for row in causes], ["whole"])

    def test_what_lies_on_a_stack_that_was_switched_to_is_no_caller(self):
        build(self.program, "calls.go")
        capture = Capture("x86_64", copies_stacks=True)
        map_code(capture, self.program, USER)
        stale = struct.pack("<Q", address_of(self.program, "main.main") + 1)
        capture.sample(USER, address_of(self.program, "runtime.systemstack.abi0") + 40, stale * 8)
        self.assertEqual(self.convert(capture.bytes), {("runtime.systemstack",): 1})

    def test_a_preempted_goroutine_goes_on_at_the_very_instruction(self):
        build(self.program, "calls.go", architecture="arm64")
        at = {name: code.start for name, code in functions_of(self.program).items()}
        capture = Capture("aarch64", copies_stacks=True, registers=0b111 << 30)
        map_code(capture, self.program, USER)
        # As the runtime's signal handler leaves them: the link register's old value is on the stack.
        capture.sample_registers([at["main.roomy"], 0x7000, at["runtime.asyncPreempt.abi0"]],
                                 struct.pack("<2Q", at["runtime.goexit.abi0"] + 4, 0))
        self.assertEqual(self.convert(capture.bytes), {("runtime.goexit", "main.roomy", "runtime.asyncPreempt"): 1})
