"""Drives the page in headless Chromium, and reads the still picture as XML."""
import random
from xml.etree import ElementTree

from harness import DEMO, Case, seen_in_browser, tconv

NASTY = "</script><!--<img src=x onerror=alert(1)>&\"'\uffff"
STACKS = f"app;main;a_[i] 50\napp;main;{NASTY};read_[k] 30\napp;main;b;read_[k] 20\n".encode()
# A user's hands and eyes: it knows only what is on the screen.
HANDS = """
const shown = document.querySelector('canvas');
const at = (type, across, row) => {
  const {left, top, width} = shown.getBoundingClientRect();
  shown.dispatchEvent(new MouseEvent(type, {clientX: left + across * width, clientY: top + row * 19 + 9}));
};
const point = (across, row) => {
  at('mousemove', across, row);
  return [...document.querySelectorAll('#tip:not([hidden]) div')].map(line => line.textContent);
};
const colour = (across, row) => [...shown.getContext('2d').getImageData(across * shown.width, row * 19 + 2, 1, 1).data];
const press = id => document.getElementById(id).click();
const type = text => {
  Object.assign(document.getElementById('search'), {value: text}).dispatchEvent(new Event('input'));
  return document.getElementById('matched').textContent;
};
"""


class Page(Case):
    def see(self, script, *arguments, **options):
        """Runs `script` in the page, and gives what it returns."""
        page = self.folder / "flame.html"
        self.assertEqual(tconv(*arguments, "-o", page, **options).returncode, 0)
        with page.open("a") as file:
            file.write(f"<script>document.body.dataset.seen = JSON.stringify((() => {{{HANDS}{script}}})())</script>")
        return seen_in_browser(page.as_uri(), self.folder)

    def test_hover_zoom_search_invert_and_themes(self):
        seen = self.see("""
            const seen = {name: point(0.1, 3)[0], images: document.images.length, inlined: point(0.5, 3)};
            seen.colours = [colour(0.5, 2), colour(0.5, 3), colour(0.1, 4)];
            at('click', 0.9, 3);
            seen.zoomed = point(0.1, 3)[0];
            press('reset');
            seen.matched = ['^re.d$', '(1', 'main|read', ''].map(type);
            press('invert');
            seen.inverted = [point(0.2, 1).slice(0, 2), point(0.1, 2)[0], point(0.45, 2)[0]];
            const light = getComputedStyle(document.body).backgroundColor;
            press('theme');
            seen.themes = [light, getComputedStyle(document.body).backgroundColor];
            return seen;""", "-", input=STACKS)
        self.assertEqual((seen["name"], seen["images"], seen["zoomed"]), (NASTY, 0, "b"))
        self.assertEqual(seen["inlined"], ["a", "50 events (50.0%), of which its own 50 events (50.0%)", "inlined"])
        own, inlined, kernel = seen["colours"]
        self.assertGreater(inlined[2], own[2] + 40)
        self.assertTrue(kernel[2] > kernel[0] and own[0] > own[2])
        self.assertEqual(seen["matched"], ["50.0% matched", "30.0% matched", "100.0% matched", ""])
        self.assertEqual(seen["inverted"], [["read", "50 events (50.0%)"], NASTY, "b"])
        self.assertNotEqual(*seen["themes"])

    def test_tooltips_have_file_and_line(self):
        self.assertRegex("\n".join(self.see("return point(0.1, 4)", *DEMO)), r"measure\n.*\n.*waves.cpp:12\nwaves$")

    def test_a_diff_is_red_where_it_costs_more(self):
        (self.folder / "before").write_text("app;main;a 20\napp;main;b;read 60\n")
        tip, more, less = self.see("return [point(0.5, 3), colour(0.5, 3), colour(0.9, 3)]",
                                   "diff", self.folder / "before", "--to", "-", input=STACKS)
        self.assertIn("20 events before: +150.0%", tip)
        self.assertTrue(more[0] > more[2] and less[2] > less[0])

    def test_100000_distinct_stacks(self):
        dice = random.Random(1)
        text = "".join(f"app;{';'.join(f'f{dice.randrange(4 + depth * depth)}' for depth in range(9))};g{index} 1\n"
                       for index in range(100_000))
        self.assertEqual(self.see("press('invert'); return [type('^g1$|^g2'), point(0.5, 0)[1]]", "-",
                                  input=text.encode()), ["11.1% matched", "100,000 events (100.0%)"])


class Picture(Case):
    def test_boxes_are_as_wide_as_their_share_and_names_stay_text(self):
        picture = ElementTree.fromstring(tconv("-", "--format", "svg", "-o", "-", input=STACKS).stdout)
        widths = {box[0].text: float(box[1].get("width")) + 1 for box in picture.findall("{*}g")}
        self.assertAlmostEqual(widths["a (50.00%)"] * 2, widths["main (100.00%)"], delta=0.2)
        self.assertIn(NASTY.replace("\uffff", "\ufffd") + " (30.00%)", widths)
        self.assertEqual(picture.findall(".//{*}script"), [])
