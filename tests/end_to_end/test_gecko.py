"""Firefox's JSON, and a real ring of its own."""
import collections
import json

import re
import struct
import subprocess

from harness import DEMO, SAMPLES, Case, address_of, build_id, info, names_in, stacks, tconv

GECKO = SAMPLES / "gecko"
PROGRAM = DEMO[2] / "opt/demo/waves"
LABELS = {int(address, 16): text for address, text in json.loads((GECKO / "busy.strings.json").read_text()).items()}
BASE = 0x7f0000000000


def unpacked(name):
    return subprocess.run(["zstd", "-dc", GECKO / name], capture_output=True, check=True).stdout


def as_folded(frame):
    if frame.startswith(("jit:", "0x")):
        return "[JIT code]" if frame.startswith("jit:") else "[unknown]"
    return re.sub(r" $", "_", frame.replace(";", ":"))


def table(columns, *rows):
    return {"data": rows, "schema": {name: position for position, name in enumerate(columns.split())}}


def process(pid, start_time, path):
    """Its samples are `main` and an unknown address, both below a JavaScript frame, and no stack."""
    main = BASE + address_of(PROGRAM, "main") - 0x400000
    thread = {
        "name": "GeckoMain", "processType": "tab", "processName": "Web", "pid": pid, "tid": pid,
        "samples": table("stack time threadCPUDelta", [2, 1.0], [3, 3.0, 500], [None, 5.0, 7]),
        "stackTable": table("prefix frame", [None, 0], [0, 1], [1, 2], [1, 3]),
        "frameTable": table("location innerWindowID line category subcategory",
                            [0], [1, 18446744073709552000, 4, 1, 1], [2], [3]),
        "markers": table("name startTime endTime phase category data", [4, 2.0, 4.0, 1, 1, {
            "type": "Note", "what": 5, "stack": {"samples": table("stack time", [1, 2.0])}}]),
        "stringTable": ["(root)", "tick (https://a/b.js:3:14)[0]", hex(main), "0x10", "Paint", "</script>"],
    }
    return {
        "libs": [{"start": BASE, "end": BASE + 0x9000, "offset": 0, "path": path, "codeId": build_id(PROGRAM)}],
        "meta": {"version": 34, "startTime": start_time, "interval": 2, "sampleUnits": {"threadCPUDelta": "µs"},
                 "categories": [{"name": "Other", "color": "grey", "subcategories": ["Other"]},
                                {"name": "JavaScript", "color": "yellow", "subcategories": ["Other", "Baseline"]}],
                 "markerSchema": [{"name": "Note", "display": ["marker-table"],
                                   "data": [{"key": "what", "format": "unique-string"}]}]},
        "counters": [{"name": "malloc", "category": "Memory", "description": "",
                      "samples": table("time count", [1.0, 64], [2.0, -8])}],
        "threads": [thread],
    }


def two_processes():
    return json.dumps({**process(7, 1000.0, "/opt/demo/waves"), "processes": [process(8, 1100.0, "")]}).encode()


def core_of(chunks):
    """A core file that holds the chunks and the labels' text."""
    regions = []
    while chunks:
        size = 56 + struct.unpack_from("<I", chunks, 24)[0]
        regions.append(((1 + len(regions)) << 24, chunks[:size]))
        chunks = chunks[size:]
    regions += [(address, text.encode() + b"\0") for address, text in LABELS.items()]
    offset = 64 + 56 * len(regions)
    parts = [struct.pack("<4s3B9xHHI3QI6H", b"\x7fELF", 2, 1, 1,
                         4, 62, 1, 0, 64, 0, 0, 64, 56, len(regions), 0, 0, 0)]
    for address, content in regions:
        parts.append(struct.pack("<II6Q", 1, 6, offset, address, 0, len(content), len(content), 1))
        offset += len(content)
    return b"".join(parts + [content for _, content in regions])


