"""A bundle knows which of its files served which capture."""
import os
import shutil

from builds import BuildCase, unnamed, whole
from captures import KERNEL, Capture
from harness import needs_x86_64, stacks, tconv


@needs_x86_64
class BundledBuilds(BuildCase):
    def bundle(self, *arguments, into="bundle"):
        result = tconv("bundle", *arguments, "-o", self.folder / into)
        self.assertEqual(result.returncode, 0, result.stderr)
        return ["--sysroot", self.folder / into]

    def record_build(self, leaf, path="/app", inode=100, **options):
        """Returns a capture of a new build at `path`, and the options that find that."""
        program = self.build(f"{leaf}{path}", leaf, **options)
        capture = self.record(program, leaf, f"{leaf}.data", path=path, inode=(8, 1, inode, 0))
        return capture, "--sysroot", self.folder / leaf

    def test_two_builds_at_one_path(self):
        for identity in "sha1", "none":
            old, new = (self.record_build(leaf, identity=identity) for leaf in ("old", "new"))
            self.bundle(*old, into=f"both-{identity}")
            together = self.bundle(*new, into=f"both-{identity}")
            apart = self.bundle(*old, into=f"old-{identity}") + self.bundle(*new, into=f"new-{identity}")
            for roots in together, apart, self.bundle(old[0], new[0], *apart, into=f"again-{identity}"):
                self.assertEqual(stacks(old[0], new[0], *roots, "--strict"), {whole("old"): 1, whole("new"): 1})

    def test_a_raw_profile_finds_its_captures_file(self):
        old, new = (self.record_build(leaf) for leaf in ("old", "new"))
        self.bundle(*old)
        raw = self.folder / "raw.pb"
        self.assertEqual(tconv(old[0], new[0], "--no-symbols", "-o", raw).returncode, 0)
        self.assertEqual(stacks(raw, *self.bundle(*new), "--strict"), {whole("old"): 1, whole("new"): 1})

    def test_a_capture_that_it_was_not_made_for(self):
        roots = self.bundle(*self.record_build("old"))
        self.assertEqual(stacks(self.record_build("new", inode=101)[0], *roots), {unnamed(): 1})
        rerun = self.record_build("old")[0]
        self.assertEqual(stacks(rerun, *roots), {whole("old"): 1})
        self.assertIn("was made for other captures", tconv(rerun, *roots, "-o", "-").stderr)
        self.bundle(*self.record_build("new"))
        self.assertEqual(stacks(rerun, *roots), {unnamed(): 1})

    def test_version_1_opens_and_can_be_added_to(self):
        old, new = (self.record_build(leaf) for leaf in ("old", "new"))
        shutil.copytree(self.folder / "old", self.folder / "bundle")
        (self.folder / "bundle/tconv-bundle.txt").write_text(
            "tconv bundle, version 1\nUse it with: tconv CAPTURE --sysroot THIS_FOLDER\n")
        self.assertEqual(stacks(old[0], "--sysroot", self.folder / "bundle", "--strict"), {whole("old"): 1})
        self.bundle(*self.record_build("old"))
        self.assertEqual(stacks(old[0], new[0], *self.bundle(*new), "--strict"), {whole("old"): 1, whole("new"): 1})

    def test_two_boots(self):
        captures = []
        for boot, base in ("first", 0xf000), ("second", 0xe000):
            capture = Capture("x86_64")
            capture.map(KERNEL, base, 0x1000, base, "[kernel.kallsyms]_text")
            capture.sample(KERNEL, base + 0x20)
            captures.append(self.folder / f"{boot}.data")
            captures[-1].write_bytes(capture.bytes)
            (self.folder / "list").write_text(f"{base:x} T _text\n{base + 0x10:x} T {boot}\n")
            roots = self.bundle(captures[-1], "--kallsyms", self.folder / "list")
        self.assertEqual(stacks(*captures, *roots, "--strict"), {("first",): 1, ("second",): 1})

    def test_places_that_are_taken(self):
        roots = self.bundle(*self.record_build("first"))
        os.mkfifo(self.folder / "bundle/fifo")
        paths = "/fifo", "/app/below", "/tconv-bundle.txt", "/tconv-variants/1/fifo", '/a "b"\nc'
        captures = [self.record_build(f"leaf{index}", path) for index, path in enumerate(paths)]
        for capture in captures:
            self.bundle(*capture)
        for index, capture in enumerate(captures):
            self.assertEqual(stacks(capture[0], *roots, "--strict"), {whole(f"leaf{index}"): 1})

    def test_its_list_as_people_save_it(self):
        capture = self.record_build("old")
        self.bundle(*self.record_build("new"))
        roots, index = self.bundle(*capture), self.folder / "bundle/tconv-bundle.txt"
        text = index.read_text()
        index.write_bytes(("\ufeff" + text.replace("\n", "\r\n\r\n")).encode())
        self.assertEqual(stacks(capture[0], *roots, "--strict"), {whole("old"): 1})
        for changed, message in (text[:-12], "is cut or damaged"), (text.replace("version 2", "version 3"), "newer"):
            index.write_text(changed)
            self.assertIn(message, tconv(capture[0], *roots, "-o", "-").stderr)
