"""Writes tiny ELF files with a function table of Go's, since a real program is too large to fuzz well."""
import struct
import sys
from pathlib import Path

TEXT, SIZE, COUNT = 0x10000, 64, 3
NAMES = b"main.f\0main.g\0"
# Each is a change in the value and a length, twice: frame sizes, files, lines and inlined calls.
VALUES = bytes([0, 2, 8, 32, 56, 0, 2, 32, 2, 32, 0, 20, 8, 4, 56, 0, 0, 16, 2, 48, 0])


def program(has_start_lines: bool) -> bytes:
    def function(index: int) -> bytes:
        fields = struct.pack("<9I", index * SIZE, 0, 0, 0, 1, 6, 11, 3, 0) + b"\1\0\0\0" * has_start_lines
        return fields + bytes([0, 0, 0, 4]) + struct.pack("<3I4i", 0, 0, 16, -1, -1, -1, 0)

    index = b"".join(struct.pack("<II", each * SIZE, 8 * (COUNT + 1) + each * len(function(0)))
                     for each in range(COUNT + 1))
    parts = [NAMES, struct.pack("<II", 0, 5), b"a.go\0b.go\0", VALUES, index + b"".join(map(function, range(COUNT)))]
    offsets = [72 + sum(map(len, parts[:each])) for each in range(len(parts))]
    table = struct.pack("<I2xBB8Q", 0xfffffff0 + has_start_lines, 1, 8, COUNT, 2, TEXT, *offsets) + b"".join(parts)
    tree = bytes(4 if has_start_lines else 12) + struct.pack("<3I", 7, 4, 1)

    module = [0] * 50
    start = 120 + 8 * len(module)
    module[:4] = start, start + 72, len(NAMES), len(NAMES)
    module[20:23] = TEXT, TEXT + COUNT * SIZE, TEXT
    module[40 if has_start_lines else 38] = start + len(table)
    size = start + len(table) + len(tree)
    header = b"\x7fELF\2\1\1".ljust(16, b"\0")
    header += struct.pack("<HHIQQQI6H", 2, 62, 1, TEXT, 64, 0, 0, 64, 56, 1, 64, 0, 0)
    segment = struct.pack("<II6Q", 1, 6, 0, 0, 0, size, size, 8)
    return header + segment + struct.pack("<50Q", *module) + table + tree


for is_new in False, True:
    Path(sys.argv[1], f"go-{is_new:d}").write_bytes(program(is_new))
