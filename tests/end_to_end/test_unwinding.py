"""Unwinds a program at every instruction that it runs."""
from harness import Case, names_in, needs_x86_64, stacks, tconv
from known_chains import BEGINNINGS, assert_whole, own_frames


@needs_x86_64
class Unwinding(Case):
    def check(self, *flags, compiler="g++"):
        counts = stacks(self.trace("chains.cpp", *flags, compiler=compiler)[1])
        assert_whole(self, counts)
        self.assertEqual({stack[0] for stack in counts}, {"_start"})
        return counts

    def test_eh_frame_with_plt_vdso_and_signal_frames(self):
        counts = self.check()
        self.assertIn("qsort@plt", names_in(counts))
        self.assertTrue(any(stack[-1] in ("clock_getres", "[vdso]") for stack in counts))

    def test_debug_frame(self):
        self.check("-fno-asynchronous-unwind-tables", "-fno-exceptions", "-gz")

    def test_eh_frame_without_its_index(self):
        self.check("-Wl,--no-eh-frame-hdr", "-no-pie", "-gdwarf-4")

    def test_clang_and_lld_whose_plt_has_no_unwind_data(self):
        self.assertIn("qsort@plt", names_in(self.check("-fuse-ld=lld", compiler="clang++")))

    def test_stubs_that_are_branch_targets(self):
        self.assertIn("qsort@plt", names_in(self.check("-fcf-protection", "-Wl,-z,ibtplt")))

    def test_frame_pointers_alone_give_no_wrong_chain(self):
        _, capture = self.trace("chains.cpp", "-g0", "-fno-asynchronous-unwind-tables",
                                "-fno-exceptions", "-fno-omit-frame-pointer", "-O0")
        seen = {own_frames(stack) for stack in stacks(capture)}
        whole = {tuple(name for name in chain if "inline" not in name) for chain in BEGINNINGS}
        pieces = {chain[start:] for chain in whole for start in range(len(chain) + 1)}
        self.assertEqual(seen - pieces, set())
        self.assertIn(("main", "work::sort", "work::compare", "work::leaf"), seen)

    def test_a_missing_binary_stops_the_stack_and_is_reported(self):
        program, capture = self.trace("chains.cpp")
        program.unlink()
        self.assertEqual({stack[0] for stack in stacks(capture)}, {"[chains]"})
        self.assertIn(f"missing: {program}", tconv(capture, "-o", "-").stderr)
        self.assertEqual(tconv(capture, "-o", "-", "--strict").returncode, 3)
