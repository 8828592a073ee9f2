"""Finds binaries and debug files wherever people keep them, and never uses a wrong one."""
import lzma
import os
import shutil
import socket
import struct
import subprocess
import time
import urllib.request

from harness import Case, build_id, info, names_in, needed, needs_x86_64, place, run, stacks, tconv
from known_chains import assert_whole


class Layout(Case):
    def split(self, *flags, objcopy=(), link=False):
        """Builds the program and moves its debug information to a file of its own."""
        self.program, self.capture = self.trace("chains.cpp", *flags)
        debug = self.folder / "chains.debug"
        run("objcopy", "--only-keep-debug", *objcopy, self.program, debug)
        linking = [f"--add-gnu-debuglink={debug}"] if link else []
        run("objcopy", "--strip-all", *linking, self.program)
        return debug

    def by_id(self, root, ending=".debug", owner=None):
        identity = build_id(owner or self.program)
        return root / ".build-id" / identity[:2] / (identity[2:] + ending)

    def assert_bundle_is_enough(self, *options):
        """Bundles the capture, and removes all else that the test has made."""
        before = stacks(self.capture, "--lines", *options)
        bundle = self.folder / "bundle"
        self.assertEqual(tconv("bundle", self.capture, *options, "-o", bundle).returncode, 0)
        for entry in set(self.folder.iterdir()) - {bundle, self.capture}:
            shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
        self.assertEqual(stacks(self.capture, "--lines", "--sysroot", bundle), before)


@needs_x86_64
class DebugFiles(Layout):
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
        whole = debug.read_bytes()
        debug.write_bytes(whole + b"changed")
        self.assertNotIn("work::leaf", names_in(stacks(self.capture)))
        debug.write_bytes(whole)
        self.assert_bundle_is_enough()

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

    def test_a_root_image_with_absolute_links_and_a_debug_image(self):
        debug = self.split(link=True)
        root, debug_root = self.folder / "root", self.folder / "dbg"
        inside = self.program.relative_to("/")
        place(debug, debug_root / inside.parent / ".debug/chains.debug")
        place(self.program, root / "usr/bin/real")
        (root / inside).parent.mkdir(parents=True)
        (root / inside).symlink_to("/../usr/bin/real")
        roots = ["--sysroot", root, "--sysroot", debug_root, "--sysroot", "/"]
        assert_whole(self, stacks(self.capture, *roots))
        self.assert_bundle_is_enough(*roots)

    def test_perfs_cache_and_an_unpacked_archive(self):
        self.program, capture = self.trace("chains.cpp")
        cache = self.folder / "home/.debug"
        link = self.by_id(cache, "")
        link.parent.mkdir(parents=True)
        link.symlink_to("../../bin/chains/id")
        place(self.program, cache / "bin/chains/id/elf")
        assert_whole(self, stacks(capture, env={**os.environ, "HOME": cache.parent}))
        assert_whole(self, stacks(capture, "--debug-dir", cache))
        assert_whole(self, stacks(capture, "--sysroot", cache, "--sysroot", "/"))

    def test_each_linkers_layout_with_and_without_the_binary(self):
        for flags in (["-no-pie"], ["-fuse-ld=lld"], ["-fuse-ld=mold"], ["-Wl,-z,max-page-size=65536"],
                      ["-fuse-ld=lld", "-Wl,-z,max-page-size=65536"]):
            with self.subTest(flags):
                # mold 2.40 cannot link with GCC 16.
                if "-fuse-ld=mold" in flags and subprocess.run(
                        ["g++", *flags, "-xc++", "-", "-o", self.folder / "empty"], input=b"int main() {}",
                        capture_output=True).returncode != 0:
                    self.skipTest("needs a g++ that links with mold")
                debug = self.split(*flags)
                place(debug, self.by_id(self.folder / "debug"))
                options = [self.capture, "--debug-dir", self.folder / "debug"]
                whole = stacks(*options)
                assert_whole(self, whole)
                self.assertIn("qsort@plt", names_in(whole))
                self.program.unlink()
                for leaf in "work::leaf", "work::inner_inline", "work::compare":
                    self.assertEqual(*(sum(count for stack, count in each.items() if stack[-1] == leaf)
                                       for each in (whole, stacks(*options))))
                self.assertIn("debug_file_only", {row["status"] for row in info(*options)["binaries"]})

    def test_mini_debug_info(self):
        debug = self.split()
        run("objcopy", "--strip-debug", debug)
        debug.write_bytes(lzma.compress(debug.read_bytes()))
        run("objcopy", f"--add-section=.gnu_debugdata={debug}", self.program)
        self.assertIn(("main", "work::grow", "work::leaf"), {stack[-3:] for stack in stacks(self.capture)})


