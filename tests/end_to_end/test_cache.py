"""The cache changes how long a conversion takes, and nothing else."""
import concurrent.futures
import os
import random
import re
import resource
import shutil
import stat
import unittest
from pathlib import Path

from captures import KERNEL, USER, Capture
from harness import DEMO, Case, build_id, needs_x86_64, run, tconv
from recordings import Recording, code_mapping, let_file_clock_tick


class CacheCase(Case):
    def setUp(self):
        super().setUp()
        self.cache = self.folder / "cache"

    def convert(self, *arguments, **options):
        let_file_clock_tick()
        result = tconv(*arguments, "--cache-dir", self.cache, "--format", "firefox", "-o", "-", **options)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout, result.stderr

    def assert_same_each_time(self, *arguments, **options):
        right = self.convert(*arguments, "--no-cache")
        for _ in range(3):
            self.assertTrue(self.convert(*arguments, **options) == right)
        return right

    def shown(self):
        return tconv("--show-cache", "--cache-dir", self.cache).stdout.decode()

    def kept(self):
        """The titles of the entries, the last used first."""
        return re.findall(r"(?m)^ +[0-9.]+ MB  (.*)", self.shown())

    def sample_code(self, program, step):
        """A capture with a sample every so many bytes."""
        _, size, offset = code_mapping(program)
        capture = Capture("x86_64")
        capture.map(USER, 1 << 40, size, offset, program, build_id(program))
        for at in range(0, size, step):
            capture.sample(USER, (1 << 40) + at)
        path = self.folder / f"{program.name}-{step}.data"
        path.write_bytes(capture.bytes)
        return path


@needs_x86_64
class Names(CacheCase):
    def test_every_address_after_a_capture_of_few(self):
        for compiler, *flags in ("g++",), ("clang++", "-gdwarf-4"), ("g++", "-flto", "-gz"):
            program, few = self.trace("chains.cpp", *flags, compiler=compiler)
            self.assert_same_each_time(few)
            self.assertIn(str(program), self.kept())
            entries = {path: path.stat().st_ino for path in self.cache.iterdir()}
            self.assert_same_each_time(self.sample_code(program, 1))
            self.assertEqual({path: path.stat().st_ino for path in self.cache.iterdir()}, entries)

    def test_the_c_library(self):
        library = Path(run("gcc", "-print-file-name=libc.so.6").strip()).resolve()
        self.assert_same_each_time(self.sample_code(library, 97))
        if not list(Path("/usr/lib/debug/.build-id").glob(f"*/{build_id(library)[2:]}.debug")):
            self.skipTest("needs the C library's debug file")
        self.assertRegex(self.shown(), build_id(library)[2:])

    def test_a_changed_name_in_an_entry_is_never_shown(self):
        program, capture = self.trace("chains.cpp")
        self.assert_same_each_time(capture)
        entry = next(path for path in self.cache.iterdir() if os.fsencode(program) in path.read_bytes())
        self.assertIn(b"inner_inline", entry.read_bytes())
        entry.write_bytes(entry.read_bytes().replace(b"inner_inline", b"INNER_INLINE"))
        self.assertNotIn(b"INNER_INLINE", self.convert(capture)[0])
        self.assertNotIn(b"INNER_INLINE", entry.read_bytes())

    def test_a_file_that_changes_under_one_build_id(self):
        program, capture = self.trace("chains.cpp")
        before = self.assert_same_each_time(capture)
        times = program.stat()
        program.write_bytes(program.read_bytes().replace(b"inner_inline", b"other_inline"))
        os.utime(program, ns=(times.st_atime_ns, times.st_mtime_ns))
        self.assertNotEqual(self.assert_same_each_time(capture), before)

    def test_files_that_are_not_kept(self):
        program, capture = self.trace("chains.cpp", "-Wl,--build-id=none")
        self.assert_same_each_time(capture)
        self.assertNotIn(str(program), self.shown())
        program, capture = self.trace("chains.cpp", "-gsplit-dwarf")
        self.assert_same_each_time(capture)
        for piece in program.parent.glob("*.dwo"):
            piece.unlink()
        self.assertIn("split DWARF", self.assert_same_each_time(capture)[1])

    def test_a_shared_debug_file_that_comes_later(self):
        program, capture = self.trace("chains.cpp")
        shared = self.folder / "away/shared.debug"
        shared.parent.mkdir()
        run("dwz", "-m", shared, "-M", "shared.debug", program, shutil.copy(program, self.folder / "twin"))
        self.assertNotEqual(self.assert_same_each_time(capture),
                            self.assert_same_each_time(capture, "--debug-dir", shared.parent))


