"""A raw profile, named later, gives what its capture gives at once."""
import ctypes
import gzip
import json
import os
import re
import shutil

from captures import USER, Capture
from harness import DEMO, SAMPLES, Case, build_id, info, run, stacks, tconv

WAVES = SAMPLES / "demo/sysroot/opt/demo/waves"
FIRMWARE = SAMPLES / "firmware/version1"


def device(name, capture):
    return [SAMPLES / f"devices/{name}/{capture}.data.zst", "--sysroot", SAMPLES / f"devices/{name}/bundle"]


def opened_in(folder, action):
    """The names of the debug files in that folder that are opened meanwhile."""
    libc, in_open = ctypes.CDLL(None), 0x20
    watcher = libc.inotify_init1(os.O_NONBLOCK)
    libc.inotify_add_watch(watcher, bytes(folder), in_open)
    action()
    with open(watcher, "rb", buffering=0) as events:
        return set(re.findall(r"\w+\.debug", (events.read(1 << 16) or b"").decode("latin-1")))


class NamingLater(Case):
    def raw(self, *arguments, **options):
        raw = self.folder / "raw.pb.gz"
        self.assertEqual(tconv(*arguments, "--no-symbols", "-o", raw, **options).returncode, 0)
        return raw

    def assert_same_later(self, capture, *files):
        raw = self.raw(capture, *files)
        for command in (["--format", "pprof", "-o", "-"], ["--labels", "pid,tid", "--names", "full", "-o", "-"],
                        ["info", "--json"], ["report", "--by", "thread"]):
            later, now = (tconv(*command, each, *files) for each in (raw, capture))
            self.assertEqual((later.stdout, later.stderr), (now.stdout, now.stderr), (capture, command))

    def test_every_sample_capture(self):
        for capture in SAMPLES.glob("devices/*/*.data.zst"):
            self.assert_same_later(capture, "--sysroot", capture.with_name("bundle"))
        self.assert_same_later(*DEMO)
        self.assert_same_later(SAMPLES / "gecko/busy.chunks.zst")
        self.assert_same_later(SAMPLES / "rings/s390x-forward-overwrite.ring.xz", "--sysroot", SAMPLES / "rings/s390x")
        self.assert_same_later(FIRMWARE / "ram.bin.xz", "--elf", FIRMWARE / "firmware.elf")

    def test_pprof_itself_reads_it_and_finds_no_names(self):
        text = run("go", "tool", "pprof", "-raw", "-symbolize=none", self.raw(*DEMO))
        self.assertEqual(sum(map(int, re.findall(r"^ +(\d+) +\d+:", text, re.M))), 809)
        self.assertNotIn("main", text)

    def test_times_give_the_same_timeline(self):
        capture, *files = device("aarch64", "fp")
        raw = self.raw(capture, *files, "--labels", "time")

        def timeline(*arguments):
            threads = json.loads(tconv(*arguments, *files, "--format", "firefox", "-o", "-").stdout)["threads"]
            return [(each["name"], each["tid"], each["samples"]["time"]) for each in threads]

        self.assertEqual(timeline(raw), timeline(capture))
        self.assertEqual(stacks(raw, *files, "--time", "0.2,0.4"), stacks(capture, *files, "--time", "0.2,0.4"))

    def test_debug_files_stay_closed_unless_unwinding_needs_them(self):
        stripped, folder = self.folder / "root/opt/demo/waves", self.folder / "symbols"
        stripped.parent.mkdir(parents=True)
        folder.mkdir()
        run("objcopy", "--only-keep-debug", WAVES, folder / "waves.debug")
        run("objcopy", "--strip-all", WAVES, stripped)
        arguments = [DEMO[0], "--sysroot", self.folder / "root", "--debug-dir", folder]
        self.assertEqual(opened_in(folder, lambda: self.raw(*arguments)), set())
        self.assertEqual(opened_in(folder, lambda: stacks(*arguments)), {"waves.debug"})
        self.assertEqual(stacks(self.folder / "raw.pb.gz", *arguments[1:]), stacks(*DEMO))

    def test_it_learns_the_build_ids_that_the_capture_lacks(self):
        capture = Capture("x86_64")
        capture.map(USER, 0x10000, 0x8000, 0, "/opt/demo/waves")
        for offset in range(0x1000, 0x1400, 16):
            capture.sample(USER, 0x10000 + offset)
        raw = self.raw("-", *DEMO[1:], input=capture.bytes)
        (self.folder / "symbols").mkdir()
        shutil.copy(WAVES, self.folder / "symbols/renamed")
        elsewhere = ["--debug-dir", self.folder / "symbols"]
        self.assertEqual(stacks(raw, *elsewhere), stacks("-", *DEMO[1:], input=capture.bytes))
        binary, = info(raw, *elsewhere)["binaries"]
        self.assertEqual((binary["build_id"], binary["status"]), (build_id(WAVES), "unverified"))

    def test_a_file_that_unwinding_lacked_is_warned_of(self):
        capture, *files = device("aarch64", "fp")
        self.assertEqual(tconv(capture, "--no-symbols", "--strict", "-o", self.folder / "a.pb").returncode, 3)
        late = [each for each in info(self.raw(capture), *files)["diagnostics"] if each["code"] == "binary_came_late"]
        self.assertIn("/opt/wl/fp/wl", [each["subject"] for each in late])
        self.assertTrue(all(each["samples"] > 0 for each in late))

    def test_debug_files_and_kallsyms_that_come_late_change_nothing_unannounced(self):
        for name in "riscv64", "ppc64le":
            capture, _, bundle = device(name, "fp")
            bare = self.folder / name
            shutil.copytree(bundle, bare, ignore=shutil.ignore_patterns("*.debug", "kallsyms"))
            raw = self.raw(capture, "--sysroot", bare)
            later, now = (stacks(each, "--sysroot", bundle) for each in (raw, capture))
            self.assertIn("binary_came_late", [each["code"] for each in info(raw, "--sysroot", bundle)["diagnostics"]])
            self.assertEqual({stack[-1] for stack in later - now if stack[-1].startswith("wl_leaf")}, set())

    def test_time_tells_of_an_input_that_has_none(self):
        timed = self.raw(*DEMO, "--labels", "time").rename(self.folder / "timed.pb.gz")
        found = info(timed, self.raw(*DEMO), *DEMO[1:], "--time", "0,100")["diagnostics"]
        self.assertEqual([each["code"] for each in found], ["input_without_times"])

    def test_a_field_of_a_later_release_is_skipped(self):
        longer = gzip.decompress(self.raw(*DEMO).read_bytes()) + b"\xaa\x06\x01x"  # Number 101.
        self.assertEqual(stacks("-", *DEMO[1:], input=longer), stacks(*DEMO))

    def test_firmware_is_named_from_a_file_that_was_not_there(self):
        moved = shutil.copy(FIRMWARE / "firmware.elf", self.folder / "moved.elf")
        dump = FIRMWARE / "ram.bin.xz"
        leaves = [{stack[-1] for stack in stacks(each, "--elf", moved, "--no-inline")}
                  for each in (self.raw(dump), dump)]
        self.assertEqual(*leaves)
        self.assertGreater(len(leaves[0]), 1)

    def test_a_capture_and_its_own_pprof_make_the_same_rows(self):
        capture, *files = device("riscv64", "dwarf")
        own, both = self.folder / "own.pb.gz", self.folder / "both.pb.gz"
        tconv(capture, *files, "-o", own)
        tconv(capture, own, *files, "-o", both)
        once, twice = (gzip.decompress(each.read_bytes()) for each in (own, both))
        self.assertEqual(len(rows_of(twice)), len(rows_of(once)))
        self.assertEqual(info(both)["stacks"],
                         [{**each, "samples": 2 * each["samples"]} for each in info(own)["stacks"]])

    def test_stored_profiles_of_each_release_open(self):
        for board in "aarch64", "riscv64":
            capture, *files = device(board, "dwarf")
            self.assertEqual(stacks(SAMPLES / f"fleet/board={board}/raw.pb.gz", *files, "--lines"),
                             stacks(capture, *files, "--lines"))
        self.assertEqual(stacks(SAMPLES / "demo/version1.pb.gz", "--lines"), stacks(*DEMO, "--lines"))

    def test_a_newer_releases_profile_is_read_as_plain_pprof(self):
        plain = gzip.decompress(self.raw(*DEMO).read_bytes())
        newer = plain.replace(b"\x05tconv\x10\x01", b"\x05tconv\x10\x02")
        self.assertEqual([each["code"] for each in info("-", *DEMO[1:], input=newer)["diagnostics"]], ["newer_profile"])
        self.assertEqual(stacks("-", *DEMO[1:], input=newer), stacks(*DEMO))


def rows_of(profile):
    """The samples of a pprof file, from its wire format."""
    def number(at):
        end = next(index for index in range(at, len(profile)) if profile[index] < 128) + 1
        return sum((byte & 127) << 7 * index for index, byte in enumerate(profile[at:end])), end

    rows, at = [], 0
    while at < len(profile):
        key, at = number(at)
        size, at = number(at)
        if key == 2 << 3 | 2:
            rows.append(profile[at:at + size])
        at += size if key & 7 == 2 else 0
    return rows
