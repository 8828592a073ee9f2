"""Go's symbols, and its own kind of DWARF."""
import os
import re
import struct

from captures import USER, Capture
from harness import Case, address_of, run, stacks

SOURCE = """package main

type Counter struct{ total int }

func square(n int) int { return n * n * n * n }

//go:noinline
func (c *Counter) Add(n int) { c.total += square(n) }

func main() { new(Counter).Add(3) }
"""


class Go(Case):
    def test_names_read_as_in_go(self):
        (self.folder / "main.go").write_text(SOURCE)
        program = self.folder / "app"
        run("go", "build", "-o", program, self.folder / "main.go",
            env={**os.environ, "GOCACHE": self.folder / "cache", "GOOS": "linux", "GOARCH": "amd64"})
        start = int(re.search(r"LOAD +0x0+ (\w+)", run("readelf", "-lW", program))[1], 16)
        capture = Capture("x86_64")
        capture.map(USER, start, 0x100000, 0, "/app (deleted)")
        capture.sample(USER, address_of(program, "runtime.goexit.abi0"))
        for offset in range(16):
            capture.sample(USER, address_of(program, "main.(*Counter).Add") + offset)
        counts = stacks("-", "--sysroot", self.folder, input=capture.bytes)
        self.assertEqual(set(counts), {("runtime.goexit",), ("main.(*Counter).Add",),
                                       ("main.(*Counter).Add", "main.square")})

        # Where the runtime has switched stacks, what lies on this one is not its caller.
        capture = Capture("x86_64", copies_stacks=True)
        capture.map(USER, start, 0x100000, 0, "/app")
        stale = struct.pack("<Q", address_of(program, "main.main") + 1)
        capture.sample(USER, address_of(program, "runtime.systemstack.abi0") + 40, stale * 8)
        self.assertEqual(stacks("-", "--sysroot", self.folder, input=capture.bytes), {("runtime.systemstack",): 1})
