"""Has CMake build the package's native part. $CMAKE_ARGS may hold further options."""
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

ROOT = Path(__file__).resolve().parent
BUILD = ROOT / f"build-{sys.implementation.cache_tag}"


class BuildWithCMake(build_ext):  # type: ignore[misc]
    def build_extension(self, extension: Extension) -> None:
        if not shutil.which("cmake"):
            sys.exit("tconv needs CMake, a C++ compiler and some libraries to build; see docs/python.md")
        generator = ["-GNinja"] if shutil.which("ninja") else []
        jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or str(len(os.sched_getaffinity(0)))
        package = Path(self.get_ext_fullpath(extension.name)).resolve().parent
        steps = [["--fresh", *generator, f"-S{ROOT}", f"-B{BUILD}", "-DTCONV_BUILD_TESTS=OFF",
                  "-DTCONV_BUILD_PYTHON=ON", f"-DPython3_EXECUTABLE={sys.executable}",
                  *shlex.split(os.environ.get("CMAKE_ARGS", ""))],
                 ["--build", str(BUILD), "--target", "tconv_python", "--parallel", jobs],
                 ["--install", str(BUILD), "--component", "python", "--strip", "--prefix", str(package)]]
        # Checkouts in different places then share compiled objects.
        environment = {"CCACHE_BASEDIR": str(ROOT), "CCACHE_NOHASHDIR": "1", **os.environ}
        for step in steps:
            subprocess.run(["cmake", *step], check=True, env=environment)


setup(version=re.findall(r"project\(tconv VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[0],
      ext_modules=[Extension("tconv._core", sources=[])],
      cmdclass={"build_ext": BuildWithCMake},
      options={"build": {"build_base": f"{BUILD.name}/setuptools"}})
