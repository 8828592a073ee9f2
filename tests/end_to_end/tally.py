"""Keeps count of the tests that could not run, which CTest would show as passed.

`tally.py FOLDER MODULE` runs a module's tests and notes those in FOLDER. Under CI they fail it.
`tally.py FOLDER` prints all that was noted.
"""
import collections
import json
import os
import sys
import unittest
from pathlib import Path

# Starts the reason of a test that no installed tool could make run.
DOES_NOT_APPLY = "does not apply: "


def run_module(folder, module):
    result = unittest.main(None, argv=["tally", "-v", module], exit=False).result
    # One test can be skipped for several of its cases.
    skipped = sorted({(getattr(test, "test_case", test).id(), reason) for test, reason in result.skipped})
    folder.mkdir(parents=True, exist_ok=True)
    (folder / module).write_text(json.dumps(skipped))
    lacks_tools = any(not reason.startswith(DOES_NOT_APPLY) for _, reason in skipped)
    if lacks_tools and os.environ.get("CI"):
        print("Under CI, every test must run.", file=sys.stderr)
        return False
    return result.wasSuccessful()


def print_tally(folder):
    modules_by_reason = collections.defaultdict(list)
    for path in sorted(folder.glob("*")):
        for _, reason in json.loads(path.read_text()):
            modules_by_reason[reason].append(path.name)
    if modules_by_reason:
        print("\nTests, or parts of them, that did not run:")
    for reason, modules in sorted(modules_by_reason.items()):
        print(f"{len(modules):5} {reason} ({', '.join(sorted(set(modules)))})")


if __name__ == "__main__":
    if len(sys.argv) > 2:
        sys.exit(not run_module(Path(sys.argv[1]), sys.argv[2]))
    print_tally(Path(sys.argv[1]))
