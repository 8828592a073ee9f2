"""Exit codes, messages, streams and files."""
import gzip
import os
import pty
import resource
import signal
import subprocess

from harness import DEMO, DEMO_SAMPLES, SAMPLES, TCONV, Case, stacks, tconv

CAPTURE, SYSROOT = DEMO[0], DEMO[1:]


class CommandLine(Case):
    def test_wrong_usage_is_exit_2_and_one_line(self):
        out = self.folder / "out.json"
        for arguments, cause in [
            ([], "no capture"),
            ([CAPTURE], "tconv perf.data -o"),
            ([CAPTURE, "-o", out, "--sysro", "/"], "--sysro"),
            ([CAPTURE, "-o", out, "--kalsyms=k"], "did you mean --kallsyms?"),
            (["reprot", CAPTURE, "-o", out], "did you mean `tconv report`?"),
            ([CAPTURE, "-o", self.folder / "out.png"], "--format"),
            ([CAPTURE, "-o", out, "--jobs", "0"], "--jobs"),
            ([CAPTURE, "-o", out, "--labels", "pid,uid"], "'uid'"),
            ([CAPTURE, "-o", out, "-o", out], "twice"),
            ([CAPTURE, "-o", "-", "-o", "/dev/stdout", "--format", "folded"], "twice"),
            ([self.folder, "-o", self.folder / "data", "--format", "pprof"], "is an input"),
            ([CAPTURE, "--kallsyms", out, "-o", out], "is an input"),
            ([CAPTURE, "-o", CAPTURE, "--format", "pprof"], "is an input"),
        ]:
            result = tconv(*arguments)
            self.assertEqual(result.returncode, 2, arguments)
            self.assertRegex(result.stderr, r"\Atconv: error: .*\n\Z")
            self.assertIn(cause, result.stderr)

    def test_points_at_the_option_that_was_misunderstood(self):
        program, dump = DEMO[2] / "opt/demo/waves", SAMPLES / "firmware/version1/ram.bin.xz"
        for arguments, advice in [
            ([CAPTURE, "--sysroot", program.parent], "give the folder that holds ./opt/demo/waves"),
            ([CAPTURE, "--elf", program], "try its folder with --debug-dir"),
            ([program], "is a program, not a capture"),
            ([SAMPLES / "README.md", "--elf", program], "holds no ring"),
            ([dump, "--elf", f"{dump.parent}/firmware.elf@0x8000000"], "check its @ADDRESS"),
            ([dump], "missing: firmware, in 100% of samples; give it with --elf"),
        ]:
            self.assertIn(advice, tconv(*arguments, "-o", "-").stderr)
        self.assertEqual(tconv("convert", *DEMO, "-o", "-", "--strict").returncode, 0)
        self.assertNotIn("frame-pointer", tconv(SAMPLES / "rings/armv7-forward-drained.ring.xz", "-o", "-").stderr)

    def test_cut_stacks_stay_cut_through_other_formats(self):
        tconv(CAPTURE, "-o", self.folder / "cut.pb", "-o", self.folder / "cut.folded")
        self.assertIn(" 0% with whole stacks", tconv(self.folder / "cut.pb", "-o", "-").stderr)
        self.assertNotIn("stacks", tconv(self.folder / "cut.folded", "-o", "-").stderr)

    def test_an_unusable_file_is_exit_1_and_leaves_the_older_output(self):
        out, notes = self.folder / "out.folded", self.folder / "notes"
        out.write_text("older 1\n")
        notes.write_text("not a capture")
        absent = self.folder / "absent"
        for arguments, culprit in [
            ([notes], notes), ([absent], absent), ([self.folder], self.folder),
            ([CAPTURE, "--sysroot", absent], absent), ([CAPTURE, "--kallsyms", absent], absent),
            ([CAPTURE, "--vdso", notes], notes), ([*DEMO, "-o", absent / "out.json"], absent),
            ([*DEMO, "--format", "folded", "-o", "/dev/full"], "/dev/full"),
        ]:
            result = tconv(*arguments, "-o", out)
            self.assertEqual(result.returncode, 1, arguments)
            self.assertRegex(result.stderr, rf"\Atconv: error: {culprit}.*\n\Z")
        self.assertEqual(out.read_text(), "older 1\n")
        self.assertEqual(sorted(self.folder.iterdir()), [notes, out])

    def test_a_write_that_fails_midway_leaves_nothing(self):
        def limit():
            resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
        result = tconv(*DEMO, "-o", self.folder / "out.json", preexec_fn=limit)
        self.assertEqual((result.returncode, list(self.folder.iterdir())), (1, []))

    def test_formats_follow_names_and_bytes_do_not_follow_jobs(self):
        names = ["a.pb", "a.pb.gz", "a.pprof", "a.JSON", "a.json.gz", "a.folded", "a.txt"]
        runs = []
        for jobs in 1, 3:
            outputs = [word for name in names for word in ("-o", self.folder / name)]
            self.assertEqual(tconv(*DEMO, "--jobs", jobs, "--strict", *outputs).returncode, 0)
            runs.append([(self.folder / name).read_bytes() for name in names])
        self.assertEqual(runs[0], runs[1])
        pb, pb_gz, pprof, json, json_gz, folded, txt = runs[0]
        self.assertEqual((gzip.decompress(pb_gz), pprof), (pb, pb_gz))
        self.assertEqual((gzip.decompress(json_gz), txt), (json, folded))

    def test_the_summary_and_quiet(self):
        self.assertEqual(
            tconv(*DEMO, "-o", "-").stderr,
            f"tconv: {DEMO_SAMPLES} samples in 1 thread, 100% with names, 100% with whole stacks\n")
        self.assertEqual(tconv(*DEMO, "-o", "-", "--quiet").stderr, "")

    def test_standard_input_and_several_inputs(self):
        once = stacks(*DEMO)
        self.assertEqual(stacks("-", *SYSROOT, input=CAPTURE.read_bytes()), once)
        self.assertEqual(stacks(CAPTURE, *DEMO), once + once)

    def test_a_killed_recording_takes_its_architecture_from_the_binary(self):
        whole = CAPTURE.read_bytes()
        start, size = (int.from_bytes(whole[at:at + 8], "little") for at in (40, 48))
        killed = whole[:48] + bytes(8) + whole[56:start + size]
        self.assertEqual(stacks("-", *SYSROOT, input=killed), stacks(*DEMO))

    def start_on_a_pipe(self):
        """Returns once tconv has read from the pipe: it cannot hold this much."""
        child = self.enterContext(subprocess.Popen(
            [TCONV, "-", *SYSROOT, "-o", self.folder / "out.folded"], stdin=subprocess.PIPE,
            stderr=subprocess.PIPE, env={**os.environ, "TMPDIR": self.folder},
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)))
        child.stdin.write(CAPTURE.read_bytes() + bytes(2 << 20))
        child.stdin.flush()
        return child

    def test_the_first_ctrl_c_is_left_to_the_recorder(self):
        child = self.start_on_a_pipe()
        child.send_signal(signal.SIGINT)
        self.assertIn(b"waiting", child.stderr.readline())
        self.assertIn(f"{DEMO_SAMPLES} samples".encode(), child.communicate()[1])

    def test_being_ended_leaves_no_file(self):
        child = self.start_on_a_pipe()
        child.terminate()
        self.assertEqual((child.wait(), list(self.folder.iterdir())), (-signal.SIGTERM, []))

    def test_a_slow_run_on_a_terminal_shows_progress(self):
        terminal, device = pty.openpty()
        # Nobody reads the output yet, and the pipe cannot hold it.
        command = [TCONV, *[CAPTURE] * 20, *SYSROOT, "--format", "firefox", "-o", "-"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=device) as child:
            os.close(device)
            self.assertRegex(os.read(terminal, 100), rb"tconv: \w+ +\[")
            child.communicate()
        os.close(terminal)
        self.assertEqual(child.returncode, 0)
