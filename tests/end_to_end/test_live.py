"""Real recordings, where this machine lets perf make them."""
import json
import os
import shutil
import subprocess
import unittest
from pathlib import Path

from harness import PROGRAMS, ROOT, Case, info, run, stacks, tconv

NEW_PYTHON = ROOT / "build/tools/newer/bin/python3"


def can_record():
    return shutil.which("perf") and subprocess.run(
        ["perf", "record", "-N", "-e", "cpu-clock", "-o", "-", "true"], capture_output=True).returncode == 0


def share_in(counts, text):
    return sum(count for stack, count in counts.items() if stack and text in stack[-1]) / counts.total()


@unittest.skipUnless(can_record(), "perf cannot record here")
class Live(Case):
    def record(self, *arguments, events=("-e", "cpu-clock")):
        run("perf", "record", "-q", "-N", "-g", *events, "-o", "perf.data", *arguments, cwd=self.folder)
        return self.folder / "perf.data"

    def assert_bundles(self, capture, file):
        """The bundle gives the same names once the compiler's own file is gone."""
        before = stacks(capture)
        self.assertEqual(tconv("bundle", capture, "-o", self.folder / "bundle").returncode, 0)
        file.unlink()
        self.assertEqual(share_in(stacks(capture), "sumOfRoots"), 0)
        self.assertEqual(stacks(capture, "--sysroot", self.folder / "bundle"), before)

    @unittest.skipUnless(shutil.which("node"), "needs Node")
    def test_nodes_perf_map(self):
        capture = self.record("node", "--perf-basic-prof", PROGRAMS / "loops.js")
        self.assertGreater(share_in(stacks(capture), "sumOfRoots"), 0.3)
        self.assert_bundles(capture, next(Path(each["path"]) for each in info(capture)["binaries"]
                                          if each["path"].endswith(".map")))

    @unittest.skipUnless(shutil.which("node"), "needs Node")
    def test_nodes_jitdump_with_and_without_perf_inject(self):
        capture = self.record("-k", "mono", "node", "--perf-prof", PROGRAMS / "loops.js")
        share = share_in(stacks(capture), "sumOfRoots")
        self.assertGreater(share, 0.3)
        run("perf", "--buildid-dir", self.folder / "cache", "inject", "--jit", "-i", capture, "-o", "injected.data",
            cwd=self.folder)
        self.assertEqual(share_in(stacks(self.folder / "injected.data"), "sumOfRoots"), share)
        self.assert_bundles(capture, next(self.folder.glob("jit-*.dump")))

    @unittest.skipUnless(NEW_PYTHON.exists() or "CI" in os.environ, "needs Python 3.13, which scripts/test installs")
    def test_pythons_functions_lie_between_the_interpreters(self):
        script = PROGRAMS / "nested.py"
        for option in "perf", "perf_jit":
            with self.subTest(option):
                capture = self.record("--call-graph", "dwarf,16384", "-k", "mono", "-F", 500, NEW_PYTHON, "-X", option,
                                      script)
                counts = stacks(capture)
                rows = json.loads(tconv("report", "--json", capture).stdout)["rows"]
                for each in info(capture)["binaries"]:
                    if each["kind"] == "anonymous" and each["file"]:
                        Path(each["file"]).unlink()
                self.assertEqual([row["file"] for row in rows if row["name"].startswith("py::outer")], [str(script)])
                inside = {stack: count for stack, count in counts.items() if f"py::inner:{script}" in stack}
                self.assertGreater(sum(inside.values()), counts.total() / 2)
                for stack in inside:
                    self.assertEqual(stack[0], "_start")
                    self.assertEqual([name.split(":")[2] for name in stack if name.startswith("py::")][:3],
                                     ["<module>", "outer", "inner"])

    def test_perf_script_text_holds_the_same_samples(self):
        capture = self.record("--", "/usr/bin/python3", "-c", "sum(range(5_000_000))")
        samples = stacks(capture).total()
        for fields in ("+pid", "+insn", "comm,tid,ip,sym,dso", "tid,ip,sym,dso", "comm,time,ip,sym", "comm,ip,sym,dso",
                       "comm,tid,ip,sym", "comm,event,ip,sym", "tid,ip"):
            for chains in [], ["-G"]:
                text = run("perf", "script", "--no-inline", *chains, "-i", capture, "-F", fields).encode()
                self.assertEqual(stacks("-", "--strict", input=text).total(), samples, (fields, chains))

    def test_a_directory_has_the_samples_that_perf_finds(self):
        capture = self.record("--threads", "-z", "--", "/usr/bin/python3", "-c", "sum(range(5_000_000))")
        self.assertEqual(stacks(capture).total(), len(run("perf", "script", "-G", "-i", capture).splitlines()))

    def test_sleep_is_off_cpu_time(self):
        capture = self.record("--switch-events", "sleep", "0.2",
                              events=("-e", "cpu-clock", "-e", "context-switches/period=1/"))
        slept = next(each for each in info(capture, "--off-cpu")["events"] if each["name"] == "off-cpu")
        self.assertGreater(slept["period"], 0.19e9)
        profile = json.loads(tconv(capture, "--off-cpu", "--format", "firefox", "-o", "-").stdout)
        markers = profile["threads"][0]["markers"]
        self.assertGreater(max(end - start for start, end in zip(markers["startTime"], markers["endTime"])), 190)
