"""--join-stacks, on programs whose call chains are known by construction."""
import re

from harness import DEMO, Case, info, needs_x86_64, stacks, tconv
from traces import with_short_copies

COPY = 640
DESCENT = ("deep::descend",) * 10


def ending_in(leaf, counts):
    return {stack: count for stack, count in counts.items() if stack[-1] == leaf}


@needs_x86_64
class Joining(Case):
    def setUp(self):
        super().setUp()
        _, self.whole = self.trace("deep.cpp")
        self.cut = self.folder / "cut.data"
        self.cut.write_bytes(with_short_copies(self.whole, COPY))

    def test_a_stack_is_completed_unless_two_callers_are_possible(self):
        truth, cut, joined = stacks(self.whole), stacks(self.cut), stacks(self.cut, "--join-stacks")
        self.assertEqual(joined.total(), truth.total())
        self.assertEqual({stack[-13:] for stack in ending_in("deep::after_wide", joined)},
                         {("main", "deep::wide", *DESCENT, "deep::after_wide")})
        self.assertEqual(ending_in("deep::after_wide", joined), ending_in("deep::after_wide", truth))
        self.assertNotEqual(ending_in("deep::after_wide", cut), ending_in("deep::after_wide", truth))
        for leaf in "deep::after_left", "deep::after_right":
            self.assertEqual({stack[0] for stack in ending_in(leaf, joined)}, {"deep::descend"})
            self.assertEqual(ending_in(leaf, joined), ending_in(leaf, cut))
        self.assertEqual([stack for stack in joined if stack[0] == "_start" and stack not in truth], [])

    def test_joined_samples_are_counted_and_can_be_chosen(self):
        def whole(counts):
            return sum(count for stack, count in counts.items() if stack[0] == "_start")

        joined = stacks(self.cut, "--join-stacks")
        gained = whole(joined) - whole(stacks(self.cut))
        self.assertGreater(gained, 0)
        self.assertEqual(info(self.cut, "--join-stacks")["joined_samples"], gained)
        self.assertEqual(info(self.cut)["joined_samples"], 0)
        self.assertRegex(tconv(self.cut, "--join-stacks", "-o", "-").stderr, r"whole stacks, [\d.]+% joined")
        chosen = stacks(self.cut, "--join-stacks", "--where", "joined=true")
        self.assertEqual((chosen.total(), whole(chosen)), (gained, gained))
        self.assertEqual(chosen + stacks(self.cut, "--join-stacks", "--where", "joined="), joined)
        for options in [], ["--no-symbols"]:
            stored = self.folder / "stored.pb.gz"
            tconv(self.cut, "--join-stacks", *options, "-o", stored)
            self.assertEqual(stacks(stored, "--where", "joined=true"), chosen)
            self.assertEqual(info(stored)["joined_samples"], gained)

    def test_does_not_depend_on_jobs(self):
        outputs = {tconv(self.cut, "--join-stacks", "--jobs", jobs, "--format", "pprof", "-o", "-").stdout
                   for jobs in (1, 2, 7)}
        self.assertEqual(len(outputs), 1)

    def test_the_summary_says_what_would_help(self):
        advice = tconv(self.cut, "-o", "-").stderr
        self.assertIn("with --join-stacks, or", advice)
        self.assertNotIn("--join-stacks", tconv(self.cut, "--join-stacks", "-o", "-").stderr)
        size = int(re.search(r"(\d+) bytes or more", advice)[1])
        longer = stacks("-", input=with_short_copies(self.whole, size))
        self.assertGreater((longer & stacks(self.whole)).total(), 0.9 * longer.total())
        self.assertLess(size, 3000)

        # No frame fits in this, so no sample shows who called one.
        advice = tconv("-", "-o", "-", input=with_short_copies(self.whole, 64)).stderr
        self.assertIn("cut by the end of the stack copy", advice)
        self.assertNotIn("--join-stacks", advice)


class NothingToJoin(Case):
    def test_is_said(self):
        stored = self.folder / "stored.pb.gz"
        tconv(*DEMO, "-o", stored)
        self.assertIn("--join-stacks does nothing", tconv(stored, "--join-stacks", "-o", "-").stderr)
