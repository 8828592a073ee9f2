"""--focus, --ignore and --hide, against pprof's own."""
import json

from harness import DEMO, SAMPLES, Case, info, run, stacks, tconv


class FrameFilters(Case):
    def test_mean_what_they_do_in_pprof(self):
        whole, filtered = self.folder / "whole.pb.gz", self.folder / "filtered.pb.gz"
        tconv(*DEMO, "-o", whole)
        for options in (["focus=strongest"], ["ignore=heap"], ["hide=^std::"], ["hide=random\\.tcc"], ["hide=/waves$"],
                        ["focus=stl_heap.h", "ignore=__push_heap", "hide=operator"], ["hide=."]):
            with self.subTest(options):
                run("go", "tool", "pprof", "-symbolize=none", "-proto", f"-output={filtered}",
                    *[f"-{option}" for option in options], whole)
                found = stacks(*DEMO, *[f"--{option}" for option in options])
                self.assertEqual(found, stacks(filtered))
                self.assertNotEqual(found, stacks(whole))

    def test_apply_to_every_command_and_keep_times(self):
        for capture in DEMO, [SAMPLES / "gecko/busy.chunks.zst"]:
            leaf = stacks(*capture).most_common(1)[0][0][-1].strip("[]").split("(")[0]
            kept = stacks(*capture, "--ignore", leaf).total()
            self.assertEqual(kept + stacks(*capture, "--focus", leaf).total(), stacks(*capture).total())
            self.assertEqual(info(*capture, "--ignore", leaf)["samples"], kept)
            timeline = json.loads(tconv(*capture, "--ignore", leaf, "--format", "firefox", "-o", "-").stdout)
            self.assertEqual(sum(thread["samples"]["length"] for thread in timeline["threads"]), kept)

    def test_the_first_name_of_folded_stacks_can_be_hidden(self):
        report = json.loads(tconv("report", "-", "--hide", "^main$", "--json", input=b"main;f 3\n").stdout)
        self.assertEqual([row["name"] for row in report["rows"]], ["f"])

    def test_say_what_they_did(self):
        self.assertIn("--focus nowhere: no sampled function", tconv("report", *DEMO, "--focus", "nowhere").stderr)
        self.assertRegex(tconv("report", *DEMO, "--ignore", "heap").stderr, r"left out \d+ samples")
        self.assertEqual(tconv("report", *DEMO, "--hide", "(").returncode, 2)
        self.assertEqual(tconv(*DEMO, "--hide", "a", "--no-symbols", "-o", self.folder / "a.pb").returncode, 2)
