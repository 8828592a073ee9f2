"""Captures that need no change to the firmware, against what the real tools say of them."""
import collections
import json
import lzma
import random
import re
import struct

from harness import SAMPLES, Case, address_of, info, run, stacks, tconv

ELF = SAMPLES / "firmware/version1/firmware.elf"
RAM = lzma.decompress((SAMPLES / "firmware/version1/ram.bin.xz").read_bytes())

PROGRAM = """
#include <signal.h>
#include <time.h>
volatile long sink;
static inline __attribute__((always_inline)) void step(void) { sink++; raise(SIGUSR1); sink++; }
__attribute__((noinline)) void stop(void) { sink++; }
__attribute__((noinline)) void on_signal(int number) { stop(); sink++; }
__attribute__((noinline)) void work(int depth) { if (depth) work(depth - 1); else step(); sink++; }
__attribute__((noinline)) void spin(void) { for (int i = 0; i < 1000000; ++i) sink++; }
int main(int count, char **words) {
  signal(SIGUSR1, on_signal);
  if (count > 1) work(2);
  else while (clock() < CLOCKS_PER_SEC / 3) spin();
  return 0;
}
"""


def sampled_addresses():
    """Instructions of the stored firmware, and how many of them addr2line gives each chain."""
    code = re.findall(r"^ *([0-9a-f]+):\t(?!\.)", run("arm-none-eabi-objdump", "-d", "--no-show-raw-insn", ELF), re.M)
    starts = [address_of(ELF, name) & ~1 for name in ("control_step", "checksum")]
    near = [at for at in (int(each, 16) for each in code) if any(0 <= at - start < 24 for start in starts)]
    addresses = random.Random(1).choices(near, k=300)
    answers = re.split(r"^0x\w+\n", run("arm-none-eabi-addr2line", "-afie", ELF, *map(hex, addresses)), flags=re.M)
    return addresses, collections.Counter(tuple(each.splitlines()[::2][::-1]) for each in answers[1:])


class Files(Case):
    def saved(self, content):
        path = self.folder / "capture"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path


class Addresses(Files):
    @classmethod
    def setUpClass(cls):
        cls.addresses, cls.chains = sampled_addresses()

    def test_each_form_gives_the_inline_frames_of_addr2line(self):
        self.assertTrue(any(len(chain) > 1 for chain in self.chains))
        plain = "".join(f"{each:#010x}\n" for each in self.addresses)
        low, high = min(self.addresses), max(self.addresses) + 2
        buckets = [self.addresses.count(each) for each in range(low, high, 2)]
        forms = {
            "list": plain,
            "bare list": plain.replace("0x", ""),
            "uniq -c": run("uniq", "-c", input=run("sort", input=plain)),
            "counts": "".join(f"{at:#x} {count}\n" for at, count in collections.Counter(self.addresses).items()),
            "gmon.out": struct.pack(f"<4sI12xB4I15sc{len(buckets)}H", b"gmon", 1, 0, low, high, len(buckets), 100,
                                    b"seconds", b"s", *buckets),
            "SWO": b"".join(struct.pack("<BI", 0x17, each) + b"\x01!" for each in self.addresses),
        }
        forms["SWO as CSV"] = "".join(f"{at / 1e6:.6f},0x{byte:02X},,\n" for at, byte in enumerate(forms["SWO"]))
        for name, content in forms.items():
            with self.subTest(name):
                self.assertEqual(stacks(self.saved(content), "--elf", ELF, "--strict"), self.chains)

    def test_gdbs_names_of_cpp_follow_the_style_of_names(self):
        log = self.saved("#0  0x10 in A<int>::operator() (this=0x4) at a.cpp:1\n"
                         "#1  0x20 in (anonymous namespace)::B<char>::run(void (*)(int)) const ()\n")
        self.assertEqual(stacks(log), {("(anonymous namespace)::B::run", "A::operator()"): 1})

    def test_without_the_firmware_it_is_asked_for(self):
        self.assertIn("--elf", tconv(self.saved("0x8000123 17\n"), "-o", "-").stderr)

    def test_a_trace_has_sleep_exceptions_and_overflows(self):
        sample, ticks = struct.pack("<BI", 0x17, address_of(ELF, "checksum") & ~1), b"\xc0\xe8\x07"  # 1,000.
        turn = ticks.join([b"\x0e\x0f\x10", sample, b"\x0e\x0f\x20", b"\x0e\x00\x30", b"\x15\x00", b""])
        trace = self.saved(turn * 10 + b"\x70")
        folded = tconv(trace, "--elf", ELF, "-o", "-")
        self.assertEqual(folded.stdout.decode().splitlines(), ["SysTick;checksum 10", "Thread_mode;[sleep] 10"])
        self.assertIn("overflowed 1 time", folded.stderr)
        timed = [trace, "--elf", ELF, "--trace-clock", "2e6"]
        self.assertEqual(sum(stacks(*timed, "--time", ",0.0049").values()), 4)

    def test_what_has_no_clock_gets_no_times(self):
        address = address_of(ELF, "checksum") & ~1
        for content in ((struct.pack("<BI", 0x17, address) + b"\xc0\xe8\x07") * 40,
                        "Perf buf length 80\n" + f"{1:016x}\n{address:016x}\n" * 40,
                        "app  1234\n\t            1000 work (/app)\n\t            1100 main (/app)\n\n" * 40):
            options = [self.saved(content), "--elf", ELF]
            self.assertIn("without times", tconv(*options, "--time", "0,1", "-o", "-").stderr)
            thread, = json.loads(tconv(*options, "--format", "firefox", "-o", "-").stdout)["threads"]
            self.assertEqual(thread["samples"]["weight"], [40])

    def test_pprofs_legacy_text_is_refused_by_name(self):
        for text in ("--- threadz 1 ---\n\n--- Thread 7f79 (name: main/14) stack: ---\n  PC: 0x401000\n",
                     "goroutine profile: total 1\n1 @ 0x401000 0x402000\n"):
            self.assertIn("pprof -proto", tconv(self.saved(text), "-o", "-").stderr)


