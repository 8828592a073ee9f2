"""A test that cannot run is counted, and fails under CI."""
import os
import subprocess
import sys

from harness import HERE, Case, run


class Tally(Case):
    def status_of(self, body, **variables):
        (self.folder / "some.py").write_text(f"from harness import *\nclass Some(Case):\n def test(self): {body}\n")
        environment = {**os.environ, "CI": "", "PYTHONPATH": self.folder, **variables}
        return subprocess.run([sys.executable, "-B", HERE / "tally.py", self.folder / "noted", "some"],
                              env=environment, capture_output=True).returncode

    def tally(self):
        return run(sys.executable, "-B", HERE / "tally.py", self.folder / "noted")

    def test_a_missing_tool(self):
        self.assertEqual(self.status_of("run('no-such-tool')"), 0)
        self.assertIn("1 needs no-such-tool (some)", self.tally())
        self.assertEqual(self.status_of("run('no-such-tool')", CI="true"), 1)

    def test_a_test_that_does_not_apply_is_only_counted(self):
        self.assertEqual(self.status_of("self.skipTest(DOES_NOT_APPLY + 'here')", CI="true"), 0)
        self.assertIn("1 does not apply: here", self.tally())

    def test_failures_and_passes_stay_what_they_are(self):
        self.assertEqual((self.status_of("run('false')"), self.status_of("run('true')", CI="true")), (1, 0))
        self.assertEqual(self.status_of("run(self.folder / 'was-not-built')"), 1)
        self.assertEqual(self.tally(), "")
