"""Chains of frame pointers, beside the copied stacks of the same samples."""
import collections

from harness import Case, info, needs_x86_64, stacks, tconv
from traces import with_frame_pointer_chains

FLAGS = "-fno-omit-frame-pointer", "-momit-leaf-frame-pointer", "-foptimize-sibling-calls"


def from_main(counts):
    result = collections.Counter()
    for stack, count in counts.items():
        if stack[-1].startswith(("leaf", "other_leaf")):
            result[stack[[name.split()[0] for name in stack].index("main"):]] += count
    return result


@needs_x86_64
class SkippedCallers(Case):
    def test_a_frameless_leafs_caller_is_put_back_where_the_code_proves_it(self):
        for compiler in "g++", "clang++":
            with self.subTest(compiler):
                _, capture = self.trace("leaves.cpp", *FLAGS, compiler=compiler)
                chains = with_frame_pointer_chains(capture)
                self.assertEqual(set(from_main(stacks("-", input=chains))), {
                    ("main", "once", "inlined", "leaf"), ("main", "twice", "leaf"),
                    ("main", "by_pointer", "other_leaf"),
                    # main called leaves_early(), which does not tell whose the frame is.
                    ("main", "leaf"), ("main", "other_leaf")})

                # A line is given only where one call fits.
                truth = from_main(stacks(capture, "--lines"))
                unsure = {stack[1] for stack in from_main(stacks("-", "--lines", input=chains))
                          if len(stack) > 2 and stack not in truth}
                self.assertEqual(unsure, {"twice"})

                restored = sum(count for stack, count in from_main(stacks("-", input=chains)).items() if len(stack) > 2)
                self.assertEqual(info("-", input=chains)["restored_caller_samples"], restored)
                self.assertEqual(info(capture)["restored_caller_samples"], 0)

    def test_naming_later_or_again_gives_the_same(self):
        _, capture = self.trace("leaves.cpp", *FLAGS)
        chains = with_frame_pointer_chains(capture)
        for options in [], ["--no-symbols"]:
            stored = tconv("-", *options, "--format", "pprof", "-o", "-", input=chains).stdout
            self.assertEqual(stacks("-", "--lines", input=stored), stacks("-", "--lines", input=chains))
