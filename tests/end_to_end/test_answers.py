"""`tconv report`, `tconv diff`, filters and lists of inputs."""
import json
import os
import re

from captures import USER, Capture
from harness import DEMO, DEMO_SAMPLES, SAMPLES, Case, run, stacks, tconv

STACKS = b"main;walk;walk;leaf_[i] 60\nmain;walk 10\nmain;read_[k] 25\nstart;rest;leaf_[i] 5\n"


def rows(*arguments, **options):
    return json.loads(tconv("report", "--json", *arguments, **options).stdout)["rows"]


class Report(Case):
    def test_recursion_counts_once_and_inlined_functions_have_rows(self):
        found = [(row["name"], row["self_samples"], row["total_samples"], row["kernel"], row["inlined"])
                 for row in rows("-", input=STACKS)]
        self.assertEqual(found, [("leaf", 65, 65, False, True), ("read", 25, 25, True, False),
                                 ("walk", 10, 70, False, False), ("main", 0, 95, False, False),
                                 ("rest", 0, 5, False, False), ("start", 0, 5, False, False)])
        self.assertEqual([row["name"] for row in rows("-", "--children", "--top", 2, input=STACKS)], ["main", "walk"])

    def test_trees(self):
        def tree(*options):
            return [(row["depth"], row["name"], row["total_samples"]) for row in rows("-", *options, input=STACKS)]
        self.assertEqual(tree("--callers", "LEA"),
                         [(0, "leaf", 65), (1, "walk", 60), (2, "walk", 60), (3, "main", 60),
                          (1, "rest", 5), (2, "start", 5)])
        self.assertEqual(tree("--callees", "walk"), [(0, "walk", 70), (1, "walk", 60), (2, "leaf", 60)])
        vague = tconv("report", "-", "--callers", "re", input=STACKS)
        self.assertEqual(vague.returncode, 2)
        self.assertIn("read, rest", vague.stderr)

    def test_totals_are_pprofs(self):
        tconv(*DEMO, "-o", self.folder / "a.pb.gz")
        top = run("go", "tool", "pprof", "-symbolize=none", "-sample_index=samples", "-top", "-nodefraction=0",
                  self.folder / "a.pb.gz")
        expected = {name: (int(own), int(total)) for own, total, name in
                    re.findall(r"^ +(\d+) +\S+% +\S+% +(\d+) +\S+% +(.*?)(?: \((?:partial-)?inline\))?$", top, re.M)}
        self.assertEqual({row["name"]: (row["self_samples"], row["total_samples"]) for row in rows(*DEMO)}, expected)

    def test_self_shares_are_perfs(self):
        table = run("perf", "report", "-f", "-i", DEMO[0], "--symfs", DEMO[2], "--no-inline", "--no-children",
                    "--no-demangle", "-g", "none", "--stdio", "--sort", "sym")
        expected = {name: share for share, name in re.findall(r"^ +([\d.]+)% +\[\.\] (\S+)", table, re.M)}
        found = {row["name"]: f"{100 * row['self_share']:.2f}"
                 for row in rows(*DEMO, "--no-inline", "--names", "raw") if row["self_samples"]}
        self.assertGreater(len(found), 2)
        self.assertEqual(found, expected)

    def test_every_grouping_adds_up(self):
        for key, pattern in [("line", r"^random.tcc:\d+ std::"), ("file", r"/waves.cpp$"), ("binary", "^waves$"),
                             ("thread", r"^waves \(\d+/\d+\)$")]:
            found = rows(*DEMO, "--by", key)
            self.assertEqual(sum(row["self_samples"] for row in found), DEMO_SAMPLES)
            self.assertTrue(any(re.search(pattern, row["name"]) for row in found), key)
        self.assertRegex(rows(DEMO[0], "--sysroot", self.folder)[0]["name"], r"^waves\+0x[0-9a-f]+$")

    def test_fits_the_terminal_and_never_drives_it(self):
        text = tconv("report", "-", input=f"a;\x1b[2J{'名' * 99} 1\n".encode(), env={**os.environ, "COLUMNS": "60"})
        lines = text.stdout.decode().splitlines()
        self.assertLessEqual(max(len(line) + line.count("名") for line in lines), 60)
        self.assertRegex(lines[3], r"\[\.\] \\x1b\[2J名+…$")


