"""pprof files, Android's packages, and input that is hostile or goes away."""
import lzma
import os
import resource
import subprocess
import zipfile

from captures import USER, Capture
from harness import DEMO, SAMPLES, TCONV, Case, address_of, build_id, info, run, stacks, tconv

WAVES = SAMPLES / "demo/sysroot/opt/demo/waves"
GO_PROFILER = """package main

import ("os"; "runtime"; "runtime/pprof")

var kept [][]byte

//go:noinline
func hoard() { kept = append(kept, make([]byte, 1<<20)) }

func main() {
    runtime.MemProfileRate = 1
    for i := 0; i < 5; i++ { hoard() }
    runtime.GC()
    pprof.WriteHeapProfile(os.Stdout)
}
"""


class Pprof(Case):
    def test_addresses_are_named_later_like_any_capture(self):
        bare = self.folder / "bare.pb.gz"
        capture = Capture("x86_64")
        capture.map(USER, 0x10000, 0x8000, 0, "/gone/waves", build_id(WAVES))
        for offset in range(0x1000, 0x1400, 16):
            capture.sample(USER, 0x10000 + offset)
        tconv("-", "-o", bare, input=capture.bytes)
        self.assertEqual(set(stacks(bare)), {("[waves]",)})
        named = stacks(bare, "--lines", "--debug-dir", WAVES.parent)
        self.assertEqual(named, stacks("-", "--lines", "--debug-dir", WAVES.parent, input=capture.bytes))
        self.assertGreater(len(named), 3)

    def test_its_own_formats_come_back_as_they_were(self):
        for ending in "pb.gz", "folded":
            tconv(*DEMO, "--weight", "samples", "-o", self.folder / f"a.{ending}")
            self.assertEqual(stacks(self.folder / f"a.{ending}"), stacks(*DEMO))
        utf16 = (self.folder / "a.folded").read_text().encode("utf-16")
        self.assertEqual(stacks("-", input=utf16), stacks(*DEMO))

    def test_a_heap_profile_that_go_wrote(self):
        (self.folder / "main.go").write_text(GO_PROFILER)
        heap = subprocess.run(["go", "run", self.folder / "main.go"], stdout=subprocess.PIPE, check=True,
                              env={**os.environ, "GOCACHE": self.folder / "cache"}).stdout
        self.assertEqual([event["name"] for event in info("-", input=heap)["events"]], ["alloc_space", "inuse_space"])
        lines = tconv("-", "-o", "-", input=heap).stdout.decode().splitlines()
        self.assertEqual(sum(int(line.split()[-1]) for line in lines if "main.hoard" in line) >> 20, 5)


class Packages(Case):
    def test_a_library_is_found_inside_an_apk(self):
        source, library = self.folder / "a.c", self.folder / "libapp.so"
        source.write_text("int draw(int n) { return n * n; }\n")
        run("gcc", "-shared", "-g", source, "-o", library)
        with zipfile.ZipFile(self.folder / "base.apk", "w") as package:
            entry = zipfile.ZipInfo("lib/libapp.so")
            entry.extra = bytes(4096 - 30 - len(entry.filename))
            package.writestr(entry, library.read_bytes())
        for path, start in ("/base.apk", 4096), ("/base.apk!/lib/libapp.so", 0):
            capture = Capture("x86_64")
            capture.map(USER, 0x10000, 0x4000, start, path)
            capture.sample(USER, 0x10000 + address_of(library, "draw"))
            bundle = self.folder / f"bundle{start}"
            tconv("bundle", "-", "--sysroot", self.folder, "-o", bundle, input=capture.bytes)
            for root in self.folder, bundle:
                self.assertEqual(stacks("-", "--lines", "--sysroot", root, input=capture.bytes), {("draw (a.c:1)",): 1})


class Hostile(Case):
    def test_recorded_paths_that_are_no_files_never_block(self):
        os.mkfifo(self.folder / "jit-1.dump")
        capture = Capture("x86_64", host=os.uname().nodename, release=os.uname().release)
        for index, path in enumerate([self.folder / "jit-1.dump", self.folder / "a.apk", "/dev/tty", "//anon"], 1):
            capture.map(USER, index << 16, 0x1000, 0, path)
            capture.sample(USER, index << 16)
        os.mkfifo(self.folder / "a.apk")
        self.assertEqual(stacks("-", input=capture.bytes).total(), 4)

    def test_a_bomb_is_refused_in_little_memory(self):
        frame = subprocess.run(["zstd", "-c"], input=bytes(1 << 28), capture_output=True, check=True).stdout
        sanitized = b"san" in subprocess.run(["ldd", TCONV], capture_output=True).stdout
        cap = None if sanitized else lambda: resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
        result = tconv("-", "-o", self.folder / "a.json", input=frame * 17, preexec_fn=cap,
                       env={**os.environ, "TMPDIR": self.folder})
        self.assertEqual(result.returncode, 1)
        self.assertIn("more than 4 GiB", result.stderr)
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_an_input_that_shrinks_leaves_nothing(self):
        capture, pipe = self.folder / "cpu.ring", self.folder / "pipe"
        ring = SAMPLES / "rings/armv7-forward-drained"
        capture.write_bytes(lzma.decompress(ring.with_suffix(".ring.xz").read_bytes()))
        os.mkfifo(pipe)
        child = subprocess.Popen([TCONV, capture, "--attr", ring.with_suffix(".attr"), "--maps", pipe,
                                  "-o", self.folder / "a.json"], stderr=subprocess.PIPE)
        with pipe.open("wb") as maps:  # It opens once the input is mapped.
            os.truncate(capture, 0)
            maps.write(ring.with_suffix(".maps").read_bytes())
        self.assertIn(b"shrank", child.communicate(timeout=60)[1])
        self.assertEqual(child.returncode, 1)
        self.assertEqual(sorted(self.folder.iterdir()), [capture, pipe])

    def test_a_closed_pipe_ends_quietly(self):
        reader, writer = os.pipe()
        os.close(reader)
        result = subprocess.run([TCONV, *DEMO, "-o", "-", "-o", self.folder / "a.json"], stdout=writer,
                                stderr=subprocess.PIPE)
        os.close(writer)
        self.assertEqual(result.stderr, b"")
        self.assertEqual(list(self.folder.iterdir()), [])
