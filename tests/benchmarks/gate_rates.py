"""How often `tconv diff --fail-above 10` fails an unchanged program, and one whose checksum() does 50% more.

Usage: gate_rates.py TCONV FOLDER [RUNS]. Recordings that are in FOLDER already are used again.
"""
import json
import random
import shutil
import subprocess
import sys
from pathlib import Path

WORKLOADS = Path(__file__).resolve().parent.parent / "workloads"
DRAWS, RUNS_A_SIDE = 200, 3


def run(*command, **options):
    return subprocess.run(list(map(str, command)), check=True, stdout=subprocess.DEVNULL, **options)


def native(folder, factor):
    run("gcc", "-O2", "-g", "-w", f"-DCHECKSUM_STEPS={int(11000 * factor)}", "-DROUNDS=5000", WORKLOADS / "driver.c",
        "-o", folder / "app")
    return [folder / "app"]


def node(folder, factor):
    """Each run is in a folder of its own, and its lines are shifted."""
    (folder / "app.js").write_text("\n" * random.randrange(9) + (WORKLOADS / "service.js").read_text())
    return ["node", "--perf-basic-prof", "--no-logfile-per-isolate", folder / "app.js", int(20000 * factor)]


def go(folder, factor):
    run("go", "build", "-o", folder / "app", WORKLOADS / "service.go")
    return [folder / "app", int(30000 * factor)]


def record(tconv, program, factor, profile):
    folder = profile.with_suffix("")
    folder.mkdir(parents=True, exist_ok=True)
    run("perf", "record", "-q", "-N", "-g", "-e", "cpu-clock", "-F", 4000, "-o", "perf.data", "--",
        *program(folder, factor), cwd=folder)
    run(tconv, folder / "perf.data", "-o", profile, stderr=subprocess.DEVNULL)
    shutil.rmtree(folder)


def failures(tconv, before, after):
    result = subprocess.run([tconv, "diff", *before, "--to", *after, "--fail-above", "10", "--json"],
                            capture_output=True)
    return json.loads(result.stdout)["failures"]


def main(tconv, folder, runs="30"):
    random.seed(1)
    for program in native, node, go:
        same, slower = ([Path(folder, f"{program.__name__}-{kind}-{number}.pprof").resolve()
                         for number in range(int(runs))] for kind in ("same", "slower"))
        for pair in zip(same, slower):
            for factor, profile in zip((1, 1.5), pair):
                if not profile.exists():
                    record(tconv, program, factor, profile)
        chance = random.Random(1)
        draws = [chance.sample(same, 2 * RUNS_A_SIDE) for _ in range(DRAWS)]
        alarms = sum(bool(failures(tconv, each[:RUNS_A_SIDE], each[RUNS_A_SIDE:])) for each in draws)
        # Runs that follow each other share what the machine was doing.
        blocks = range(len(same) - 2 * RUNS_A_SIDE + 1)
        in_a_row = sum(bool(failures(tconv, same[at:at + RUNS_A_SIDE], same[at + RUNS_A_SIDE:at + 2 * RUNS_A_SIDE]))
                       for at in blocks)
        found = sum(any("checksum" in name for name in failures(tconv, each[:RUNS_A_SIDE],
                                                                chance.sample(slower, RUNS_A_SIDE))) for each in draws)
        print(f"{program.__name__}: false alarms in {alarms} of {DRAWS} draws, and in {in_a_row} of {len(blocks)} with "
              f"runs in a row; the slowdown found in {found} of {DRAWS}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
