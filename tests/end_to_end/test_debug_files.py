"""Finds binaries and debug files wherever people keep them, and never uses a wrong one."""
import re
import shutil

from harness import Case, names_in, needs_x86_64, run, stacks, tconv
from known_chains import assert_whole


def build_id(path):
    return re.search(r"Build ID: (\w+)", run("readelf", "-n", path))[1]


def place(source, target):
    target.parent.mkdir(parents=True, exist_ok=True)
    return shutil.move(source, target)


@needs_x86_64
class DebugFiles(Case):
    def split(self, *flags, objcopy=(), link=False):
        """Builds the program and moves its debug information to a file of its own."""
        self.program, self.capture = self.trace("chains.cpp", *flags)
        debug = self.folder / "chains.debug"
        run("objcopy", "--only-keep-debug", *objcopy, self.program, debug)
        run("objcopy", "--strip-all", *([f"--add-gnu-debuglink={debug}"] if link else []), self.program)
        return debug

    def by_id(self, root, ending=".debug"):
        identity = build_id(self.program)
        return root / ".build-id" / identity[:2] / (identity[2:] + ending)

    def test_a_stripped_binary_has_no_names(self):
        self.split()
        self.assertNotIn("work::leaf", names_in(stacks(self.capture)))

    def test_by_build_id_with_each_kind_of_compression(self):
        for kind in "zlib", "zlib-gnu", "zstd":
            debug = self.split(objcopy=[f"--compress-debug-sections={kind}"])
            place(debug, self.by_id(self.folder / kind))
            assert_whole(self, stacks(self.capture, "--debug-dir", self.folder / kind))

    def test_a_debug_directory_in_any_layout(self):
        place(self.split(), self.folder / "ci/symbols/anything")
        place(self.program, self.folder / "ci/out/renamed")
        assert_whole(self, stacks(self.capture, "--debug-dir", self.folder / "ci"))

    def test_a_debug_link_beside_the_binary_or_in_dot_debug(self):
        debug = self.split(link=True)
        for folder in self.program.parent, self.program.parent / ".debug":
            debug = place(debug, folder / "chains.debug")
            assert_whole(self, stacks(self.capture))

    def test_without_build_ids_a_debug_link_needs_its_checksum(self):
        debug = place(self.split("-Wl,--build-id=none", link=True), self.folder / "bin/chains.debug")
        assert_whole(self, stacks(self.capture))
        debug.write_bytes(debug.read_bytes() + b"changed")
        self.assertNotIn("work::leaf", names_in(stacks(self.capture)))

    def test_with_a_sysroot_the_hosts_paths_are_not_used(self):
        program, capture = self.trace("chains.cpp")
        root = self.folder / "root"
        root.mkdir()
        self.assertNotIn("work::leaf", names_in(stacks(capture, "--sysroot", root)))
        place(program, root / program.relative_to("/"))
        self.assertIn("work::leaf", names_in(stacks(capture, "--sysroot", root)))

    def test_a_rebuilt_binary_gives_no_name_and_a_warning_with_both_ids(self):
        program, capture = self.trace("chains.cpp")
        recorded, capture = build_id(program), place(capture, self.folder / "older.data")
        self.trace("chains.cpp", "-O1")
        result = tconv(capture, "-o", "-", "--quiet")
        self.assertNotRegex(result.stdout.decode(), "work::|;main")
        self.assertRegex(result.stderr, f"warning: {program}: .*{build_id(program)}.*{recorded}")
