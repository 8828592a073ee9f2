"""Real captures from each architecture, against call chains that are known by construction.

The samples lack the distribution's libc and vdso, so stacks through those stop there.
"""
import collections
import struct
import subprocess

from harness import SAMPLES, Case, info, names_in, stacks

DEVICES = SAMPLES / "devices"
# The counts are those of `perf report --stats` on each device.
DWARF = {"aarch64/dwarf": 346, "aarch64/dwarf-pac": 334, "armv7/dwarf": 357, "armv7/dwarf-exidx": 361,
         "i386/dwarf": 331, "mipsel/dwarf": 344, "ppc64le/dwarf": 297, "riscv64/dwarf": 367, "s390x/dwarf": 389}

# Which file has the code that returns from a signal, where, and that file's machine, width and order.
TRAMPOLINES = {
    "aarch64": ("[vdso]", 0x7b8, "1f2003d5681180d2010000d4", 183, 64, "<"),
    "armv7": ("libc.so.6", 0x2e1e0, "4ff0770700df", 40, 32, "<"),
    "mipsel": ("[vdso]", 0xa68, "171002240c000000", 8, 32, "<"),
    "riscv64": ("[vdso]", 0x5b0, "9308b00873000000", 243, 64, "<"),
    "s390x": ("[vdso]", 0x4d8, "0a77", 22, 64, ">"),
}

CHAINS = [line.replace("+", "").split() for line in (DEVICES / "chains.txt").read_text().splitlines()[1:]]
OWN = {name for chain in CHAINS for name in chain} - {"*"}
DIRECT = {tuple(chain) for chain in CHAINS if "*" not in chain and len(chain) > 2}
BEGINNINGS = {tuple(name for name in chain[:end] if name != "*") for chain in CHAINS for end in range(len(chain) + 1)}
PIECES = {chain[start:] for chain in BEGINNINGS for start in range(len(chain) + 1)}


def arguments(capture):
    return [DEVICES / f"{capture}.data.zst", "--sysroot", (DEVICES / capture).parent / "bundle"]


def own_stacks(counts):
    own = collections.Counter()
    for stack, count in counts.items():
        own[tuple(short for name in stack if (short := name.split("::")[-1]) in OWN)] += count
    return own


def unpacked(capture):
    return subprocess.run(["zstd", "-dc", arguments(capture)[0]], capture_output=True, check=True).stdout


