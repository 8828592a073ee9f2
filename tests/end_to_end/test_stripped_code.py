"""Functions that have no names, but whose bounds are in their unwind data."""
import collections
import json

from harness import Case, address_of, names_in, needs_x86_64, run, stacks, tconv


def self_samples(*arguments):
    rows = json.loads(tconv("report", "--json", *arguments).stdout)["rows"]
    return {row["name"]: row["self_samples"] for row in rows if row["binary"] == "leaves"}


@needs_x86_64
class Stripped(Case):
    def test_the_summary_asks_for_the_debug_file(self):
        program, capture = self.trace("leaves.cpp")
        (self.folder / "debug").mkdir()
        run("objcopy", "--only-keep-debug", program, self.folder / "debug/any-name")
        run("strip", program)
        self.assertRegex(tconv(capture, "-o", "-").stderr, "stripped: .*/leaves, so .* --debug-dir")
        self.assertNotIn("stripped", tconv(capture, "--debug-dir", self.folder / "debug", "-o", "-").stderr)

    def test_a_function_is_one_row_named_by_its_start(self):
        program, capture = self.trace("leaves.cpp")
        # GNU ld lays code out at the same offsets in the file as in memory.
        expected = {f"leaves+{address_of(program, name):#x}": samples
                    for name, samples in self_samples(capture, "--no-inline").items()}
        self.assertGreater(len(expected), 8)
        run("strip", program)
        stored = self.folder / "stored.pb.gz"
        tconv(capture, "-o", stored)
        for profile in capture, stored:
            self.assertEqual(self_samples(profile), expected)
            leaves = collections.Counter()
            for stack, count in stacks(profile, "--function-starts").items():
                leaves[stack[-1]] += count
            self.assertEqual(leaves, +collections.Counter(expected))
            page = tconv(profile, "--format", "svg", "-o", "-").stdout.decode()
            self.assertEqual([name for name in expected if name not in page], [])
            self.assertEqual({name for name in names_in(stacks(profile)) if "leaves" in name}, {"[leaves]"})
