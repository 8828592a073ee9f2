"""Sampling leaves the firmware as it was, however that is built, and markers cost no sample."""
from boards import CLANG, run_semihosted
from harness import PROGRAMS, Case

INSTRUMENTED = "-fstack-protector-all -finstrument-functions -fsanitize-coverage=trace-pc"
BOTH = [f"-O2 {INSTRUMENTED}", "-O0 -fstack-protector-strong -fpic", "-Os -fPIE -fno-omit-frame-pointer"]
GCC = [*BOTH, f"-O2 -flto {INSTRUMENTED}", "-O1 -pg -fprofile-arcs -fpatchable-function-entry=2"]


class Registers(Case):
    def check(self, board, builds, compiler=None, machine=""):
        for flags in builds:
            with self.subTest(board=board, compiler=compiler, flags=flags):
                run_semihosted(self.folder, board, "kept_registers.c", *flags.split(), compiler=compiler,
                               assembly=PROGRAMS / "kept_registers.S", machine=machine)

    def test_cortex_m_with_gcc(self):
        self.check("m0", [*BOTH, "-Os -mpure-code"])
        self.check("m3", [*GCC, "-O0 -mpure-code -mlong-calls", "-O2 -xc++ -fno-exceptions -fpic"])

    def test_cortex_m_with_clang(self):
        self.check("m0", BOTH[:1], CLANG["m0"])
        self.check("m3", [*BOTH, "-Oz -mexecute-only -pg -meabi gnu"], CLANG["m3"])

    def test_rv32_with_gcc(self):
        self.check("rv32", [*GCC, "-O2 -march=rv32imafdc"])

    def test_rv32_with_clang(self):
        self.check("rv32", BOTH, CLANG["rv32"])

    def test_rv32_with_vectors(self):
        self.check("rv32", ["-O2 -march=rv32imafdcv"], machine="-cpu rv32,v=true,vext_spec=v1.0")


class Markers(Case):
    def test_one_that_is_interrupted_costs_no_record(self):
        for board, *flags in [("m0", "-Os"), ("m3", "-O2"), ("m3", "-O2", "-DUNPRIVILEGED"), ("rv32", "-O2")]:
            with self.subTest(board=board, flags=flags):
                run_semihosted(self.folder, board, "preempted_marker.c", "-fno-jump-tables", *flags)
