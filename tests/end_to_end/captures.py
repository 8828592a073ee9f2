"""Writes small perf.data streams, for code that cannot be run here."""
import struct

KERNEL, USER = 1, 2


class Capture:
    def __init__(self, architecture):
        attr = struct.pack("<IIQQQ", 1, 64, 0, 1, 0b100011).ljust(64, b"\0")  # IP, TID and CALLCHAIN
        self.bytes = b"PERFILE2" + struct.pack("<Q", 16)
        self.record(64, 0, attr)
        for feature, text in (3, "board"), (4, "9.9"), (6, architecture):
            self.record(80, 0, struct.pack("<QI60s", feature, 60, text.encode()))

    def record(self, kind, misc, body):
        self.bytes += struct.pack("<IHH", kind, misc, 8 + len(body)) + body

    def map(self, mode, start, size, offset, path, build_id=""):
        identity = bytes.fromhex(build_id)
        self.record(10, mode | (1 << 14 if identity else 0),
                    struct.pack("<iiQQQB3x20s8x256s", 1, 1, start, size, offset, len(identity), identity,
                                str(path).encode()))

    def kernel_symbol(self, start, size, name, gone=False):
        self.record(17, 0, struct.pack("<QIHH64s", start, size, 1, gone, name.encode()))

    def sample(self, mode, address):
        self.record(9, mode, struct.pack("<QiiQ", address, 1, 1, 0))
