"""Writes small perf.data streams, for code that cannot be run here."""
import os
import struct

KERNEL, USER = 1, 2


class Capture:
    def __init__(self, architecture, host="board", release="9.9", copies_stacks=False, registers=0b110000000):
        """The registers are x86's sp and ip, which sample() writes."""
        fields = 0b11000000100011 if copies_stacks else 0b100011  # IP, TID, CALLCHAIN; registers, stack
        attr = struct.pack("<IIQQQ48xQ", 1, 96, 0, 1, fields, registers).ljust(96, b"\0")
        self.bytes = bytearray(b"PERFILE2" + struct.pack("<Q", 16))
        self.record(64, 0, attr)
        for feature, text in (3, host), (4, release), (6, architecture):
            self.record(80, 0, struct.pack("<QI68s", feature, 68, text.encode()))

    def record(self, kind, misc, body):
        self.bytes += struct.pack("<IHH", kind, misc, 8 + len(body)) + body

    def map(self, mode, start, size, offset, path, build_id="", like=None):
        """`like` is the file whose device and inode are recorded, in place of a build id."""
        identity = struct.pack("<B3x20s", len(build_id) // 2, bytes.fromhex(build_id))
        if like:
            status = os.stat(like)
            identity = struct.pack("<IIQQ", os.major(status.st_dev), os.minor(status.st_dev), status.st_ino, 0)
        self.record(10, mode | (1 << 14 if build_id else 0),
                    struct.pack("<iiQQQ24s8x256s", 1, 1, start, size, offset, identity, str(path).encode()))

    def kernel_symbol(self, start, size, name, gone=False):
        self.record(17, 0, struct.pack("<QIHH64s", start, size, 1, gone, name.encode()))

    def sample(self, mode, address, stack=b""):
        copy = struct.pack("<4Q", 2, 0x7000, address, len(stack)) + stack + struct.pack("<Q", len(stack))
        self.record(9, mode, struct.pack("<QiiQ", address, 1, 1, 0) + (copy if stack else b""))

    def sample_registers(self, values, stack, word_size=8):
        """For other registers than x86's. The last is the pc."""
        copy = struct.pack(f"<{len(values) + 2}Q", word_size // 4, *values, len(stack)) + stack
        self.record(9, USER, struct.pack("<QiiQ", values[-1], 1, 1, 0) + copy + struct.pack("<Q", len(stack)))
