"""Names for addresses, with no capture."""
from __future__ import annotations

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from . import _core
from .errors import diagnostics_in, warn_of
from .options import NameOptions, Path, load_options

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Frame(NamedTuple):
    function: str
    file: str  # Empty if unknown.
    line: int  # Zero if unknown.


def symbolize(binary: Path, addresses: Iterable[int], *, file_offsets: bool = False,
              **options: Unpack[NameOptions]) -> list[list[Frame]]:
    """For each address as linked, its frames: the innermost inlined one first, or none if it has no name.

    Give all addresses at once, since each call reads the debug information. For a return address, subtract one.
    """
    frames, diagnostics = _core.symbolize(os.fsdecode(binary), addresses, file_offsets,
                                          load_options(options, "naming"), Frame)
    warn_of(diagnostics_in(diagnostics))
    return frames
