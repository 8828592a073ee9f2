"""The flight recorder's dumps of a live program."""
import signal
import subprocess
import time

from harness import PROGRAMS, SAMPLES, Case, info, run, stacks, tconv

CHAIN = ("main", "outer", "inlined", "spin")


class FlightRecorder(Case):
    def setUp(self):
        super().setUp()
        self.recorder = [self.folder / "recorder", "-o", self.folder / "flight"]
        self.program = self.folder / "spinner"
        run("gcc", "-O2", "-Wall", "-Wextra", "-Werror", "-static",
            SAMPLES / "flight_recorder/flight_recorder.c", "-o", self.recorder[0])
        run("g++", "-O2", "-g", "-fno-omit-frame-pointer", PROGRAMS / "spinner.cpp", "-o", self.program)
        trial = subprocess.run([*self.recorder, "true"], capture_output=True, text=True)
        if "perf_event_open" in trial.stderr:
            self.skipTest(f"this user may not sample: {trial.stderr.strip()}")

    def test_fails_at_once_for_a_wrong_name(self):
        late = subprocess.run([self.recorder[0], "-o", self.folder / "absent/x", "echo", "ran"], capture_output=True)
        self.assertEqual((late.returncode, late.stdout), (1, b""))
        absent = subprocess.run([*self.recorder, self.folder / "absent"], capture_output=True, text=True)
        self.assertEqual(absent.returncode, 127)
        self.assertNotIn("dumped", absent.stderr)

    def rings(self):
        return sorted(self.folder.glob("flight.*.ring"))

    def assert_spins(self):
        counts = stacks(*self.rings())
        in_spin = [stack for stack in counts if stack[-1] == "spin"]
        self.assertEqual({stack[-4:] for stack in in_spin}, {CHAIN})
        self.assertGreater(sum(counts[stack] for stack in in_spin), counts.total() / 2)

    def test_a_commands_child_after_the_rings_have_wrapped(self):
        run(*self.recorder, "-m", 1, "sh", "-c", f"{self.program} 400; true")
        self.assert_spins()
        self.assertLess(info(*self.rings())["samples"], 400)
        self.assertIn(b"spinner;", tconv(*self.rings(), "-o", "-").stdout)

    def test_copied_stacks_of_a_running_process_on_a_signal(self):
        target = self.enterContext(subprocess.Popen([self.program, "60000"], stdout=subprocess.PIPE))
        self.addCleanup(target.kill)
        target.stdout.readline()
        (self.folder / "flight.attr").unlink()
        recorder = self.enterContext(subprocess.Popen(
            [*self.recorder, "-s", "2048", "-p", str(target.pid)], stderr=subprocess.PIPE,
            preexec_fn=lambda: signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])))
        self.addCleanup(recorder.kill)
        for _ in range(100):
            time.sleep(0.1)
            recorder.send_signal(signal.SIGUSR1)
            self.assertIn(b"dumped", recorder.stderr.readline())
            if info(*self.rings())["samples"] >= 20:
                break
        self.assert_spins()
        self.assertIsNone(recorder.poll())
