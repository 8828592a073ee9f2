"""Heap profiles, traces of allocations, and probes' fields."""
import json
import math
import os
import re
import struct

from boards import run_semihosted
from harness import PROGRAMS, Case, address_of, can_record, needed, place, run, tconv
from scenes import Scene, number, text


def weights(*arguments):
    """By tuple of names, with the thread's first."""
    result = tconv(*arguments, "-o", "-")
    assert result.returncode == 0, result.stderr
    lines = (line.rsplit(" ", 1) for line in result.stdout.decode().splitlines())
    return {tuple(frames.split(";")): int(weight) for frames, weight in lines}


def by_leaf(*arguments):
    sums = {}
    for stack, weight in weights(*arguments).items():
        sums[stack[-1]] = sums.get(stack[-1], 0) + weight
    return sums


class Allocations(Case):
    def build(self, *flags):
        self.app = self.folder / "app"
        for library in (flag[2:] for flag in flags if flag.startswith("-l")):
            if not run("gcc", f"-print-file-name=lib{library}.so").startswith("/"):
                self.skipTest(f"needs lib{library}")
        run("gcc", "-O1", "-g", PROGRAMS / "allocations.c", "-o", self.app, "-Wl,--no-as-needed", *flags)

    def profile(self, pattern, *arguments, **variables):
        run(self.app, *arguments, cwd=self.folder, env={**os.environ, **variables})
        return max(self.folder.glob(pattern))


class RealProfilers(Allocations):
    def test_jemallocs_totals_are_jeprofs(self):
        self.build("-ljemalloc")
        heap = self.profile("*.heap", MALLOC_CONF="prof:true,prof_final:true,prof_accum:true,lg_prof_sample:10")
        for kind in "inuse_space", "alloc_objects":
            theirs = run(needed("jeprof"), "--text", "--show_bytes", f"--{kind}", self.app, heap)
            self.assertEqual(sum(by_leaf(heap, "--event", kind).values()), int(re.search(r"Total: (\d+)", theirs)[1]))
        ours = by_leaf(heap)
        self.assertEqual(ours["keep_large"], 20 << 20)
        self.assertAlmostEqual(ours["keep_small"] / (3000 * 112), 1, delta=0.4)  # Its size class; 7 deviations.
        self.assertNotIn("churn", ours)

    def test_gperftools_counts_every_block_and_is_named_from_a_sysroot(self):
        self.build("-ltcmalloc")
        heap = self.profile("*.heap", HEAPPROFILE="app")
        place(self.app, self.folder / "root" / self.app.relative_to("/"))
        for kind, expected in (("inuse_space", (20 << 20, 300_000, None)), ("inuse_objects", (20, 3000, None)),
                               ("alloc_space", (20 << 20, 300_000, 2_000_000)), ("alloc_objects", (20, 3000, 500))):
            ours = by_leaf(heap, "--event", kind, "--sysroot", self.folder / "root")
            self.assertEqual(tuple(map(ours.get, ("keep_large", "keep_small", "churn"))), expected)

    def test_a_cpu_profile_keeps_the_one_caller_of_all_samples(self):
        self.build("-lprofiler")
        ours = weights(self.profile("cpu", "300", CPUPROFILE="cpu"))
        self.assertEqual(max(ours, key=ours.get)[-2:], ("main", "spin"))
        self.assertEqual(sum(ours.values()) % 10_000_000, 0)


