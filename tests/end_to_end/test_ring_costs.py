"""What a sample costs firmware, in instructions under QEMU. With --table, prints the figures of the docs."""
import collections
import subprocess
import sys
import tempfile
from pathlib import Path

from boards import BOARDS, FIRMWARE, qemu
from harness import PROGRAMS, Case, run

Cost = collections.namedtuple("Cost", "mean worst cells")
BUILDS = [(board, level) for board in ("m0", "m3", "rv32") for level in ("-Os", "-O2")]


def count(folder, board, *flags):
    elf, (compiler, _, flash, ram) = folder / "costs.elf", BOARDS[board]
    run(*compiler.split(), *flags, "-std=c99", "-ffreestanding", "-nostdlib", f"-I{FIRMWARE}",
        f"-Wl,--defsym=flash_start={flash},--defsym=ram_start={ram},--build-id",
        "-T", FIRMWARE / "threads/firmware.ld", PROGRAMS / "ring_costs.c", "-o", elf)
    printed = subprocess.run([*qemu(board, elf, shift=10), "-serial", "null", "-semihosting"], check=True,
                             stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=60).stderr
    rows = {name: [int(number, 16) for number in numbers]
            for name, *numbers in (line.split() for line in printed.splitlines() if "warning" not in line)}
    idle, hundred = (rows[name][1] / rows[name][0] for name in ("nothing", "hundred"))

    def instructions(ticks):
        return round(100 * (ticks - idle) / (hundred - idle))

    return {name: Cost(instructions(ticks / samples), instructions(worst), cells / samples)
            for name, (samples, ticks, worst, cells) in rows.items() if cells}


def costs(folder, board, level):
    return count(folder, board, level) | {"pc_handler": count(folder, board, level, "-DPC_HANDLER")["handler"]}


if __name__ == "__main__" and sys.argv[1:] == ["--table"]:
    with tempfile.TemporaryDirectory() as scratch:
        for build in BUILDS:
            print(*build, *(f"{name} {cost.mean} ({cost.worst})" for name, cost in costs(Path(scratch), *build).items()))
