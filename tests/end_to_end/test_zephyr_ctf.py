"""Zephyr's CTF traces."""
import gzip
import json
import os
import random
import re
from unittest import mock

from ctf_traces import HIGH, IDLE, LOW, METADATA, MID, Trace, inversion
from harness import DEMO, Case, run, tconv
from test_sched import by_name, micros


class CtfCase(Case):
    def setUp(self):
        super().setUp()
        self.plain = inversion().save(self.folder / "plain")
        if "built without libbabeltrace2" in tconv("info", self.plain).stderr:
            self.skipTest("needs a build with libbabeltrace2")

    def sched(self, *inputs, says=None):
        inputs = [each.save(self.folder / "trace") if isinstance(each, Trace) else each for each in inputs]
        result = tconv("sched", *inputs, "--json")
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertRegex(result.stderr, says or "^$")
        data = json.loads(result.stdout, object_hook=lambda row: {key: row[key] for key in row.keys() - {"input"}})
        return {key: data[key] for key in ("load", "threads", "interrupts", "spans")}

    def refusal(self, path, **options):
        result = tconv("sched", path, **options)
        self.assertEqual(result.returncode, 1, result.stderr)
        return result.stderr


class Events(CtfCase):
    def test_threads_and_interrupts(self):
        data = self.sched(self.plain)
        self.assertEqual(micros(data["load"], "total", "threads", "interrupts", "idle"), [10_000, 6155, 40, 3805])
        threads = by_name(data["threads"])
        self.assertEqual({name: micros(row, "running", "ready") for name, row in threads.items()},
                         {"high": [150, 15], "mid": [4000, 10], "low": [2005, 4150]})
        self.assertEqual(threads["high"]["blocked_by"], {"lock": 4_520_000, "message": 4_305_000})
        self.assertEqual(threads["mid"]["blocked_by"], {"sleeping": 4_660_000})
        self.assertEqual([(row["name"], row["count"]) for row in data["interrupts"]], [("ISR", 2)])

    def test_an_inversion_is_named(self):
        self.assertRegex(tconv("sched", self.plain).stdout.decode(),
                         "(?s)after mid .* preempted it.*Priority inversion: high waited for low, which mid")

    def test_running_times_are_those_in_babeltrace2s_listing(self):
        chance = random.Random(1)
        trace, running = Trace().add("thread_switched_in", LOW), LOW
        for _ in range(300):
            following = chance.choice([each for each in (HIGH, MID, LOW) if each != running])
            trace.switch(running, following, chance.randrange(1, 3_000_000))
            running = following
        folder = trace.save(self.folder / "trace")
        wanted = dict.fromkeys(("high", "mid", "low"), 0)
        listing = run("babeltrace2", "--clock-cycles", trace.save_as_packet(self.folder / "packet", "timestamp_begin"))
        switches = re.findall(r'^\[(\d+)\].* thread_switched_in: .*name = "(\w+)"', listing, re.M)
        for (start, name), (end, _) in zip(switches, switches[1:]):
            wanted[name] += int(end) - int(start)
        self.assertEqual({row["name"]: row["running_ns"] for row in self.sched(folder)["threads"]}, wanted)

    def test_stamps_may_wrap_or_have_64_bits(self):
        for options in {"start": 4_290_000}, {"start": 10**10, "stamp_bytes": 8}:
            self.assertEqual(self.sched(inversion(**options)), self.sched(self.plain))

    def test_a_late_event_is_no_wrap(self):
        trace = Trace(1000).add("thread_switched_in", LOW).add("isr_enter", after=100).add("isr_exit", after=10)
        trace.add("named_event", "late", 0, 0, after=-15).switch(LOW, IDLE, 105)
        for metadata in METADATA, METADATA.replace("32_t timestamp;", "32_t\ttimestamp ;"):
            data = self.sched(trace.save(self.folder / "late", metadata=metadata))
            self.assertEqual(micros(data["load"], "total"), [200])

    def test_dropped_switches_are_a_gap(self):
        trace = Trace().add("thread_switched_in", LOW).add("named_event", "a", 0, 0, after=100).switch(MID, HIGH, 900)
        data = self.sched(trace.switch(HIGH, IDLE, 50), says="lacks a switch")
        self.assertEqual(micros(data["load"], "threads", "gaps"), [150, 900])

    def test_threads_without_names(self):
        first, second = (0x100, "unknown"), (0x200, "unknown")
        data = self.sched(Trace().add("thread_switched_in", first).switch(first, second, 30).add("idle", after=70))
        self.assertEqual([(row["name"], row["running_ns"]) for row in data["threads"]], [("thread 0x100", 30_000)])
        self.assertEqual(micros(data["load"], "idle"), [70])

    def test_instrumented_functions_are_spans(self):
        trace = Trace()
        for event, callee, after in ("entry", 0x801, 0), ("entry", 0x901, 10), ("exit", 0x901, 20), ("exit", 0x801, 5):
            trace.add(f"func_{event}_with_context", callee, LOW, after=after)
        data = self.sched(trace)
        self.assertEqual({row["name"]: row["longest_ns"] for row in data["spans"]},
                         {"function 0x801": 35_000, "function 0x901": 20_000})
        self.assertEqual(micros(by_name(data["threads"])["low"], "running"), [35])

    def test_named_events_reach_the_timeline(self):
        tconv(self.plain, "-o", self.folder / "out.json")
        self.assertIn("done: 7, 8", (self.folder / "out.json").read_text())