class WrittenProfiles(Allocations):
    def setUp(self):
        super().setUp()
        self.build("-no-pie")
        self.large, self.small, self.main = (address_of(self.app, name) + 4
                                             for name in ("keep_large", "keep_small", "main"))
        self.maps = f"00400000-00403000 r-xp 00000000 00:00 0 {self.app}\n"

    def saved(self, content, name="profile"):
        (self.folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return self.folder / name

    def heap(self, small, name="profile", kind="heapprofile"):
        return self.saved(f"heap profile: {small + 1}: {small * 100 + 4096} [0: 0] @ {kind}\n"
                          f"1: 4096 [0: 0] @ {self.large:#x} {self.main:#x}\n"
                          f"{small}: {small * 100} [0: 0] @ {self.small:#x} {self.main:#x}\n"
                          f"MAPPED_LIBRARIES:\n{self.maps}", name)

    def test_sampling_is_undone_by_each_stacks_mean_size(self):
        expected = {"keep_large": int(4096 / (1 - math.exp(-4))), "keep_small": int(200 / (1 - math.exp(-100 / 1024)))}
        for kind in "heap_v2/1024", "heap/2048":
            self.assertEqual(by_leaf(self.heap(2, kind=kind)), expected)
        self.assertIn("no known way of sampling", tconv(self.heap(2, kind="other/7"), "-o", "-").stderr)

    def test_diff_shows_any_growth_of_a_whole_heap_but_not_the_noise_of_sampling(self):
        for kind, status in ("heapprofile", 4), ("heap_v2/524288", 0):
            result = tconv("diff", self.heap(3, "early", kind), "--to", self.heap(5, "late", kind), "--fail-above", "1")
            self.assertEqual(result.returncode, status, result.stdout)
        result = tconv("diff", self.heap(3, "early"), "--to", self.heap(5, "late"), "--json")
        rows = json.loads(result.stdout)["functions"]
        self.assertEqual((rows[0]["name"], rows[0]["before"], rows[0]["after"]), ("keep_small", 300, 500))

    def test_jemallocs_threads_share_a_stacks_total(self):
        heap = self.saved("heap_v2/1\r\n t*: 4: 400 [0: 0]\r\n t0: 1: 100 [0: 0]\r\n t3: 3: 300 [0: 0] io worker\r\n"
                          f"@ {self.small:#x}\r\n t*: 4: 400 [0: 0]\r\n t0: 1: 100 [0: 0]\r\n t3: 3: 300 [0: 0]\r\n"
                          f"@ 0xcut\r\n t*: 9: 900 [0: 0]\r\n\r\nMAPPED_LIBRARIES:\r\n{self.maps}")
        self.assertEqual(weights(heap), {("app", "keep_small"): 100, ("io_worker", "keep_small"): 300})
        self.assertIn("skipped 2 lines", tconv(heap, "-o", "-").stderr)

    def test_mappings_may_be_short_or_missing(self):
        lines = f"heap profile: 1: 8 [1: 8] @ growthz\n1: 8 [1: 8] @ {self.small:#x}\n"
        short = f"--- Memory map: ---\n out={self.folder}\n 00401000-00402000: $out/app (@1000)\n"
        self.assertEqual(by_leaf(self.saved(lines + short)), {"keep_small": 8})
        self.assertIn("lists no mappings", tconv(self.saved(lines), "-o", "-").stderr)
        self.assertEqual(by_leaf(self.saved(lines), "--elf", self.app), {"keep_small": 8})

    def test_cpu_profiles_of_any_word_size_and_order(self):
        words = (0, 3, 0, 500, 0, 7, 3, self.small, self.small, self.main, 0, 1, 0)
        for form in "<13I", ">13I", "<13Q", ">13Q":
            profile = self.saved(struct.pack(form, *words) + self.maps.encode())
            self.assertEqual(weights(profile), {("app", "main", "keep_small"): 3_500_000})

    def test_a_signal_handlers_frame_is_left_out(self):
        stacks = [word for index in range(10)
                  for word in (1, 3, 0x400000 + index * 0x10000, self.large, self.main + index)]
        profile = self.saved(struct.pack("<58Q", 0, 3, 0, 500, 0, *stacks, 0, 1, 0) + self.maps.encode())
        self.assertEqual({stack[:-1] for stack in weights(profile)}, {("app", "main")})


class EspIdf(Case):
    def setUp(self):
        super().setUp()
        self.scene = Scene(("keeper", 1), ("freer", 2))
        self.scene.add(22, number(0) + number(600) + text("M=ESP32 SystemView Heap Tracing Module"))

    def allocate(self, address, size):
        self.scene.add_long(600, b"".join(map(number, (address, size, 0x400d1000, 0, 0))))

    def free(self, address):
        self.scene.add_long(601, number(address) + number(0x400d2000))

    def by_thread(self, *options):
        return {stack[0]: size for stack, size in weights(self.scene.save(self.folder / "trace"), *options).items()}

    def test_what_is_in_use_at_the_end(self):
        self.scene.run(0)
        for address, size in (16, 100), (32, 20), (48, 3), (0, 5000):
            self.allocate(address, size)
        self.scene.run(1, 1000)
        self.free(32)
        self.free(64)
        self.allocate(48, 7)  # As realloc does.
        self.assertEqual(self.by_thread(), {"keeper": 100, "freer": 7})
        self.assertEqual(self.by_thread("--event", "alloc_space"), {"keeper": 123, "freer": 7})
        self.assertEqual(self.by_thread("--event", "inuse_objects"), {"keeper": 1, "freer": 1})
        self.assertEqual(self.by_thread("--comm", "keeper"), {"keeper": 100})
        self.assertEqual(self.by_thread("--time", ",0.0005"), {"keeper": 123})

    def test_lost_events_may_have_freed_earlier_blocks(self):
        self.scene.run(0)
        self.allocate(16, 100)
        self.scene.lose(50).run(0, 1)
        self.allocate(32, 100)
        self.assertIn("so 1 block from before", tconv(self.scene.save(self.folder / "trace"), "-o", "-").stderr)


class Ring(Case):
    def test_a_wrapped_ring_gives_what_is_in_use(self):
        for board in "m0", "rv32":
            with self.subTest(board):
                dump = self.folder / "ram.bin"
                dump.write_bytes(bytes.fromhex(run_semihosted(self.folder, board, "ring_allocations.c", "-O1", "-g")))
                arguments = dump, "--elf", self.folder / "program.elf"
                self.assertEqual(by_leaf(*arguments), {"keep_buffer": 300, "keep_node": 40})
                self.assertIn("churn", by_leaf(*arguments, "--event", "alloc_space"))


class Fields(Allocations):
    def test_a_tracepoints_fields_label_and_weigh_its_samples(self):
        capture = self.folder / "perf.data"
        if not can_record() or "sys_enter_write" not in run("perf", "list", "syscalls:sys_enter_write"):
            self.skipTest("perf cannot record tracepoints here")
        run("perf", "record", "-qN", "-e", "syscalls:sys_enter_write", "-o", capture,
            "dd", "if=/dev/zero", "of=/dev/null", "ibs=1050", "count=1", "obs=100", "status=none")
        report = json.loads(tconv("report", capture, "--group-by", "count", "--json").stdout)
        self.assertEqual([group["samples"] for group in report["groups"]], [10, 1])
        self.assertEqual(sum(weights(capture, "--weight-field", "count").values()), 1050)
        self.assertEqual(sum(weights(capture, "--weight-field", "count", "--where", "count=50").values()), 50)
        stored = self.folder / "profile.pb"
        tconv(capture, "--weight-field", "count", "--field", "count", "-o", stored)
        self.assertEqual(sum(weights(stored, "--where", "count=100").values()), 1000)
        self.assertIn("number called size", tconv(capture, "--weight-field", "size", "-o", "-").stderr)