@needs_x86_64
class SharedAndSplitDwarf(Layout):
    def test_dwz(self):
        # With -5, the link and the forms that follow it are those of the standard.
        for version, *style in ("-gdwarf-4",), ("-gdwarf-5",), ("-gdwarf-5", "-5"):
            self.program, self.capture = self.trace("chains.cpp", version)
            before = stacks(self.capture, "--lines")
            shared = self.folder / "shared.debug"
            run("dwz", *style, "-m", shared, "-M", "../shared.debug", self.program,
                shutil.copy(self.program, self.folder / "twin"))
            self.assertEqual(stacks(self.capture, "--lines"), before)
            place(shared, self.folder / "elsewhere" / "".join([version, *style]))
            self.assertIn("shared.debug was not found", tconv(self.capture, "-o", "-").stderr)
            self.assertEqual(stacks(self.capture, "--lines", "--debug-dir", self.folder / "elsewhere"), before)
        self.assert_bundle_is_enough("--debug-dir", self.folder / "elsewhere")

    def test_dwo_and_dwp(self):
        for compiler, version in ("g++", "-gdwarf-4"), ("clang++", "-gdwarf-5"):
            with self.subTest(compiler):
                self.program, self.capture = self.trace("chains.cpp", "-gsplit-dwarf", version, compiler=compiler)
                assert_whole(self, stacks(self.capture))
                package = self.folder / "symbols/chains.dwp"
                package.parent.mkdir(exist_ok=True)
                pieces = list(self.program.parent.glob("*.dwo"))
                run("llvm-dwp", *pieces, "-o", package)
                for piece in pieces:
                    piece.unlink()
                self.assertIn("split DWARF", tconv(self.capture, "-o", "-").stderr)
                self.assertIn("work::leaf", names_in(stacks(self.capture)))
                for jobs in range(1, 9):  # Each thread may read another of its units.
                    assert_whole(self, stacks(self.capture, "--debug-dir", package.parent, "--jobs", jobs))
                self.assert_bundle_is_enough("--debug-dir", package.parent)

    def test_a_package_with_a_damaged_index_is_not_used(self):
        self.program, self.capture = self.trace("chains.cpp", "-gsplit-dwarf", compiler="clang++")
        package, index = self.program.with_suffix(".dwp"), self.folder / "index"
        pieces = list(self.folder.glob("bin/*.dwo"))
        run("llvm-dwp", *pieces, "-o", package)
        for piece in pieces:
            piece.unlink()
        assert_whole(self, stacks(self.capture, "--no-cache"))
        run("llvm-objcopy", f"--dump-section=.debug_cu_index={index}", package, os.devnull)
        whole = package.read_bytes()
        start = whole.index(index.read_bytes())
        slots, = struct.unpack_from("<I", whole, start + 12)
        rows = 16 + 8 * slots
        for fault, offset, words in [("columns", 4, [0x7fffffff]), ("units", 8, [1 << 31]), ("slots", 12, [1 << 30]),
                                     ("a row past the end", rows, [1 << 28] * slots),
                                     ("no rows", rows, [0] * slots), ("one row in every slot", rows, [1] * slots)]:
            with self.subTest(fault):
                damaged = bytearray(whole)
                struct.pack_into(f"<{len(words)}I", damaged, start + offset, *words)
                package.write_bytes(damaged)
                names = names_in(stacks(self.capture, "--no-cache"))
                self.assertIn("work::leaf", names)
                self.assertNotIn("work::inner_inline", names)
                self.assertIn("split DWARF", tconv(self.capture, "--no-cache", "-o", "-").stderr)

    def test_dwo_files_that_have_moved_or_are_from_another_build(self):
        self.program, self.capture = self.trace("chains.cpp", "-gsplit-dwarf")
        for piece in list(self.program.parent.glob("*.dwo")):
            place(piece, self.folder / "moved" / piece.name)
        shutil.copy(next((self.folder / "moved").glob("*tracer.dwo")), self.program.parent / "chains-chains.dwo")
        self.assertNotIn("work::inner_inline", names_in(stacks(self.capture)))
        assert_whole(self, stacks(self.capture, "--debug-dir", self.folder / "moved"))
        self.assert_bundle_is_enough("--debug-dir", self.folder / "moved")


@needs_x86_64
class Debuginfod(Layout):
    def serve(self, folder, identity):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
        server = self.enterContext(subprocess.Popen(
            [needed("debuginfod"), "-F", "-d", ":memory:", "-p", str(port), folder],
            env={"PATH": os.environ["PATH"]}, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL))
        self.addCleanup(server.kill)
        url = f"http://127.0.0.1:{port}"
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        for _ in range(300):
            try:
                for part in "debuginfo", "executable":
                    direct.open(f"{url}/buildid/{identity}/{part}").close()
                return server, url
            except OSError:
                time.sleep(0.1)
        self.fail("debuginfod did not start")

    def test_is_asked_only_on_request(self):
        place(self.split(), self.folder / "served/chains.debug")
        identity = build_id(self.program)
        place(self.program, self.folder / "served/chains")
        server, url = self.serve(self.folder / "served", identity)
        environment = {**os.environ, "DEBUGINFOD_URLS": url, "no_proxy": "127.0.0.1",
                       "DEBUGINFOD_CACHE_PATH": self.folder / "cache"}
        self.assertNotIn("main", names_in(stacks(self.capture, env=environment)))
        assert_whole(self, stacks(self.capture, "--debuginfod", url, env=environment))

        server.kill()
        server.wait()
        environment["DEBUGINFOD_CACHE_PATH"] = self.folder / "empty"
        result = tconv(self.capture, "--debuginfod", url, "-o", "-", env=environment)
        self.assertEqual(result.returncode, 0)
        self.assertIn(f"warning: {url}: could not be asked", result.stderr)
