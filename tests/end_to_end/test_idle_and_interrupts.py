"""Sleep, handlers and time without samples. Each capture is laid out by hand."""
import json
import struct

from boards import BOARDS
from diffs import DiffCase
from harness import info, stacks, tconv
from test_firmware_frames import LR, PUSH, RA, SP, STACK, THUMB_STATE, X2, Assembled, framed

PERIOD = 1000  # In ticks of a microsecond.


def entry(tag, payload):
    return struct.pack("<I", len(payload) << 8 | tag) + payload + bytes(-len(payload) % 4)


def words(*values):
    return struct.pack(f"<{len(values)}I", *values)


def state(tag, pc, registers, stack=()):
    return entry(tag, words(sum(1 << each for each in registers), pc, *map(registers.get, sorted(registers)), *stack))


def ring(samples, times=None, period=PERIOD):
    """Each sample is a thread's name, and an address or its entries."""
    threads, cells = {}, b""
    for index, (thread, what) in enumerate(samples):
        cells += entry(1, words(threads.setdefault(thread, len(threads)))) + entry(2, thread.encode())
        cells += entry(3, words(times[index] if times else index * PERIOD))
        cells += entry(4, words(what)) if isinstance(what, int) else what
    header = struct.pack("<11I32x", 1, 0xfffffffe, 4, 10**6, period, 1 << 16, len(cells) // 4, 0, 0, 0, 0)
    return b"tconvrng" + header + cells.ljust(4 << 16, b"\0")


class Firmware(Assembled):
    def thumb(self, **functions):
        return self.link(BOARDS["m3"].compiler, ".syntax unified\n.thumb", **functions)

    def saved(self, name, content):
        (self.folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return self.folder / name

    def folded(self, *arguments):
        return tconv(*arguments, "--elf", self.elf, "--weight", "samples", "-o", "-").stdout.decode().splitlines()

    def gate(self, before, after, *options):
        return tconv("diff", self.saved("before", before), "--to", self.saved("after", after), "--elf", self.elf,
                     "--fail-above", 10, *options)


class Sleep(Firmware):
    def assert_sleeps(self, at):
        """The labels say which addresses are of a sleep."""
        labels = [name for name in at if name.startswith(("asleep", "awake"))]
        samples = "".join(f"{at[name]:#x} {1 << index}\n" for index, name in enumerate(labels))
        asleep = stacks("-", "--elf", self.elf, input=samples.encode())["reset", "[sleep]"]
        self.assertEqual([name for index, name in enumerate(labels) if asleep >> index & 1],
                         [name for name in labels if name.startswith("asleep")])

    def test_thumb(self):
        self.assert_sleeps(self.thumb(reset="""
            awake1: dsb; asleep1: wfi; asleep2: adds r0, 1; awake2: adds r0, 1
            wfe.w; asleep3: b 1f; 1: awake3: cpsid i
            wfi; isb; movs r0, 0; awake4: cpsie i; isb; asleep4: adds r0, 1; awake5: cpsie i; awake6: movs r0, 0
            wfi; msr basepri, r0; asleep5: movs r0, 0
            wfi; cpsid i; adds r0, 1; cpsie i; awake7: movs r0, 0
            .inst.w 0xf7ffbf30; awake8: b reset"""))

    def test_arm_and_aarch64(self):
        body = "awake1: mov {0}, 0; wfi; asleep1: isb; {1}; asleep2: mov {0}, 0; awake2: b 1f; 1: wfe; asleep3: b ."
        self.assert_sleeps(self.link("arm-none-eabi-gcc -mcpu=cortex-a7", ".syntax unified",
                                     reset=body.format("r0", "cpsie i")))
        self.assert_sleeps(self.link("clang --target=aarch64-none-elf -fuse-ld=lld -Wl,--image-base=0", "",
                                     reset=body.format("x0", "msr daifclr, 2")))

    def test_riscv(self):
        self.assert_sleeps(self.link(BOARDS["rv32"].compiler, "", reset="""
            awake1: csrci mstatus, 8; asleep1: wfi; asleep2: li a0, 8; awake2: csrs mstatus, a0
            asleep3: addi a0, a0, 1; awake3: addi a0, a0, 1
            wfi; csrci mstatus, 8; addi a0, a0, 1; csrsi mstatus, 8; awake4: j reset"""))

    def build(self):
        self.at = self.thumb(reset="b reset", control="adds r0, 1\nbx lr", rest="wfi\nwoken: bx lr",
                             prvIdleTask="b prvIdleTask")

    def test_sleeping_more_passes_the_gate_and_working_more_fails_it(self):
        self.build()
        work, woken = self.at["control"], self.at["woken"]

        def swo(address):
            return struct.pack("<BI", 0x17, address) if address else b"\x15\0"

        def gdb(address, name):
            return f"#0  {address:#010x} in {name} ()\n"

        kinds = {
            "ring": lambda busy, idle: ring([("main", work)] * busy + [("main", woken)] * idle),
            "idle thread": lambda busy, idle: ring([("main", work)] * busy + [("IDLE0", self.at["reset"])] * idle),
            "idle function": lambda busy, idle: f"{work:#x} {busy}\n{self.at['prvIdleTask']:#x} {idle}\n",
            "addresses": lambda busy, idle: f"{work:#x} {busy}\n{woken:#x} {idle}\n",
            "swo": lambda busy, idle: (swo(work) * (busy // 100) + swo(None) * (idle // 100)) * 100,
            "gdb": lambda busy, idle: gdb(work, "control") * busy + gdb(woken, "rest") * idle,
        }
        for name, capture in kinds.items():
            with self.subTest(name):
                slow, fast = capture(600, 400), capture(300, 700)
                passed = self.gate(slow, fast, "--json")
                self.assertEqual(passed.returncode, 0, passed.stderr)
                self.assertEqual([row["name"] for row in json.loads(passed.stdout)["functions"]], ["control"])
                self.assertRegex(passed.stderr, r"idle time .* 40(\.0)?% .* 70(\.0)?%")
                self.assertEqual(self.gate(fast, slow, "--gate-whole").returncode, 4)
                report = tconv("report", self.saved("slow", slow), "--elf", self.elf)
                self.assertRegex(report.stderr, r"idle: 40(\.0)?% ")

    def test_a_raw_profile_is_named_later(self):
        self.build()
        raw = self.folder / "raw.pb.gz"
        tconv(self.saved("ram", ring([("main", self.at["woken"])] * 3)), "--no-symbols", "-o", raw)
        self.assertEqual(self.folded(raw), ["main;rest;[sleep] 3"])
        named = self.folder / "named.pb.gz"
        tconv(raw, "--elf", self.elf, "-o", named)
        self.assertEqual(self.folded(named), ["main;rest;[sleep] 3"])

    def test_idle_threads_can_be_compared_alone(self):
        self.build()
        before, after = (ring([("main", self.at["control"])] * 50 + [("idle", self.at["reset"])] * count)
                         for count in (200, 400))
        self.assertEqual(self.gate(before, after).returncode, 0)
        self.assertEqual(self.gate(before, after, "--where", "idle=true").returncode, 4)


class Handlers(Firmware):
    def setUp(self):
        super().setUp()
        at = self.thumb(reset="bl filter\nin_reset: b reset", filter="adds r0, 1\nstopped: bx lr",
                        on_device=PUSH + "bl checksum\nin_handler: pop {r4, pc}", checksum="bx lr")
        thread = at["stopped"], {SP: STACK + 0x800, LR: at["in_reset"] | 1}
        handler = at["checksum"], {SP: STACK, LR: at["in_handler"] | 1}
        frame = [0] * 5 + [at["in_reset"] | 1, at["stopped"], THUMB_STATE]
        self.in_thread = "motor", state(5, *thread)
        self.over_thread = "motor", state(8, *thread) + state(5, *handler, [0, 0xfffffffd])
        self.on_one_stack = "motor", state(5, *handler, [0, 0xfffffff9, *frame])
        self.cut_short = "motor", state(8, *thread) + state(5, *handler)

    def test_a_handler_has_a_thread_of_its_own(self):
        dump = self.saved("ram", ring([self.in_thread, self.over_thread, self.on_one_stack, self.cut_short]))
        handlers = ["[interrupt];on_device;checksum 1", "on_device;on_device;checksum 2"]
        self.assertCountEqual(self.folded(dump), ["motor;reset;filter 1", *handlers])
        self.assertCountEqual(self.folded(dump, "--where", "interrupted=motor"), handlers)
        self.assertEqual(self.folded(dump, "--comm", "on_device"), handlers[1:])
        self.assertIn("motor;reset;filter;on_device;checksum 2", self.folded(dump, "--keep-interrupted"))

    def test_a_slower_handler_is_not_the_threads_fault(self):
        before, after = (ring([self.in_thread] * 300 + [self.over_thread] * count) for count in (200, 400))
        for options, names in [(["--by", "thread"], {"on_device"}), (["--children"], {"on_device", "checksum"})]:
            rows = json.loads(self.gate(before, after, "--json", *options).stdout)["functions"]
            self.assertEqual({row["name"] for row in rows if row["significant"]}, names)

    def test_riscv(self):
        at = self.link(BOARDS["rv32"].compiler, ".option norelax", reset="jal filter\nin_reset: j reset",
                       filter="nop\nstopped: ret", checksum="ret",
                       on_trap=framed("jal checksum\nin_handler:").replace("\nret", "\nmret"))
        sample = (state(8, at["stopped"], {RA: at["in_reset"], X2: STACK + 16})
                  + state(5, at["checksum"], {RA: at["in_handler"], X2: STACK}, [0] * 4))
        self.assertEqual(self.folded(self.saved("ram", ring([("motor", sample)]))), ["on_trap;on_trap;checksum 1"])

    def test_gdb(self):
        log = self.saved("bt", "#0  checksum () at a.c:1\n#1  0x00000200 in on_device () at a.c:2\n"
                               "#2  <signal handler called>\n#3  0x00000100 in main () at a.c:3\n\n")
        self.assertEqual(tconv(log, "-o", "-").stdout, b"on_device;on_device;checksum 1\n")
        self.assertEqual(stacks(log, "--keep-interrupted"), {("main", "on_device", "checksum"): 1})


class Gaps(Firmware):
    def notes(self, capture, *options):
        return [each["message"] for each in info("-", *options, input=capture)["diagnostics"]
                if each["code"] == "unsampled_time"]

    def test_time_without_samples_is_told(self):
        """Samples come for 20 ms in every 100."""
        times = [100 * PERIOD * burst + PERIOD * index for burst in range(6) for index in range(20)][:101]
        for period in PERIOD, 0:
            dump = ring([("main", 0x100)] * len(times), times, period)
            self.assertRegex(self.notes(dump)[0], r"no samples for 400 ms, which is 80(\.0)?% of its time, in 5 gaps")
            self.assertIn("for 160 ms", self.notes(dump, "--time", ",0.21")[0])

    def test_a_late_sample_is_no_gap(self):
        times = [PERIOD * index + (600 if index % 7 == 0 else 0) for index in range(100)]
        self.assertEqual(self.notes(ring([("main", 0x100)] * 100, times)), [])


class Linux(DiffCase):
    def run_of(self, idle, interrupt):
        def kernel(*names):
            return ";".join(name + "_[k]" for name in names)

        return (f"app;main;work 1000\n"
                f"app;main;work;{kernel('asm_common_interrupt', 'irq_exit_rcu', '__do_softirq')} {interrupt}\n"
                f"app;main;work;{kernel('asm_sysvec_reschedule_ipi', 'irqentry_exit', 'task_work_run')} 7\n"
                f"app;main;send;{kernel('do_softirq', 'net_rx_action')} 11\n"
                f"swapper;{kernel('do_idle', 'default_idle')} {idle}\n"
                f"swapper;{kernel('do_idle', 'default_idle', 'asm_common_interrupt', 'nvme_irq')} 13\n"
                f"swapper;{kernel('do_idle', 'do_softirq')} 17\n")

    def test_idle_time_is_no_cost_and_interrupts_are_no_threads(self):
        sides = self.write(self.run_of(5000, 300), self.run_of(9000, 600))
        self.assertEqual(self.costs(*sides, "--by", "thread"),
                         [("[interrupts]", 313, 613), ("app", 1018, 1018), ("swapper", 17, 17)])
        self.assertIn(("work", 1007, 1007), self.costs(*sides, "--children"))
