"""A large input of each kind, made in the current folder when it is first asked for. Each function gives arguments.

They come from the recordings of scripts/bench and from real tools where those can make one. Firmware's are drawn from
the samples of the stored dump, and the rest are built as in the end-to-end tests.
"""
import functools
import json
import lzma
import random
import re
import struct
import subprocess
import sys
import zlib
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "end_to_end"))
import ctf_traces  # noqa: E402
import scenes  # noqa: E402
import test_coresight as etm  # noqa: E402
import test_tarmac  # noqa: E402
from harness import ROOT, SAMPLES, TCONV, address_of  # noqa: E402

FIRMWARE = SAMPLES / "firmware/version1/firmware.elf"
FOR_FIRMWARE = f" --elf {FIRMWARE}"


def shell(line):
    return subprocess.run(line, shell=True, check=True, capture_output=True, text=True).stdout


def made(name, line):
    if not Path(name).exists():
        shell(line.replace("@OUT", name))
    return name


def written(make):
    """`make` yields the pieces of a file, which gets its name."""
    def name_of():
        path = Path(make.__name__)
        if not path.exists():
            path.write_bytes(b"".join(piece.encode() if isinstance(piece, str) else piece for piece in make()))
        return path.name
    return name_of


def converted(name, options=""):
    return made(name, f"{TCONV} fp.data {options} -o @OUT")


def script_text():
    return made("script.txt", "perf script --no-inline -i fp.data >@OUT")


def chains():
    """Of each sample that perf prints: (address, function), leaf first."""
    for sample in Path(script_text()).read_text().split("\n\n"):
        yield re.findall(r"^\t *(\w+) (.*?)(?:\+0x\w+)? \([/\[].*\)$", sample, re.M)


@written
def gdb_log():
    for chain in chains():
        yield '\nThread 1 (Thread 0x7f00 (LWP 100) "mix"):\n' + "".join(
            f"#{level:<2} 0x{address:0>16} in {name} (this=0x{level:x}) at mix.cpp:{len(name)}\n"
            for level, (address, name) in enumerate(chain))


@written
def gecko_json():
    names, rows, samples = {}, {}, []
    for time, chain in enumerate(chains()):
        row = None
        for _, name in reversed(chain):
            row = rows.setdefault((row, names.setdefault(name, len(names))), len(rows))
        samples.append([row, time / 4])

    def table(columns, data):
        return {"schema": {name: index for index, name in enumerate(columns)}, "data": data}
    yield json.dumps({"meta": {"version": 32, "startTime": 0, "interval": 0.25}, "threads": [{
        "name": "main", "pid": 1, "tid": 1, "stringTable": list(names), "samples": table(["stack", "time"], samples),
        "frameTable": table(["location"], [[index] for index in names.values()]),
        "stackTable": table(["prefix", "frame"], list(rows))}]})


def preloaded(name, library, settings, written_as="@OUT"):
    return made(name, f"LD_PRELOAD={library} {settings} ./mix 2 && cp {written_as} copy && mv copy @OUT")


def gmon():
    program = made("mix-pg", f"g++ -O2 -g -pg -pthread {ROOT}/tests/workloads/mix.cpp -o @OUT")
    return made("gmon.out", f"./{program} 2") + f" --elf {program}"


def core():
    return made("core", "gdb-multiarch -batch -ex 'break clock' -ex 'run 1 64' -ex 'gcore @OUT' ./mix")


def fleet():
    made("small.data", "perf record -q -N -e cpu-clock -g -o @OUT ./mix-fp 0.2")
    return "@" + made("fleet.txt", "for n in $(seq 1000); do mkdir -p fleet/host=$n; ln -f small.data fleet/host=$n; "
                                   "echo fleet/host=$n/small.data; done >@OUT")


@functools.cache
def stored_ring():
    """Its header, and its entries with registers and a stack."""
    ram = lzma.decompress((FIRMWARE.parent / "ram.bin.xz").read_bytes())
    ring = ram[ram.index(b"tconvrng"):]
    capacity, head, tail = struct.unpack_from("<3I", ring, 28)
    cells, entries = (ring[84:84 + 4 * capacity] * 2)[4 * (tail % capacity):][:4 * (head - tail)], []
    while cells:
        size = 4 + (int.from_bytes(cells[1:4], "little") + 3) // 4 * 4
        entries += [cells[:size]] * (cells[0] == 5)
        cells = cells[size:]
    return ring[:84], entries


def ring_records(count):
    header, entries = stored_ring()
    ticks = struct.unpack_from("<I", header, 24)[0]
    for index, entry in enumerate(random.Random(1).choices(entries, k=count)):
        yield struct.pack("<4I", 0x401, 1, 0x403, index * ticks % 2**32) + entry


def addresses(count):
    return random.Random(1).choices([struct.unpack_from("<I", each, 8)[0] & ~1 for each in stored_ring()[1]], k=count)


