"""Usage: sample_addresses.py ELF COUNT NAME [SEED]

Writes NAME.data, a capture with samples at random places in the file's code, and NAME.txt, those addresses.
"""
import random
import re
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "end_to_end"))
from captures import USER, Capture  # noqa: E402
from harness import build_id, run  # noqa: E402

elf, count, name = Path(sys.argv[1]).resolve(), int(sys.argv[2]), sys.argv[3]
address, offset, size = (int(number, 16) for number in
                         re.search(r" \.text +\w+ +(\w+) (\w+) (\w+)", run("readelf", "-SW", elf)).groups())
places = random.Random(1 if len(sys.argv) < 5 else sys.argv[4]).sample(range(size), count)
capture = Capture("x86_64")
capture.map(USER, 0x10000, size, offset, elf, build_id(elf))
for place in places:
    capture.sample(USER, 0x10000 + place)
Path(f"{name}.data").write_bytes(capture.bytes)
Path(f"{name}.txt").write_text("".join(f"{address + place:#x}\n" for place in sorted(places)))
