"""Closed and shared descriptors, damaged packing, and runs that lack memory or threads."""
import gzip
import json
import os
import pty
import resource
import signal
import socket
import struct
import subprocess
import unittest

from harness import DOES_NOT_APPLY, TCONV, Case, tconv

STACKS = b"app;main;f 2\napp;main;g 3\n"

can_limit_memory = unittest.skipIf(os.environ.get("TCONV_SANITIZERS"),
                                   DOES_NOT_APPLY + "sanitizers reserve terabytes")


def zstd_frame(content, window_log=17):
    """One last, raw block: RFC 8878, 3.1.1."""
    block_header = (len(content) * 8 + 1).to_bytes(3, "little")
    return struct.pack("<IBB", 0xFD2FB528, 0, (window_log - 10) * 8) + block_header + content


def limited(limits):
    def apply():
        for kind, size in limits.items():
            resource.setrlimit(kind, (size, size))
    return apply


class Streams(Case):
    def input(self, content=STACKS):
        (self.folder / "input").write_bytes(content)
        return self.folder / "input"

    def test_warnings_do_not_reach_the_output_when_standard_error_is_closed(self):
        out = self.folder / "out.json"
        result = tconv(self.input(STACKS + b"stray words\n"), "-o", out, preexec_fn=lambda: os.close(2))
        self.assertEqual(result.returncode, 0)
        self.assertIn("threads", json.loads(out.read_text()))

    def test_a_closed_stream_is_an_error(self):
        out = self.folder / "out.json"
        for number, arguments, name in [(0, ["-"], "input"), (1, [self.input(), "-o", "-"], "output")]:
            result = tconv(*arguments, "-o", out, preexec_fn=lambda number=number: os.close(number))
            self.assertEqual((result.returncode, result.stderr), (1, f"tconv: error: standard {name}: is closed\n"))
            self.assertFalse(out.exists())

    def test_a_descriptor_is_written_where_it_stands(self):
        with (self.folder / "log").open("w+b", buffering=0) as log:
            number = log.fileno()
            (self.folder / "link").symlink_to(f"/dev/fd/{number}")
            log.write(b"before\n")
            for path in f"/dev/fd/{number}", f"/proc/self/fd/{number}", self.folder / "link":
                tconv(self.input(), "--format", "folded", "-o", path, pass_fds=[number])
            log.write(b"after\n")
        self.assertEqual((self.folder / "log").read_bytes(), b"before\n" + 3 * STACKS + b"after\n")

    def test_a_descriptor_that_was_not_passed_is_none_of_our_own_files(self):
        result = tconv(self.input(), "--format", "folded", "-o", self.folder / "out", "-o", "/dev/fd/3")
        self.assertEqual((result.returncode, result.stderr), (1, "tconv: error: /dev/fd/3: is closed\n"))

    def test_standard_input_can_be_a_socket(self):
        ours, theirs = socket.socketpair()
        with ours, theirs:
            ours.sendall(STACKS)
            ours.shutdown(socket.SHUT_WR)
            self.assertEqual(tconv("/dev/stdin", "-o", "-", stdin=theirs).stdout, STACKS)

    def test_a_kill_leaves_no_file(self):
        try:
            os.close(os.open(self.folder, os.O_TMPFILE | os.O_RDWR))
        except OSError:
            self.skipTest("the file system has no files without names")
        with subprocess.Popen([TCONV, "-", "-o", self.folder / "out.json"], stdin=subprocess.PIPE,
                              env={**os.environ, "TMPDIR": self.folder}) as child:
            child.stdin.write(bytes(2 << 20))  # A pipe cannot hold it, so tconv has started to read.
            child.stdin.flush()
            child.kill()
        self.assertEqual((child.returncode, list(self.folder.iterdir())), (-signal.SIGKILL, []))

    def test_what_follows_a_gzip_member_is_another_or_zeros_or_damage(self):
        first, second = (gzip.compress(line) for line in STACKS.splitlines(keepends=True))
        self.assertEqual(tconv(self.input(first + second + bytes(500)), "--strict", "-o", "-").stdout, STACKS)
        for rest in b"x" + second[1:], second[:1], bytes(8) + second:
            result = tconv(self.input(first + rest), "-o", "-")
            self.assertEqual(result.stdout, b"app;main;f 2\n")
            self.assertIn("warning", result.stderr)

    def test_a_number_that_damage_has_cut_is_no_weight(self):
        stored = gzip.compress(b"app;f 2\napp;g 3456\n", compresslevel=0)
        self.assertEqual(tconv(self.input(stored[:stored.index(b"3456") + 2]), "-o", "-").stdout, b"app;f 2\n")

    def test_zstd_with_a_skippable_frame_or_a_long_window(self):
        skippable = struct.pack("<II", 0x184D2A5F, 3) + b"abc"
        for packed in skippable + zstd_frame(STACKS) + skippable, zstd_frame(STACKS, window_log=29):
            self.assertEqual(tconv(self.input(packed), "--strict", "-o", "-").stdout, STACKS)

    @can_limit_memory
    def test_lack_of_memory_is_not_damage(self):
        packed = zstd_frame(STACKS) + zstd_frame(STACKS, window_log=30)
        result = tconv(self.input(packed), "-j", 1, "-o", "-", preexec_fn=limited({resource.RLIMIT_AS: 1 << 29}))
        self.assertEqual((result.returncode, result.stdout), (1, b""))
        self.assertIn("not enough memory", result.stderr)

    @can_limit_memory
    def test_a_run_that_can_start_no_thread_does_without(self):
        terminal, device = pty.openpty()
        # A new thread's stack is as large as this limit.
        limits = limited({resource.RLIMIT_STACK: 1 << 32, resource.RLIMIT_AS: 1 << 31})
        result = subprocess.run([TCONV, self.input(), "-j", "4", "-o", "-"], stdout=subprocess.PIPE, stderr=device,
                                preexec_fn=limits, timeout=60)
        os.close(terminal)
        os.close(device)
        self.assertEqual((result.returncode, result.stdout), (0, STACKS))
