"""Core files that Linux, gdb and QEMU write, against gdb's backtraces of the same files."""
import json
import re
import resource
import shlex
import shutil
import subprocess
import time
import unittest
from pathlib import Path

import boards
from harness import PROGRAMS, SAMPLES, Case, needed, needs_x86_64, run, stacks, tconv
from tally import DOES_NOT_APPLY

CRASH = ["check", "parse", "parse", "parse", "handle_packet"]

# gdb makes up frames for tail calls, and has one for each exception frame.
PRINT_FRAMES = """
import json
threads = {}
for thread in gdb.selected_inferior().threads():
    thread.switch()
    frame, frames = gdb.newest_frame(), []
    try:
        while frame is not None:
            if frame.type() != gdb.TAILCALL_FRAME and (frame.type() != gdb.SIGTRAMP_FRAME or frame.pc() < 0xffffff00
                                                       or frame.pc() > 0xffffffff):
                frames.append([frame.name(), frame.find_sal().line or None])
            frame = frame.older()
    except gdb.error:
        pass
    threads[thread.ptid[1]] = frames
print("frames:", json.dumps(threads))
"""


def gdb(program, *commands):
    settings = ["set debuginfod enabled off", "set backtrace past-main on", "set debug-file-directory /nonexistent"]
    return run("gdb-multiarch", "-nx", "-batch", *(f"-iex={each}" for each in settings), program,
               *(f"-ex={each}" for each in commands), timeout=60)


def frames_by_gdb(program, core, *commands):
    output = gdb(program, *commands, f"core-file {core}", f"python exec({PRINT_FRAMES!r})")
    return {int(tid): frames for tid, frames in json.loads(output.split("frames:")[1]).items()}


def backtraces(*arguments):
    result = tconv("report", "--json", *arguments)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)["backtraces"]


def names(backtrace):
    return [frame["function"] for frame in backtrace["frames"]]


def places(backtrace):
    return [[frame["function"], frame["line"]] for frame in backtrace["frames"]]


def crash(folder, *command):
    """Returns the core file that it leaves."""
    def allow_core():
        resource.setrlimit(resource.RLIMIT_CORE, (1 << 26, 1 << 26))

    for old in folder.glob("*core*"):
        old.unlink()
    subprocess.run(command, cwd=folder, preexec_fn=allow_core, capture_output=True, timeout=60)
    return max(folder.glob("*core*"), key=lambda each: each.name.startswith("qemu_"))


