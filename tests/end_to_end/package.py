"""Imports the Python package: the build tree's, unless $TCONV_FLEET names the script of an installed one."""
import importlib
import os
import sys
from pathlib import Path

from harness import TCONV

FLEET = Path(os.environ.get("TCONV_FLEET", TCONV.parent / "tconv-fleet"))
if "TCONV_FLEET" not in os.environ:
    sys.path.insert(0, str(TCONV.parent / "python"))
    os.environ["PYTHONPATH"] = sys.path[0]
os.environ["PYTHONDONTWRITEBYTECODE"] = "1"

package = importlib.import_module("tconv")