class Diff(Case):
    def setUp(self):
        super().setUp()
        self.sides = [self.folder / "before", "--to", self.folder / "after"]
        self.sides[0].write_text("app;main;slow 2501\napp;main;same 47500\napp;main;gone 3\n")
        self.sides[2].write_text("app;main;slow 3001\napp;main;same 47450\n")

    def test_names_the_change_and_fails_only_above_the_limit(self):
        result = tconv("diff", *self.sides)
        self.assertRegex(result.stdout.decode(), r"2501 +3001 +\+500 +\+20.0% +\+\d+ to \+\d+ +slow\n\n1 of 3 ")
        self.assertEqual([tconv("diff", *self.sides, "--fail-above", limit).returncode for limit in (15, 25)], [4, 0])
        functions = json.loads(tconv("diff", *self.sides, "--json").stdout)["functions"]
        self.assertEqual([(each["name"], each["change"], each["significant"]) for each in functions],
                         [("slow", 500, True), ("same", -50, False), ("gone", -3, False)])

    def test_says_what_it_could_have_seen(self):
        result = tconv("diff", self.sides[0], "--to", self.sides[0], "--fail-above", 0)
        self.assertEqual(result.returncode, 0)
        self.assertRegex(result.stdout.decode(), r"None of 3 .* a change of 1\.\d% in the most expensive, same")

    def test_warns_of_a_binary_that_only_one_side_names(self):
        named = self.folder / "named.pb"
        tconv(*DEMO, "-o", named)
        self.assertIn("waves: has names on one side only", tconv("diff", named, "--to", DEMO[0]).stderr)
        self.assertNotIn("one side only", tconv("diff", named, "--to", *DEMO).stderr)

    def test_names_a_run_that_it_leaves_out(self):
        result = tconv("diff", *self.sides, *DEMO, "--event", "events", "--strict")
        self.assertEqual(result.returncode, 3)
        self.assertIn("perf.data: is left out", result.stderr)

    def test_writes_two_columns_of_mean_runs(self):
        self.assertEqual(tconv("diff", self.sides[0], *self.sides, self.sides[2], "-o", "-").stdout,
                         b"app;main;gone 3 0\napp;main;same 47500 47450\napp;main;slow 2501 3001\n")
        self.assertEqual(tconv("diff", *self.sides, "-o", self.folder / "a.pb").returncode, 2)
        self.assertEqual(tconv("diff", self.sides[0], "--to", *DEMO).returncode, 1)


class ManyInputs(Case):
    def test_a_list_as_people_save_it_with_one_bad_input(self):
        listing = self.folder / "list"
        listing.write_bytes(f"\ufeff{DEMO[0]}\r\n\r\n# a remark\r\n{self.folder}/gone\r\n{DEMO[0]}".encode())
        self.assertEqual(stacks(f"@{listing}", *DEMO[1:]).total(), 2 * DEMO_SAMPLES)
        strict = tconv(f"@{listing}", *DEMO[1:], "--strict", "-o", "-")
        self.assertEqual((strict.returncode, strict.stdout), (3, b""))
        self.assertIn(f"skipped {self.folder}/gone: cannot open", strict.stderr)

    def test_times_split_every_kind_of_capture(self):
        for capture in DEMO[0], SAMPLES / "gecko/busy.chunks.zst", SAMPLES / "firmware/version1/ram.bin.xz":
            parts = [stacks(capture, "--time", span).total() for span in (",0.0200001", "0.0200002,")]
            self.assertEqual(sum(parts), stacks(capture).total(), capture)
            self.assertGreater(min(parts), 0, capture)
            self.assertEqual(stacks(capture, "--comm", "nobody").total(), 0)

    def test_no_sample_without_a_time_lies_in_a_window(self):
        capture = Capture("x86_64")
        capture.sample(USER, 0x1000)
        result = tconv("-", "--time", "0,1", "-o", "-", input=capture.bytes)
        self.assertEqual(result.stdout, b"")
        self.assertIn("has samples without times", result.stderr)

    def test_a_tracepoint_needs_no_subsystem_and_events_stand_side_by_side(self):
        text = (b"old 1/1 1.0: 7 cpu-clock: 10 f (/a)\nnew 1/1 2.0: 3 cpu-clock: 10 f (/a)\n"
                b"new 1/1 3.0: 1 sched:sched_switch: 20 g (/a)\n")
        self.assertEqual(stacks("-", "--event", "sched_switch", input=text), {("g",): 1})
        for options in ["--all-events"], ["--event", "cpu-clock,sched_switch"]:
            self.assertEqual([(row["name"], [column["self_period"] for column in row["columns"]])
                              for row in rows("-", *options, input=text)], [("f", [10, 0]), ("g", [0, 1])])
        self.assertEqual([row["name"] for row in rows("-", "--by", "thread", input=text)], ["old (1/1)", "new (1/1)"])

    def test_wrong_filters_are_wrong_usage(self):
        for option in ["--time", "3"], ["--time", "3,1"], ["--pid", "x"], ["--cpu", "3-1"], ["--by", "line"]:
            self.assertEqual(tconv(*DEMO, *option, "-o", "-").returncode, 2, option)
