"""Times tconv-fleet beside one tconv call, on copies of the sample captures from seven kinds of board.

Usage: fleet.py BUILD_FOLDER SCRATCH_FOLDER [CAPTURES [ROUNDS]]
"""
import os
import re
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

DEVICES = Path(__file__).resolve().parents[2] / "samples/devices"
BOARDS = sorted(DEVICES.glob("*/dwarf.data.zst"))
FILES = [word for board in BOARDS for word in ("--sysroot", board.parent / "bundle")]


def make_captures(folder, count):
    """Each is a file of its own, compressed as a device would send it."""
    contents = [board.read_bytes() for board in BOARDS]
    paths = [folder / f"version=1.{index * 4 // count}/{index // 100:04}/{index:06}.zst" for index in range(count)]
    for index, path in enumerate(paths):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents[index % len(contents)])
    return paths


def measure(command):
    """Seconds, and the peak megabytes of that process without its children."""
    start, peak = time.monotonic(), 0
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            status = Path(f"/proc/{process.pid}/status").read_text()
            peak = max([peak, *map(int, re.findall(r"VmHWM:\s+(\d+)", status))])
            time.sleep(0.01)
    assert process.returncode == 0, command
    return time.monotonic() - start, peak / 1e3


def main(build, scratch, count=10_000, rounds=3):
    build, folder = Path(build), Path(scratch) / "fleet"
    shutil.rmtree(folder, ignore_errors=True)
    paths = make_captures(folder, int(count))
    os.environ["XDG_CACHE_HOME"] = str(folder / "cache")
    for size in 1, len(paths) // 10, len(paths):
        (folder / "list").write_text("".join(f"{path}\n" for path in paths[::len(paths) // size]))
        outputs = set()
        for program, option in ("tconv", "--jobs"), ("tconv-fleet", "--workers"):
            for cores in "12":
                command = [build / program, f"@{folder}/list", *FILES, "--labels=path", option, cores,
                           "-o", folder / "all.pb"]
                seconds, peaks = zip(*(measure(command) for _ in range(int(rounds))))
                print(f"{size:6} captures, {program} {option} {cores}: {statistics.median(seconds):.2f} s "
                      f"({min(seconds):.2f} to {max(seconds):.2f}), {max(peaks):.0f} MB", flush=True)
                outputs.add((folder / "all.pb").read_bytes())
        assert len(outputs) == 1, "the outputs differ"
    shutil.rmtree(folder)


if __name__ == "__main__":
    main(*sys.argv[1:])
