"""Builds the Go programs of programs/go with each toolchain that is here."""
import os
import re

from harness import PROGRAMS, ROOT, run

# scripts/test puts conda-forge's newest beside Debian's. TCONV_MORE_GO lists the roots of others.
NEWEST = ROOT / "build/tools/newer/go"
ROOTS = [run("go", "env", "GOROOT").strip(), *[NEWEST] * NEWEST.exists(), *os.environ.get("TCONV_MORE_GO", "").split()]


def build(program, source, *flags, linker_flags="", root=ROOTS[0], architecture="amd64", cgo=False):
    program.unlink(missing_ok=True)  # Go would take a stripped one to be up to date.
    # LLVM does not read Go 1.18's kind of packed DWARF.
    environment = {"GOROOT": str(root), "GOCACHE": ROOT / "build/tools/go-cache", "GOOS": "linux",
                   "GOARCH": architecture, "CGO_ENABLED": str(int(cgo)), "CC": "gcc"}
    run(f"{root}/bin/go", "build", *flags, f"-ldflags=-compressdwarf=false {linker_flags}", "-o", program,
        PROGRAMS / "go" / source, env={**os.environ, **environment})
    return program


def map_code(capture, program, mode):
    """At its own addresses, as /NAME."""
    offset, start, size = (int(each, 16) for each in re.search(
        r"LOAD +(\w+) (\w+) \w+ (\w+) \w+ R E", run("readelf", "-lW", program)).groups())
    capture.map(mode, start, size, offset, f"/{program.name}")