class Files(CtfCase):
    def test_any_of_its_files_stands_for_the_trace(self):
        wanted = self.sched(self.plain)
        (self.plain / "notes.txt").write_text("The first try.\n")
        for names in ["metadata"], ["channel0_0"], ["channel0_0", "metadata"], ["."]:
            self.assertEqual(self.sched(*(self.plain / name for name in names)), wanted, names)

    def test_the_events_may_have_any_name_and_be_packed(self):
        folder = inversion().save(self.folder / "other", "ram.bin")
        self.assertEqual(self.sched(folder), self.sched(self.plain))
        (folder / "ram.gz").write_bytes(gzip.compress((folder / "ram.bin").read_bytes()))
        self.assertEqual(self.sched(folder / "ram.gz"), self.sched(self.plain))
        self.assertIn("several files", self.refusal(folder))

    def test_other_ways_to_declare_the_header(self):
        header = "{ uint32_t timestamp; uint8_t id; };"
        named = METADATA.replace(header, "head;").replace("stream {", f"struct head {header}\nstream {{")
        alias = METADATA.replace(f"struct {header}", "head;").replace(
            "stream {", f"typealias struct {header[:-1]} := head;\nstream {{")
        noted = METADATA.replace("stream { event.", "// No event.header := timestamp_begin.\nstream { event . ")
        for folder in (inversion().save(self.folder / "named", metadata=named),
                       inversion().save(self.folder / "alias", metadata=alias),
                       inversion().save(self.folder / "noted", metadata=noted),
                       inversion().save_as_packet(self.folder / "packet", "timestamp_begin")):
            self.assertEqual(self.sched(folder), self.sched(self.plain))

    def test_a_packet_without_a_time_never_aborts(self):
        folder = inversion().save_as_packet(self.folder / "packet", "cpu_id")
        if re.search(r"Babeltrace 2\.1\.[01]\b", run("babeltrace2", "--version")):
            self.assertIn("without timestamp_begin", self.refusal(folder))
        else:
            self.assertEqual(self.sched(folder), self.sched(self.plain))

    def test_metadata_as_windows_saves_it(self):
        folder = inversion().save(self.folder / "other", metadata="\ufeff" + METADATA.replace("\n", "\r\n"))
        self.assertEqual(self.sched(folder), self.sched(self.plain))

    @mock.patch.dict(os.environ, LSAN_OPTIONS="detect_leaks=0")  # libbabeltrace2 leaks an event that is cut.
    def test_a_buffers_unused_end_or_a_cut_event_is_no_loss(self):
        for end in bytes(4096), inversion().events[3][:11]:
            trace = inversion()
            trace.events.append(end)
            self.assertEqual(self.sched(trace), self.sched(self.plain))

    def test_damage_is_reported_and_the_events_before_it_count(self):
        trace = inversion()
        trace.events.insert(9, b"\xff" * 5)
        self.assertEqual(micros(self.sched(trace, says="after 9 events")["load"], "total"), [1020])

    def test_a_bundle_holds_the_metadata(self):
        result = tconv("bundle", self.plain / "channel0_0", "--with-captures", "-o", self.folder / "bundle")
        self.assertEqual(result.returncode, 0, result.stderr)
        wanted = self.sched(self.plain)
        (self.plain / "metadata").unlink()
        self.assertEqual(self.sched(self.folder / "bundle"), wanted)

    def test_what_is_missing_is_named(self):
        (self.plain / "metadata").unlink()
        self.assertIn("without its `metadata`", self.refusal(self.plain / "channel0_0"))
        empty = inversion().save(self.folder / "empty")
        (empty / "channel0_0").unlink()
        self.assertIn("but no events", self.refusal(empty))

    def test_metadata_that_does_not_fit_is_refused(self):
        for metadata, says in ((METADATA.replace("trace {", "trace"), "metadata is damaged"),
                               (METADATA.replace("id = ", "id = 10"), "does not fit its CTF metadata"),
                               (METADATA.replace("; name = ", "; name = x"), "kernel events of Zephyr"),
                               (METADATA.replace("timestamp", "count"), "no time stamps")):
            self.assertIn(says, self.refusal(inversion().save(self.folder / "other", metadata=metadata)))

    def test_no_temporary_file_is_left(self):
        (self.folder / "tmp").mkdir()
        result = tconv("sched", self.plain, env={**os.environ, "TMPDIR": str(self.folder / "tmp")})
        self.assertEqual(result.returncode, 0)
        self.assertEqual(list((self.folder / "tmp").iterdir()), [])


class Library(CtfCase):
    def test_it_is_loaded_only_for_a_trace(self):
        loaded = ["libbabeltrace2" in tconv("info", *each, env={**os.environ, "LD_DEBUG": "files"}).stderr
                  for each in (DEMO, [self.plain])]
        self.assertEqual(loaded, [False, True])

    def test_without_it_the_error_names_its_package(self):
        (self.folder / "libbabeltrace2.so.0").write_bytes(b"")
        environment = {**os.environ, "LD_LIBRARY_PATH": str(self.folder)}
        self.assertIn("libbabeltrace2-0", self.refusal(self.plain, env=environment))