class Firmware(Case):
    def build(self, board, *flags, name="firmware.elf"):
        gcc, _, flash, ram = boards.BOARDS[board]
        run(*gcc.split(), "-Os", "-g", "-fstack-usage", "-nostdlib", *flags, PROGRAMS / "crash_bare.c", "-o", name,
            f"-Wl,--defsym=flash_start={flash},--defsym=ram_start={ram}", "-T", PROGRAMS / "semihosted.ld",
            cwd=self.folder)
        return self.folder / name

    def gcore(self, board, elf, *commands, steps=0):
        """Also returns what gdb printed."""
        core = elf.with_suffix(".core")
        qemu = shlex.join([*boards.qemu(board, elf), "-serial", "null", "-S", "-gdb", "stdio"])
        return core, gdb(elf, "set osabi none", f"target remote | exec {qemu}", "break halt", "continue", "delete",
                         f"stepi {steps}", f"gcore {core}", *commands, "kill", "echo")  # The kill may break the pipe.

    def test_cortex_m_faults_are_unwound_as_by_gdb(self):
        for board in ("m0", "m4f", "m33"):
            with self.subTest(board):
                elf = self.build(board)
                # gdb 16 does not unwind this core, so its frames are the live ones.
                core, printed = self.gcore(board, elf, f"python exec({PRINT_FRAMES!r})")
                [thread] = backtraces(core, "--elf", elf)
                self.assertEqual(names(thread), ["halt", "on_fault", *CRASH, "on_reset"])
                [live] = json.loads(re.search("frames:(.*)", printed)[1]).values()
                self.assertEqual(places(thread), live[:8])
                self.assertEqual((thread["crashed"], thread["cause"], thread["cut"]), (True, "HardFault", None))

    def test_a_fault_is_followed_to_the_process_stack_and_past_a_null_pointer(self):
        for flags, expected in {"-DON_TASK": [*CRASH, "task"], "-DSTRAY": [None, *CRASH, "on_reset"],
                                "-DON_TASK -DSTRAY": [None, *CRASH, "task"]}.items():
            with self.subTest(flags):
                elf = self.build("m3", *flags.split())
                [thread] = backtraces(self.gcore("m3", elf)[0], "--elf", elf)
                self.assertEqual(names(thread), ["halt", "on_fault", *expected])
                self.assertEqual((thread["inferred"], thread["cut"]), (True, None))

    def test_a_handler_that_has_lost_the_frames_registers_is_cut(self):
        elf = self.build("m3", "-DON_TASK")
        [thread] = backtraces(self.gcore("m3", elf, steps=2)[0], "--elf", elf)
        self.assertEqual(names(thread), ["halt", "on_fault"])
        self.assertIsNotNone(thread["cut"])

    def test_risc_v_traps_are_unwound_through(self):
        for flag in ("-DRETURNS", "-DSPINS"):
            with self.subTest(flag):
                elf = self.build("rv32", flag)
                core, printed = self.gcore("rv32", elf, "backtrace 2")
                [thread] = backtraces(core, "--elf", elf)
                self.assertEqual(names(thread), ["halt", "on_fault", *CRASH, "start", "on_reset"])
                # gdb 13 cannot read this core back, so its backtrace is the live one.
                live = re.findall(r"(?m)^#.* (\w+) \(.*:(\d+)$", printed)
                self.assertEqual(places(thread)[:2], [[name, int(line)] for name, line in live])
                self.assertEqual(thread["cause"], "store access fault")

    def test_qemus_dump_of_guest_memory(self):
        elf, core = self.build("m3"), self.folder / "guest.core"
        with boards.running("m3", elf) as ask:
            for _ in range(100):
                time.sleep(0.05)
                ask("dump-guest-memory", paging=False, protocol=f"file:{core}")
                [thread] = backtraces(core, "--elf", elf)
                if names(thread)[0] == "halt":
                    break
                core.unlink()
        self.assertEqual(names(thread), ["halt", "on_fault", *CRASH, "on_reset"])
        self.assertEqual(thread["cause"], "HardFault")

    def test_a_fleet_of_two_builds(self):
        """The code in each dump chooses its file, and another build names nothing."""
        elfs = [self.build("m3", name="1.elf"), self.build("m3", "-DSTRAY", "-O1", name="2.elf")]
        for version, elf in enumerate(elfs, 1):
            core, _ = self.gcore("m3", elf)
            (folder := self.folder / f"fleet/version={version}").mkdir(parents=True)
            for device in range(version + 1):
                shutil.copy(core, folder / f"{device}.core")
        fleet = [*self.folder.glob("fleet/*/*"), "--elf", elfs[0], "--elf", elfs[1], "--labels", "path"]
        self.assertEqual(stacks(*fleet, "--where", "version=1", "--where", "crashed=true"),
                         {("on_reset", *reversed(CRASH), "on_fault", "halt"): 2})
        report = json.loads(tconv("report", "--json", *fleet, "--by", "version").stdout)
        self.assertEqual({row["name"]: row["self_samples"] for row in report["rows"]}, {"version=1": 2, "version=2": 3})
        self.assertNotIn("backtraces", report)
        wrong = tconv("report", core, "--elf", elfs[0])
        self.assertIn("does not seem to be the firmware that ran", wrong.stderr)
        self.assertNotRegex(wrong.stdout.decode(), "halt|parse|on_fault")

    def test_the_deepest_stack_has_the_compilers_frame_sizes(self):
        elf = self.build("m3", "-DON_TASK")
        core, printed = self.gcore("m3", elf, "print (char*)&stack_top - (char*)$sp")
        [usage] = self.folder.glob("*.su")
        sizes = {name: int(size) for name, size in re.findall(r":(\w+)\t(\d+)", usage.read_text())}
        task, handlers = backtraces(core, "--elf", elf, "--deepest-stack")
        for stack, calls, bound in ((task, [*CRASH[1:], "task"], 512), (handlers, ["halt", "on_fault"], 2048)):
            self.assertEqual([(each["function"], each["size"]) for each in stack["frames"] if not each["inlined"]],
                             [(name, sizes[name]) for name in calls])
            self.assertEqual((stack["depth"], stack["bound"]), (sum(sizes[name] for name in calls), bound))
        self.assertIn(f"$1 = {handlers['depth']}\n", printed)
        self.assertIn(b"lower bounds", tconv("report", core, "--elf", elf, "--deepest-stack").stdout)
        tconv(core, "--elf", elf, "--labels", "stack", "--no-symbols", "-o", raw := self.folder / "raw.pb")
        self.assertEqual(backtraces(raw, "--elf", elf, "--deepest-stack"), [task, handlers])

    def test_the_deepest_stack_of_samples(self):
        folder = SAMPLES / "firmware/version1"
        arguments = [folder / "ram.bin.xz", "--elf", folder / "firmware.elf"]
        [deepest] = backtraces(*arguments, "--deepest-stack")
        self.assertEqual(deepest["depth"], sum(each["size"] or 0 for each in deepest["frames"]))
        self.assertIn(tuple(reversed(names(deepest))), stacks(*arguments, "--keep-interrupted"))


