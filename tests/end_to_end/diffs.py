"""What the tests of `tconv diff` share."""
import json

from harness import Case, tconv


class DiffCase(Case):
    def write(self, before, after):
        """Each is the text of a run, or a list of those."""
        sides = []
        for side, runs in ("before", before), ("after", after):
            sides += ["--to"] * (side == "after")
            for number, text in enumerate([runs] if isinstance(runs, str) else runs):
                sides.append(self.folder / f"{side}{number}")
                sides[-1].write_text(text)
        return sides

    def costs(self, *arguments):
        result = tconv("diff", "--json", "--weight", "samples", *arguments)
        self.assertEqual(result.returncode, 0, result.stderr)
        return sorted((row["name"], row["before"], row["after"]) for row in json.loads(result.stdout)["functions"])