def library_with(code, offset, build_id, machine, bits, order):
    """An ELF file that has nothing but a build id, and `code` at `offset`."""
    word = "Q" if bits == 64 else "I"
    note = struct.pack(f"{order}III4s", 4, 20, 3, b"GNU") + bytes.fromhex(build_id)

    def segment(kind, start, size):
        if bits == 64:
            return struct.pack(f"{order}II6Q", kind, 5, start, start, start, size, size, 4)
        return struct.pack(f"{order}8I", kind, start, start, start, size, size, 5, 4)

    segments = segment(1, 0, offset + len(code)) + segment(4, 256, len(note))
    header = struct.pack(f"{order}4s3B9xHHI3{word}I6H", b"\x7fELF", bits // 32, 1 if order == "<" else 2, 1,
                         3, machine, 1, 0, 64, 0, 0, 64, len(segments) // 2, 2, 0, 0, 0)
    return ((header.ljust(64, b"\0") + segments).ljust(256, b"\0") + note).ljust(offset, b"\0") + code


class CopiedStacks(Case):
    def test_every_target_gives_the_known_chains_and_no_other(self):
        for capture, samples in DWARF.items():
            with self.subTest(capture):
                counts = stacks(*arguments(capture))
                own = own_stacks(counts)
                self.assertEqual(counts.total(), samples)
                self.assertEqual(set(own) - PIECES, set())
                self.assertEqual({chain for chain in DIRECT - set(own) if "leaf" in chain[-1]}, set())

    def test_plt_stubs_are_named_and_unwound(self):
        for target in "aarch64", "armv7", "i386", "ppc64le", "riscv64", "s390x":
            tops = {stack[-3:] for stack in stacks(*arguments(f"{target}/dwarf"))}
            self.assertIn(("main", "wl_plt_loop", "lib_tiny@plt"), tops, target)

    def test_a_32_bit_process_under_a_64_bit_kernel(self):
        for capture, kernel, wider in ("i386/dwarf", b"i686", b"x86_64"), ("armv7/dwarf", b"armv7l", b"aarch64"):
            before, _, after = unpacked(capture).rpartition(b"@\0\0\0" + kernel.ljust(8, b"\0"))
            changed = before + b"@\0\0\0" + wider.ljust(8, b"\0") + after
            options = arguments(capture)[1:]
            self.assertEqual(info("-", *options, input=changed)["captures"][0]["architecture"], wider.decode())
            self.assertEqual(own_stacks(stacks("-", *options, input=changed)), own_stacks(stacks(*arguments(capture))))

    def test_an_unknown_architecture_converts_what_needs_no_unwinding(self):
        changed = unpacked("aarch64/fp").replace(b"@\0\0\0aarch64", b"@\0\0\0sparc64")
        own = own_stacks(stacks("-", *arguments("aarch64/fp")[1:], input=changed))
        self.assertEqual(own.total(), 433)
        self.assertIn(("main", "wl_edge", "wl_edge_inline", "wl_leaf_edge"), own)

    def with_trampoline(self, capture):
        """A stand-in for the device's trampoline is enough, since the frame is in the copied stack."""
        holder, offset, code, *layout = TRAMPOLINES[capture.split("/")[0]]
        row = next(row for row in info(*arguments(capture))["binaries"] if row["path"].endswith(holder))
        stand_in = self.folder / "stand-in"
        stand_in.write_bytes(library_with(bytes.fromhex(code), offset, row["build_id"] or "11" * 20, *layout))
        return [*arguments(capture), "--debug-dir", self.folder, "--vdso", stand_in]

    def test_the_kernels_signal_frames(self):
        for target in TRAMPOLINES:
            own = own_stacks(stacks(*self.with_trampoline(f"{target}/dwarf")))
            self.assertIn(("main", "wl_wait_alarm", "wl_on_alarm", "wl_leaf_alarm"), own, target)

    def test_stops_are_counted_by_cause(self):
        report = info(*self.with_trampoline("aarch64/dwarf-short-stack"))
        causes = {row["cause"]: row for row in report["stacks"]}
        self.assertEqual(sum(row["samples"] for row in causes.values()), 236)
        self.assertGreater(causes["file_missing"]["samples"], 0)
        self.assertEqual(causes["copy_too_short"]["fix"], "record with --call-graph dwarf,8192")


class RecordedChains(Case):
    def test_a_frameless_leaf_has_its_caller_and_no_leaf_is_doubled(self):
        for target in "aarch64", "ppc64le":
            counts = stacks(*arguments(f"{target}/fp"))
            own = own_stacks({stack: count for stack, count in counts.items() if stack[-1] in OWN})
            self.assertIn(("main", "wl_frameless_caller", "wl_leaf_frameless"), own)
            self.assertEqual(set(own) - BEGINNINGS, set(), target)

    def test_riscv_gets_back_the_caller_or_shows_the_gap(self):
        counts = stacks(*arguments("riscv64/fp"))
        self.assertIn(("main", "wl_edge", "wl_edge_inline", "wl_leaf_edge"), own_stacks(counts))
        self.assertIn(("lib_entry", "[unknown]", "wl_leaf_callback"), {stack[-3:] for stack in counts})

    def test_maps_that_come_after_every_sample(self):
        counts = stacks(*arguments("aarch64/fp-overwrite-attached"))
        self.assertEqual(counts.total(), 121)
        self.assertIn("plugin_inline", names_in(counts))