class Folder(CacheCase):
    def test_is_filled_on_second_use_and_is_private(self):
        self.convert(*DEMO, "--no-cache")
        self.assertFalse(self.cache.exists())
        self.convert(*DEMO)
        self.assertEqual(self.kept(), [])
        self.convert(*DEMO)
        self.assertEqual(self.kept(), [str(DEMO[2] / "opt/demo/waves")])
        for path in self.cache, *self.cache.iterdir():
            self.assertEqual(stat.S_IMODE(path.stat().st_mode) & 0o077, 0)

    def test_damage_is_mended(self):
        right = self.assert_same_each_time(*DEMO)
        entry, chance = next(self.cache.iterdir()), random.Random(1)
        whole = entry.read_bytes()
        for at in [*range(0, 200, 17), *(chance.randrange(len(whole)) for _ in range(10))]:
            for damaged in whole[:at], whole[:at] + bytes([whole[at] ^ 0x40]) + whole[at + 1:]:
                entry.write_bytes(damaged)
                self.assertTrue(self.convert(*DEMO) == right)
                self.assertEqual(len(entry.read_bytes()), len(whole))

    def test_many_runs_at_once(self):
        with concurrent.futures.ThreadPoolExecutor(20) as pool:
            results = set(pool.map(lambda _: self.convert(*DEMO), range(20)))
        self.assertTrue(results == {self.convert(*DEMO, "--no-cache")})

    def test_no_room_and_no_home(self):
        self.assert_same_each_time(*DEMO, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)))
        self.assertEqual(self.kept(), [])
        self.cache = Path("/dev/null/cache")
        self.assert_same_each_time(*DEMO)
        self.assertEqual(tconv(*DEMO, "--strict", "-o", "-", env={}).returncode, 0)

    def test_the_least_recently_used_goes(self):
        self.cache.mkdir()
        for age, name in enumerate(["newer.tconv-cache", "older.tconv-cache", "notes.txt"]):
            (self.cache / name).write_bytes(bytes(500_000))
            os.utime(self.cache / name, (1000 - age, 1000 - age))
        self.assert_same_each_time(*DEMO, "--cache-size", "1")
        self.assertEqual([(self.cache / f"{name}.tconv-cache").exists() for name in ("newer", "older")], [True, False])
        self.assertEqual(len(self.kept()), 1)
        self.convert(*DEMO, "--cache-size", "0")
        self.assertEqual(self.kept(), [])
        self.assert_same_each_time(*DEMO)
        self.assertEqual(tconv("--clear-cache", "--cache-dir", self.cache).returncode, 0)
        self.assertEqual([path.name for path in self.cache.iterdir()], ["notes.txt"])


class Timings(Case):
    def test_add_up_and_change_nothing(self):
        result = tconv(*DEMO, "--timings", "-o", "-")
        self.assertEqual(result.stdout, tconv(*DEMO, "-o", "-").stdout)
        shares = [float(share) for share in re.findall(r" ms +([0-9.]+)%", result.stderr)]
        self.assertEqual(len(shares), 8)
        self.assertAlmostEqual(sum(shares), 100, delta=0.5)


def live_kernel():
    lines = Path("/proc/kallsyms").read_text().splitlines()
    return {name: int(address, 16) for address, _, name, *_ in map(str.split, lines)}


@unittest.skipUnless(os.access("/proc/kallsyms", os.R_OK) and live_kernel().get("_stext"), "kallsyms is hidden")
class Kernel(CacheCase):
    def test_all_over_and_beyond_its_code(self):
        symbols, capture = live_kernel(), Recording()
        start, end = symbols["_stext"], symbols["_etext"]
        capture.record(1, KERNEL, b"".join(number.to_bytes(8, "little") for number in (0, start, 1 << 30, start))
                       + b"[kernel.kallsyms]_stext\0" + bytes(16))
        for address in *range(start, end, 4099), end - 1, end, max(symbols.values()):
            capture.chain(address, mode=KERNEL)
        self.assertIn(b"_sys_", self.assert_same_each_time(capture.save(self.folder / "perf.data"))[0])
        self.assertEqual(self.kept(), ["/proc/kallsyms"])
