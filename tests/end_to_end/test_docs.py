"""Holds the docs to what the program prints, and to the files that they link to."""
import re
import shlex

from harness import ROOT, SAMPLES, Case, tconv

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), SAMPLES / "README.md"]


def anchors_in(page):
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")
            for title in re.findall(r"^#+ (.*)", page.read_text(), re.M)}


class Docs(Case):
    def test_links_lead_somewhere(self):
        for page in PAGES:
            for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
                target = page.parent / path if path else page
                self.assertTrue(target.exists(), (page, path))
                if anchor:
                    self.assertIn(anchor, anchors_in(target), page)

    def test_output_shown_for_the_samples_is_real(self):
        (self.folder / "samples").symlink_to(SAMPLES)
        example = re.compile(r"```console\n\$ tconv ([^\n]*samples/[^\n]*)\n(.*?)```", re.S)
        shown = [each for page in PAGES for each in example.findall(page.read_text())]
        self.assertGreater(len(shown), 2)
        for command, expected in shown:
            result = tconv(*shlex.split(command), cwd=self.folder)
            self.assertEqual(result.stdout.decode() + result.stderr, expected)