class Linux(Case):
    def test_every_target_is_unwound_as_by_gdb(self):
        """qemu-user writes no core files for RISC-V."""
        for qemu, target in {"x86_64": "x86_64", "i386": "i386", "aarch64": "aarch64", "arm": "armv7a",
                             "mips": "mips", "mipsel": "mipsel", "ppc": "powerpc", "ppc64le": "powerpc64le",
                             "s390x": "s390x"}.items():
            with self.subTest(qemu):
                program = self.folder / "crash"
                run("clang", f"--target={target}-linux-gnu{'eabi' * (qemu == 'arm')}", "-O1", "-g", "-fno-pic",
                    "-nostdlib", "-static", "-fuse-ld=lld", "-Wl,-e,_start", PROGRAMS / "crash_bare.c", "-o", program)
                core = crash(self.folder, needed(f"qemu-{qemu}"), "-s", "65536", program)
                [thread] = backtraces(core, "--elf", program)
                expected = [*CRASH[qemu == "s390x":], "_start"]  # Its trap leaves the pc after the inlined code.
                self.assertEqual(names(thread), expected)
                self.assertEqual(places(thread), frames_by_gdb(program, core)[thread["tid"]][:len(expected)])
                self.assertTrue(thread["crashed"])

    def build(self, compiler="gcc", *flags):
        program = self.folder / "crash"
        run(compiler, "-O1", "-g", "-pthread", "-Wl,--build-id", *flags, PROGRAMS / "crash_threads.c", "-o", program)
        return program

    def assert_as_by_gdb(self, threads, by_gdb, cause):
        """The C library's frames are only counted, since its aliases and debug files differ."""
        own = {"main", "compare", "sort_numbers", "wait_for_ever", "on_signal", "_start"}

        def known(frames):
            return [[name, line] if name in own else None for name, line in frames]

        def outlined(thread):
            return [[each["function"], each["line"]] for each in thread["frames"] if not each["inlined"]]

        self.assertEqual({each["tid"]: known(outlined(each)) for each in threads},
                         {tid: known(frames) for tid, frames in by_gdb.items()})
        self.assertEqual([(each["cause"], each["cut"]) for each in threads], [(cause, None), *[(None, None)] * 2])
        self.assertIn("sort_numbers", names(threads[0]))

    @needs_x86_64
    def test_the_kernels_core_with_a_handler_on_its_own_stack(self):
        if "|" in (pattern := Path("/proc/sys/kernel/core_pattern").read_text()) or not pattern.startswith("core"):
            raise unittest.SkipTest(DOES_NOT_APPLY + "this kernel puts core files elsewhere")
        program = self.build()
        core = crash(self.folder, program, "handled")
        self.assert_as_by_gdb(backtraces(core), frames_by_gdb(program, core), "SIGABRT")

    @needs_x86_64
    def test_gcore_and_a_program_that_has_moved(self):
        program, core = self.build(), self.folder / "gcore"
        gdb(program, "run", f"gcore {core}")
        by_gdb = frames_by_gdb(program, core)
        self.assert_as_by_gdb(backtraces(core), by_gdb, "SIGSEGV")
        moved = program.rename(self.folder / "moved")
        self.build("gcc", "-O0")
        self.assertNotIn(b"compare", tconv("report", core).stdout)
        for option in (["--elf", moved], ["--debug-dir", self.folder]):
            self.assert_as_by_gdb(backtraces(core, *option), by_gdb, "SIGSEGV")
        self.assertRegex(tconv("report", core, "--elf", moved).stdout.decode(),
                         r"^Thread \d+ \(\w+\), crashed: SIGSEGV\n#0  compare at .*crash_threads.c:19\n")

    def test_libraries_come_from_the_link_map_and_a_sysroot(self):
        sysroot, program = "/usr/aarch64-linux-gnu", self.build("aarch64-linux-gnu-gcc")
        core = crash(self.folder, needed("qemu-aarch64"), "-s", "262144", "-L", sysroot, program)
        # gdb cannot place such a core's files, so the program's construction is the truth.
        threads = backtraces(core, "--elf", program, "--sysroot", sysroot)
        own = [[each["function"] for each in thread["frames"] if each["binary"] == "crash"] for thread in threads]
        self.assertCountEqual(own, [["compare", "sort_numbers"], ["wait_for_ever"], ["main", "_start"]])
        self.assertEqual([(each["cause"], each["cut"]) for each in threads], [("SIGSEGV", None), *[(None, None)] * 2])

    @needs_x86_64
    def test_a_core_that_is_cut_short_says_so(self):
        program, core = self.build(), self.folder / "gcore"
        gdb(program, "run", f"gcore {core}")
        core.write_bytes(core.read_bytes()[:20000])
        self.assertRegex(tconv("report", core).stderr, "gcore.*cut short")