class Json(Case):
    def test_native_frames_are_named_and_labels_kept(self):
        above = ("(root)", "tick (https://a/b.js:3:14)")
        expected = {(*above, "main"): 2, (*above, "[unknown]"): 2, (): 2}
        self.assertEqual(stacks("-", *DEMO[1:], "--no-inline", input=two_processes()), expected)
        self.assertEqual(stacks("-", *DEMO[1:], "--no-inline", input=b"\xef\xbb\xbf\r\n" + two_processes()), expected)

    def test_firefox_output_carries_the_rest(self):
        profile = json.loads(tconv("-", *DEMO[1:], "--format", "firefox", "-o", "-", input=two_processes()).stdout)
        child, shared = profile["threads"][1], profile["shared"]
        self.assertEqual(child["samples"]["time"], [100, 102, 104])
        self.assertEqual(child["samples"]["threadCPUDelta"], [None, 500000, 7000])
        self.assertEqual((child["markers"]["startTime"], child["markers"]["data"][0]["what"]), ([101], "</script>"))
        self.assertEqual(profile["counters"][1]["samples"], {"length": 2, "time": [100, 101], "count": [64, -8]})
        frame = shared["stackTable"]["frame"][child["markers"]["data"][0]["cause"]["stack"]]
        category = profile["meta"]["categories"][shared["frameTable"]["category"][frame]]
        self.assertEqual(category["subcategories"][shared["frameTable"]["subcategory"][frame]], "Baseline")
        self.assertTrue(shared["funcTable"]["isJS"][shared["frameTable"]["func"][frame]])

    def test_samples_may_come_in_any_order_and_their_schema_first_or_last(self):
        for schema_first, step in (True, 1), (True, -1), (False, -1):
            profile = process(7, 1000.0, "")
            samples = profile["threads"][0]["samples"]
            samples["data"] = samples["data"][::step]
            profile["threads"][0]["samples"] = dict(sorted(samples.items(), reverse=schema_first))
            result = tconv("-", "--format", "firefox", "-o", "-", input=json.dumps(profile).encode())
            written = json.loads(result.stdout)["threads"][0]["samples"]
            self.assertEqual((written["time"], written["threadCPUDelta"]), ([0, 2, 4], [None, 500000, 7000]))

    def test_javascript_without_a_name_has_its_source(self):
        nameless = two_processes().replace(b"tick (https://a/b.js:3:14)[0]", b"https://a/b.js:3:14[0]")
        shared = json.loads(tconv("-", "--format", "firefox", "-o", "-", input=nameless).stdout)["shared"]
        functions = shared["funcTable"]
        self.assertEqual([(shared["stringArray"][name], line) for name, line, is_js
                          in zip(functions["name"], functions["lineNumber"], functions["isJS"]) if is_js],
                         [("https://a/b.js:3:14", 3)])

    def test_a_frame_that_names_its_library_is_native_code(self):
        for tail, shown in (b"", "tick"), (b" + 12", "tick"), (b" (a.c:7)", "tick (a.c:7)"):
            named = two_processes().replace(b"tick (https://a/b.js:3:14)[0]", b"tick (in /lib/a.so)" + tail)
            self.assertIn(shown, names_in(stacks("-", "--lines", input=named)))
            self.assertIn("/lib/a.so", [row["path"] for row in info("-", input=named)["binaries"]])

    def test_what_is_not_whole_is_refused(self):
        whole = two_processes()
        for data, cause in [(whole[:len(whole) // 2], "cut short|not a whole"), (b'{"a": 1}', "not a profile"),
                            (whole.replace(b"[1, 3]", b"[3, 3]"), "damaged"),
                            (whole.replace(b"[1, 3]", b"[1, 9]"), "damaged")]:
            result = tconv("-", "-o", "-", input=data)
            self.assertEqual(result.returncode, 1)
            self.assertRegex(result.stderr, cause)


class Ring(Case):
    """busy.samples has what Firefox itself later wrote for the samples in busy.chunks."""

    def test_a_core_files_ring_gives_firefoxs_own_samples(self):
        expected = collections.Counter()
        for row in map(json.loads, unpacked("busy.samples.jsonl.zst").splitlines()):
            expected[tuple(map(as_folded, row[4]))] += 1
        self.assertEqual(stacks("-", input=core_of(unpacked("busy.chunks.zst"))), expected)

    def test_nothing_is_claimed_of_stacks_that_firefox_walked(self):
        ring = GECKO / "busy.chunks.zst"
        self.assertRegex(tconv(ring, "-o", "-").stderr, "1533 samples in 1 thread, [0-9.]+% with names\n")
        self.assertNotIn(b"are whole", tconv("info", ring).stdout)
        for facts in info(ring), info("-", input=two_processes()):
            self.assertEqual({row["cause"] for row in facts["stacks"] if row["samples"]}, {"untold"})

    def test_times_and_cpu_times_are_firefoxs(self):
        output = tconv(GECKO / "busy.chunks.zst", "--format", "firefox", "-o", "-").stdout
        rows = [json.loads(line) for line in unpacked("busy.samples.jsonl.zst").splitlines()]
        samples = json.loads(output)["threads"][0]["samples"]
        self.assertEqual(samples["threadCPUDelta"], [row[3] for row in rows])
        for time, row in zip(samples["time"], rows, strict=True):
            self.assertAlmostEqual(time, row[1] - rows[0][1], places=5)

    def test_label_text_comes_from_the_binary_or_is_a_placeholder(self):
        address = next(address for address, text in LABELS.items() if text == "nsTimerImpl::Fire")
        binary = self.folder / "libxul.so"
        binary.write_bytes(PROGRAM.read_bytes() + b"nsTimerImpl::Fire\0")
        maps = self.folder / "maps"
        maps.write_text(f"{address:x}-{address + 20:x} r--p {PROGRAM.stat().st_size:x} 00:00 0 /libxul.so\n")
        options = [GECKO / "busy.chunks.zst", "--maps", maps, "--sysroot", self.folder]
        self.assertIn("nsTimerImpl::Fire", names_in(stacks(*options)))
        binary.unlink()
        self.assertIn(f"[label at libxul.so+{PROGRAM.stat().st_size:#x}]", names_in(stacks(*options)))
        self.assertEqual(info(*options)["samples"], 1533)
