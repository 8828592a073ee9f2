"""CTF traces that are known by construction, as Zephyr writes them. Times are microseconds.

Run as a program, it prints one as a seed for fuzzing.
"""
import re
import struct
import sys

from harness import PROGRAMS

METADATA = (PROGRAMS / "zephyr.tsdl").read_text()
IDS = {name: int(number) for number, name in re.findall(r"id = (\d+); name = (\w+);", METADATA)}
HIGH, MID, LOW, IDLE = ((0x20000000 + 0x100 * index, name) for index, name in enumerate(("high", "mid", "low", "idle")))


def field(value):
    if isinstance(value, tuple):
        return b"".join(map(field, value))
    if isinstance(value, str):
        return value.encode().ljust(20, b"\0")
    return value if isinstance(value, bytes) else struct.pack("<I", value)


class Trace:
    def __init__(self, start=0, stamp_bytes=4):
        self.time = start
        self.stamp_bytes = stamp_bytes
        self.events = []

    def add(self, name, *fields, after=0):
        self.time += after
        stamp = (self.time * 1000).to_bytes(8, "little")[:self.stamp_bytes]
        self.events.append(stamp + bytes([IDS[name]]) + field(fields))
        return self

    def switch(self, old, new, after=0):
        return self.add("thread_switched_out", old, after=after).add("thread_switched_in", new)

    def interrupt(self, wakes, after):
        return self.add("isr_enter", after=after).add("thread_ready", wakes, after=10).add("isr_exit", after=10)

    def save(self, folder, name="channel0_0", metadata=METADATA):
        folder.mkdir(exist_ok=True)
        metadata = metadata.replace("32_t timestamp", f"{8 * self.stamp_bytes}_t timestamp")
        (folder / "metadata").write_bytes(metadata.encode())
        (folder / name).write_bytes(b"".join(self.events))
        return folder

    def save_as_packet(self, folder, only_field):
        """The field of the packet's context is zero."""
        context = f"stream {{ packet.context := struct {{ uint64_t {only_field}; }};"
        channel = self.save(folder, metadata=METADATA.replace("stream {", context)) / "channel0_0"
        channel.write_bytes(bytes(8) + channel.read_bytes())
        return folder


def inversion(**options):
    """`high` wants the mutex that `low` holds, and `mid` keeps `low` from running. It takes 10 ms."""
    trace = Trace(**options)
    for (address, name), priority in (HIGH, -1), (MID, 5), (LOW, 9):
        trace.add("thread_priority_set", address, struct.pack("b", priority), name)
    trace.add("thread_switched_in", LOW).interrupt(HIGH, 1000).switch(LOW, HIGH)
    trace.add("mutex_lock_blocking", 0x20001000, after=100).add("thread_pending", HIGH).switch(HIGH, LOW)
    trace.interrupt(MID, 200).switch(LOW, MID)
    trace.add("k_sleep_enter", 100, after=4000).switch(MID, LOW)
    trace.add("thread_ready", HIGH, after=300).switch(LOW, HIGH, 5).add("mutex_lock_exit", 0x20001000)
    trace.add("semaphore_take_blocking", 0x20002000, after=50).add("thread_pending", HIGH).switch(HIGH, LOW)
    trace.add("named_event", "done", 7, 8).add("thread_abort", LOW, after=500).switch(LOW, IDLE)
    return trace.add("idle", after=3805)


if __name__ == "__main__":
    sys.stdout.buffer.write(b"".join(inversion().events))