class Dumps(Files):
    def test_each_tools_text_gives_the_stacks_of_the_bytes(self):
        ram = self.folder / "ram.bin"
        ram.write_bytes(RAM)
        expected, warnings = stacks(ram, "--elf", ELF), len(info(ram, "--elf", ELF)["warnings"])
        objcopy = ["arm-none-eabi-objcopy", "-I", "binary", "--change-addresses", "0x20000000", ram]
        texts = [run(*tool, ram) for tool in (["xxd"], ["xxd", "-e", "-a"], ["hexdump", "-C"], ["od", "-Ax", "-tx4"])]
        for form in "ihex", "srec":
            run(*objcopy, self.folder / form, "-O", form)
            texts.append((self.folder / form).read_text())
        texts.append(run("gdb-multiarch", "-batch", "-nx", self.folder / "ihex",
                         "-ex", f"x/{len(RAM) // 4}wx 0x20000000"))
        for text in texts:
            with self.subTest(text[:40]):
                log = self.saved(f"$ dump\n{text}$ exit\n".replace("\n", "\r\n"))
                self.assertEqual(stacks(log, "--elf", ELF), expected)
                self.assertEqual(len(info(log, "--elf", ELF)["warnings"]), warnings)

    def test_memory_without_a_ring_is_refused(self):
        for content in RAM.replace(b"tconvrng", b"whatever"), run("xxd", ELF):
            result = tconv(self.saved(content), "--elf", ELF, "-o", "-")
            self.assertIn("holds no ring", result.stderr)


class OnThisMachine(Files):
    def build(self, name, *flags):
        (self.folder / "program.c").write_text(PROGRAM)
        run("gcc", "-O1", "-g", *flags, "program.c", "-o", name, cwd=self.folder)
        return self.folder / name

    def test_a_histogram_of_pg_has_the_samples_of_gprof(self):
        program = self.build("program", "-pg")
        run(program, cwd=self.folder)
        flat_profile = run("gprof", "-bp", program, cwd=self.folder)
        seconds = re.search(r"([\d.]+) +\d+ +[\d.]+ +[\d.]+ +spin$", flat_profile, re.M)
        counts = stacks(self.folder / "gmon.out", "--elf", program, "--strict")
        self.assertAlmostEqual(counts["spin", ], float(seconds[1]) * 100, delta=1)

    def test_backtraces_have_each_frame_once_with_or_without_the_program(self):
        program = self.build("program", "-no-pie", "-Wl,--build-id=none")
        commands = ["handle SIGUSR1 nostop", "break stop", "run 1", "bt", "up", "thread apply all bt", "set width 40",
                    "bt full", "set print frame-info location-and-address", "bt"]
        log = run("gdb-multiarch", "-batch", "-nx", *(f"-ex={each}" for each in commands), program)
        if "#0" not in log:
            self.skipTest("gdb may not trace here")
        other = self.build("other", "-no-pie", "-falign-functions=64", "-fno-toplevel-reorder")
        for options in [], ["--elf", program], ["--elf", other]:
            with self.subTest(options):
                (stack, count), = stacks(self.saved(log), *options).items()
                self.assertEqual(count, 4)
                self.assertEqual(stack[:5] + stack[-2:], ("main", "work", "work", "work", "step", "on_signal", "stop"))
        self.assertEqual(info(self.saved(log), "--elf", program)["warnings"], [])
        self.assertIn("does not seem to be", tconv(self.saved(log), "--elf", other, "-o", "-").stderr)
