"""What `tconv info` says, and what `tconv bundle` writes."""
import gzip
import lzma
import os
import platform
import shutil

from captures import KERNEL, USER, Capture
from harness import DEMO, DEMO_SAMPLES, Case, address_of, build_id, info, run, stacks, tconv

PROGRAM = DEMO[2] / "opt/demo/waves"


def capture_of(path, identity):
    capture = Capture("x86_64")
    capture.map(USER, 0x401000, 0x1000, 0x1000, path, identity)
    capture.sample(USER, address_of(PROGRAM, "main"))
    return capture


class Info(Case):
    def test_describes_a_good_capture(self):
        report = info(*DEMO)
        self.assertEqual(report["captures"][0]["architecture"], "x86_64")
        self.assertEqual([(row["name"], row["samples"]) for row in report["events"]], [("cpu-clock:u", DEMO_SAMPLES)])
        self.assertEqual(report["binaries"], [{
            "path": "/opt/demo/waves", "kind": "file", "build_id": build_id(PROGRAM), "samples": DEMO_SAMPLES,
            "self_samples": DEMO_SAMPLES, "status": "found", "file": str(PROGRAM), "debug_file": None,
            "has_symbols": True, "has_dwarf": True, "has_unwind_data": True, "searched": []}])
        self.assertRegex(tconv("info", *DEMO).stdout.decode(), r"100% +100% +found +yes +yes +yes +/opt/demo/waves")

    def test_puts_the_worst_first_and_says_where_it_looked(self):
        capture = capture_of("/opt/demo/waves", build_id(PROGRAM))
        capture.sample(USER, address_of(PROGRAM, "main"))
        for start, path in (0x10000, "/lib/\x1b[2Jgone.so"), (0x20000, "/opt/demo/../demo/waves"):
            capture.map(USER, start, 0x1000, 0, path, "ab" * 20)
            capture.sample(USER, start)
        rows = info("-", *DEMO[1:], input=capture.bytes)["binaries"]
        self.assertEqual([row["status"] for row in rows], ["missing", "mismatched", "found"])
        text = tconv("info", "-", *DEMO[1:], input=capture.bytes).stdout.decode()
        self.assertIn(f"looked at  {DEMO[2]}/lib/\\x1b[2Jgone.so", text)
        self.assertIn(f"has build id {build_id(PROGRAM)}, but {'ab' * 20} was recorded", text)

    def test_another_machines_file_is_not_taken_from_this_one_unchecked(self):
        for identity, status in ("", "missing"), (build_id(PROGRAM), "found"):
            self.assertEqual(info("-", input=capture_of(PROGRAM, identity).bytes)["binaries"][0]["status"], status)

    def test_a_recorded_path_that_is_a_fifo_does_not_block(self):
        os.mkfifo(self.folder / "fifo")
        row = info("-", input=capture_of(self.folder / "fifo", "ab" * 20).bytes)["binaries"][0]
        self.assertEqual(row["searched"][0]["reason"], "is not a regular file")


class WithoutBuildIds(Case):
    def leaves(self, *mappings, options=()):
        """Samples `main` once in each mapping, on this machine."""
        capture = Capture("x86_64", platform.node(), platform.release())
        for path, like in mappings:
            capture.map(USER, 0x401000, 0x1000, 0x1000, path, like=like)
            capture.sample(USER, address_of(PROGRAM, "main"))
        return stacks("-", *options, input=capture.bytes)

    def test_a_file_that_has_replaced_the_one_that_ran_gives_no_names(self):
        present, older = (shutil.copy(PROGRAM, self.folder / name) for name in ("app", "older"))
        self.assertEqual(self.leaves((present, present)), {("main",): 1})
        self.assertEqual(self.leaves((present, older)), {("[app]",): 1})
        self.assertEqual(self.leaves((f"{present} (deleted)", None)), {("[app]",): 1})
        self.assertEqual(self.leaves(("/app", older), ("/app", present), options=["--sysroot", self.folder]),
                         {("[app]",): 1, ("main",): 1})

    def test_a_dump_that_names_no_machine_needs_a_file_that_fits(self):
        for size, status in (0x1000, "unverified"), (0x9000, "missing"):
            capture = Capture("x86_64", "", "")
            capture.map(USER, 0x401000, size, 0x1000, PROGRAM)
            capture.sample(USER, 0x401000)
            self.assertEqual(info("-", input=capture.bytes)["binaries"][0]["status"], status)


class Bundle(Case):
    def files_in(self, folder):
        return {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}

    def test_holds_exactly_what_samples_touch(self):
        capture = capture_of("/opt/demo/waves", build_id(PROGRAM))
        capture.map(USER, 0x10000, 0x1000, 0, "/bin/sh")
        capture.sample(KERNEL, 0xf010)
        kallsyms, bundle = self.folder / "list", self.folder / "bundle"
        kallsyms.write_text("f000 T sys_read\n")
        for _ in range(2):
            result = tconv("bundle", "-", *DEMO[1:], "--sysroot", "/", "--kallsyms", kallsyms, "-o", bundle,
                           input=capture.bytes)
            self.assertEqual(result.returncode, 0, result.stderr)
        self.assertEqual(self.files_in(bundle), {"tconv-bundle.txt", "opt/demo/waves", "proc/kallsyms"})
        self.assertEqual(stacks("-", "--sysroot", bundle, "--strict", input=capture.bytes),
                         {("main",): 1, ("sys_read",): 1})

    def test_a_captures_path_never_leads_outside(self):
        capture, bundle = capture_of("/../../escaped", build_id(PROGRAM)).bytes, self.folder / "a/b/bundle"
        tconv("bundle", "-", "--debug-dir", DEMO[2], "-o", bundle, input=capture)
        self.assertEqual(self.files_in(self.folder), {"a/b/bundle/tconv-bundle.txt", "a/b/bundle/escaped"})
        self.assertEqual(stacks("-", "--sysroot", bundle, input=capture), {("main",): 1})

    def test_does_not_litter_another_directory(self):
        shutil.copy(PROGRAM, self.folder)
        self.assertEqual(tconv("bundle", *DEMO, "-o", self.folder).returncode, 1)
        self.assertEqual(self.files_in(self.folder), {"waves"})


class CompressedInput(Case):
    def test_is_unpacked_and_a_cut_is_told(self):
        whole = DEMO[0].read_bytes()
        run("zstd", "-q", DEMO[0], "-o", self.folder / "zstd")
        two_members = gzip.compress(whole[:999]) + gzip.compress(whole[999:])
        for packed in two_members, lzma.compress(whole), (self.folder / "zstd").read_bytes():
            self.assertEqual(stacks("-", *DEMO[1:], "--strict", input=packed), stacks(*DEMO))
            self.assertRegex(tconv("-", "-o", "-", input=packed[:-9]).stderr, "compression is cut|cannot be unpacked")
