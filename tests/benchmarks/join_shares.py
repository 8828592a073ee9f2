"""Measures --join-stacks against the truth: a recording with long copies, of which it is shown only the start.

Usage: join_shares.py TCONV BYTES[,BYTES]... COMMAND...
"""
import collections
import json
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

SAMPLE = 9


def shortened(capture, limit):
    """Says of each copy that only so much of it is valid. That size is a sample's last word but one."""
    data = bytearray(capture)
    start, size = struct.unpack_from("<2Q", data, 40)
    at = start
    while at < start + size:
        kind, length = struct.unpack_from("<I2xH", data, at)
        at += length
        if kind == SAMPLE and length > limit:
            data[at - 16:at - 8] = min(int.from_bytes(data[at - 16:at - 8], "little"), limit).to_bytes(8, "little")
    return data


def stacks(tconv, path, *options):
    """Of each sample in turn, leaf first: every frame's function and line."""
    profile = json.loads(subprocess.check_output([tconv, path, *options, "-q", "--format", "firefox", "-o", "-"]))
    shared = profile["shared"]
    frames = [(shared["stringArray"][shared["funcTable"]["name"][function]], line)
              for function, line in zip(shared["frameTable"]["func"], shared["frameTable"]["line"])]

    def spell(stack):
        while stack is not None:
            yield frames[shared["stackTable"]["frame"][stack]]
            stack = shared["stackTable"]["prefix"][stack]

    return [list(spell(stack)) for thread in sorted(profile["threads"], key=lambda each: str(each["tid"]))
            for stack in thread["samples"]["stack"]]


def shares(found, truth):
    def verdict(got, true):
        return "wrong" if any(a != b for a, b in zip(got, true)) else "whole" if len(got) >= len(true) else "cut"

    counts = collections.Counter(verdict(*pair) for pair in zip(found, truth, strict=True))
    return f"{counts['whole'] / len(truth):.1%} whole, {counts['wrong'] / len(truth):.2%} wrong"


def main(tconv, limits, *command):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "perf.data")
        subprocess.run(["perf", "record", "-q", "-N", "-m", "16M", "-e", "cpu-clock:u", "-F", "1000", "--call-graph",
                        "dwarf,60000", "-o", path, "--", *command], check=True, stdout=subprocess.DEVNULL)
        capture, truth = path.read_bytes(), stacks(tconv, path)
        for limit in map(int, limits.split(",")):
            path.write_bytes(shortened(capture, limit))
            print(f"{Path(command[0]).name}, {len(truth)} samples, {limit} bytes: {shares(stacks(tconv, path), truth)};"
                  f" joined: {shares(stacks(tconv, path, '--join-stacks'), truth)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
