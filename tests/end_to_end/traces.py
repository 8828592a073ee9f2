"""Makes of a capture by programs/tracer.cpp the one that other options of perf would have given."""
import struct

SAMPLE, ATTR = 9, 64
COPY_AT = 8 + 8 * 20  # After the header, the address, the thread, the ABI and 17 registers.


def rewritten(capture, sample, attr=lambda record: record):
    """`sample` is given a record's bytes, and returns the new body."""
    data, at, result = capture.read_bytes(), 16, bytearray(capture.read_bytes()[:16])
    while at < len(data):
        kind, misc, size = struct.unpack_from("<IHH", data, at)
        record = data[at:at + size]
        body = sample(record) if kind == SAMPLE else attr(record)[8:] if kind == ATTR else record[8:]
        result += struct.pack("<IHH", kind, misc, 8 + len(body)) + body
        at += size
    return bytes(result)


def with_short_copies(capture, limit):
    def sample(record):
        copy = record[COPY_AT + 8:-8][:limit]
        size = struct.pack("<Q", len(copy))
        return record[8:COPY_AT] + size + copy + size

    return rewritten(capture, sample)


def with_frame_pointer_chains(capture):
    """As the kernel follows them."""
    def sample(record):
        frame, stack, address = struct.unpack_from("<3Q", record, 8 + 8 * 9)
        copy, chain = record[COPY_AT + 8:-8], [2**64 - 512, address]
        while 0 <= frame - stack <= len(copy) - 16:
            frame, address = struct.unpack_from("<2Q", copy, frame - stack)
            chain.append(address)
        return record[8:24] + struct.pack(f"<{len(chain) + 1}Q", len(chain), *chain)

    address_thread_and_chain = struct.pack("<Q", 0b100011)
    return rewritten(capture, sample, lambda record: record[:32] + address_thread_and_chain + record[40:])
