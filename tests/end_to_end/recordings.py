"""Writes perf.data streams as this machine's kernel would report them: with times, inodes and chains."""
import fcntl
import os
import platform
import re
import struct
import time

from captures import KERNEL, USER, Capture
from harness import run

PAGE = 4096
GET_GENERATION = 0x80087601
CONTEXTS = {USER: 2**64 - 512, KERNEL: 2**64 - 128}


def inode_of(path):
    """The device, number and generation of a file."""
    with open(path, "rb") as file:
        status = os.fstat(file.fileno())
        try:
            generation = struct.unpack("<Ixxxx", fcntl.ioctl(file, GET_GENERATION, bytes(8)))[0]
        except OSError:
            generation = 0
    return os.major(status.st_dev), os.minor(status.st_dev), status.st_ino, generation


def code_mapping(program):
    """The address, size and offset with which a loader maps the code of a program."""
    line = re.search(r"LOAD +(\w+) (\w+) \w+ (\w+) \w+ R E", run("readelf", "-lW", program))
    offset, address, size = (int(field, 16) for field in line.groups())
    lead = address % PAGE
    return address - lead, -(-(lead + size) // PAGE) * PAGE, offset - lead


def let_file_clock_tick():
    time.sleep(0.03)


class Recording(Capture):
    """Its clock is the wall clock. With `registers`, a mask, samples copy their stacks."""

    def __init__(self, architecture="x86_64", host=platform.node(), release=platform.release(), registers=0):
        fields = 0b100111 | (0b11 << 12 if registers else 0)  # IP, TID, TIME, CALLCHAIN; registers, stack
        self.bytes = bytearray(b"PERFILE2" + struct.pack("<Q", 16))
        self.record(64, 0, struct.pack("<IIQQQ8xQ32xQ8x", 1, 96, 0, 1, fields, 1 << 18, registers))
        for feature, text in (3, host), (4, release), (6, architecture):
            self.record(80, 0, struct.pack("<QI68s", feature, 68, text.encode()))
        self.record(80, 0, struct.pack("<QIIQQ", 29, 1, 0, 1, 1))

    def list_build_id(self, path, identity):
        """Pads it, as older recorders do."""
        self.record(67, USER, struct.pack("<i24s260s", -1, bytes.fromhex(identity), str(path).encode()))

    def load(self, program, path=None, inode=None, base=0):
        start, size, offset = code_mapping(program)
        self.record(10, USER, struct.pack("<iiQQQIIQQ8x256siiQ", 1, 1, base + start, size, offset,
                                          *(inode or inode_of(program)), str(path or program).encode(),
                                          1, 1, time.time_ns()))

    def chain(self, *addresses, mode=USER):
        self.record(9, mode, struct.pack(f"<QiiQQQ{len(addresses)}Q", addresses[0], 1, 1, time.time_ns(),
                                         len(addresses) + 1, CONTEXTS[mode], *addresses))

    def stack_copy(self, address, registers, stack):
        self.record(9, USER, struct.pack(f"<QiiQQQ{len(registers)}QQ", address, 1, 1, time.time_ns(), 0, 2,
                                         *registers, len(stack)) + stack + struct.pack("<Q", len(stack)))

    def save(self, path):
        path.write_bytes(self.bytes)
        return path