@written
def ring_dump():
    header, cells = stored_ring()[0], b"".join(ring_records(200_000))
    capacity = 1 << (len(cells) // 4).bit_length()
    yield header[:28] + struct.pack("<5I", capacity, len(cells) // 4, 0, 0, 0) + header[48:]
    yield cells.ljust(4 * capacity, b"\0")


@written
def uart_stream():
    """With one record in each frame."""
    settings = stored_ring()[0][16:32] + stored_ring()[0][48:84]

    def frame(kind, first, link, number, body):
        start = b"\xf5tc" + kind + struct.pack("<BBHII", len(body) // 4, first, link, zlib.crc32(settings), number)
        return start + body + struct.pack("<I", zlib.crc32(start + body))
    yield frame(b"S", 255, 0, 0, settings + bytes(4))
    link = position = 0
    for record in ring_records(500_000):
        whole = frame(b"C", 0, link, position, record)
        link, position = int.from_bytes(whole[-4:-2], "little"), position + len(record) // 4
        yield whole


@written
def swo():
    """Samples with time stamps, and an exception after every 50."""
    for index, address in enumerate(addresses(3_000_000)):
        yield struct.pack("<BI", 0x17, address) + b"\xc0\x80\x20"
        yield bytes.fromhex("0e0f10c020 0e0f20c040 0e0030c010") * (index % 50 == 0)


def swo_pieces(size):
    data = Path(swo()).read_bytes()
    return (data[at:at + size] for at in range(0, len(data) - size, size))


@written
def swo_in_tpiu():
    return (etm.in_frames(piece, 1) for piece in swo_pieces(14))


@written
def orbflow():
    yield "%%ORBFLOW1.0.0%%"
    for piece in swo_pieces(200):
        frame = b"\1" + piece + bytes([-1 - sum(piece) & 255])
        yield b"".join(bytes([len(part) + 1]) + part for part in frame.split(b"\0")) + b"\0"


@written
def swo_csv():
    yield "Time [s],Value,Parity Error,Framing Error\n"
    for index, byte in enumerate(Path(swo()).read_bytes()[:4_000_000]):
        yield f"{index / 2e5:.6f},0x{byte:02X},,\n"


@written
def address_list():
    return (f"0x{address:08x}\n" for address in addresses(3_000_000))


@written
def zephyr_log():
    yield "Perf buf length 2000000\n"
    yield from (f"{1:016x}\n{address:016x}\n" for address in addresses(1_000_000))


@written
def panic_log():
    for address in addresses(20_000):
        yield ("Guru Meditation Error: Core  0 panic'ed (LoadProhibited). Exception was unhandled.\n"
               f"Backtrace: 0x{0x400d0000 + address:08x}:0x3ffb0000 0x400d1000:0x3ffb0020\n\nRebooting...\n")


def systemview():
    if not Path("scene.SVDat").exists():
        scenes.periodic(random.Random(1).choices(range(100, 900), k=300_000)).save(Path("scene.SVDat"))
    return "scene.SVDat"


def ctf():
    if not Path("ctf").exists():
        trace, high, idle = ctf_traces.Trace(), ctf_traces.HIGH, ctf_traces.IDLE
        for _ in range(100_000):
            trace.interrupt(high, 500).switch(idle, high).add("thread_pending", high, after=400).switch(high, idle)
        trace.save(Path("ctf"))
    return "ctf"


@written
def tarmac_lines():
    program = test_tarmac.Program(Path.cwd(), "traced_thumb.S", "thumbv7m-none-eabi")
    return (line + "\n" for line in program.lines(" ".join([test_tarmac.PLAIN] * 100_000)))


def tarmac():
    return tarmac_lines() + " --elf traced_thumb.S.elf"


def coresight():
    if not Path("etm").exists():
        Path("etm.s").write_text(etm.PROGRAM)
        shell("arm-none-eabi-gcc -mcpu=cortex-m7 -nostdlib -Wl,-e,main,-Ttext=0x8000100 etm.s -o etm.elf; mkdir etm")
        main, back = (etm.address(address_of("etm.elf", name) & ~1) for name in ("main", "back"))
        call = 2 * etm.TAKEN + back
        loop = call + etm.TAKEN + call + etm.NOT_TAKEN + etm.TAKEN
        Path("etm/etb.bin").write_bytes(etm.SYNC + etm.TRACE_ON + etm.CONTEXT + main + 500_000 * loop)
        Path("etm/snapshot.ini").write_text(etm.SNAPSHOT.format(file="etb.bin", more="format=source_data"))
    return "etm --elf etm.elf"


def under_qemu(name, options, size):
    return made(name, f"head -c {size} mix >plain && qemu-x86_64 {options} /usr/bin/gzip -c plain >/dev/null")


def qemu_log():
    return under_qemu("qemu.log", "-d in_asm,exec,nochain -D @OUT", 30_000) + " --elf /usr/bin/gzip"


def qemu_stream():
    return under_qemu("qemu.trace", f"-plugin $({TCONV} --qemu-plugin),out=@OUT", 2_000_000)


def perf_sched():
    return made("pipe.data", "perf sched record -N -m 64M -o @OUT perf bench sched pipe -l 100000")
