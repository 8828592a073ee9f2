"""Reads the still picture as XML. test_flame_page.py has the page."""
from xml.etree import ElementTree

from harness import Case, tconv

NASTY = "</script><!--<img src=x onerror=alert(1)>&\"'\uffff"
STACKS = f"app;main;a_[i] 50\napp;main;{NASTY};read_[k] 30\napp;main;b;read_[k] 20\n".encode()


class Picture(Case):
    def test_boxes_are_as_wide_as_their_share_and_names_stay_text(self):
        picture = ElementTree.fromstring(tconv("-", "--format", "svg", "-o", "-", input=STACKS).stdout)
        widths = {box[0].text: float(box[1].get("width")) + 1 for box in picture.findall("{*}g")}
        self.assertAlmostEqual(widths["a (50.00%)"] * 2, widths["main (100.00%)"], delta=0.2)
        self.assertIn(NASTY.replace("\uffff", "\ufffd") + " (30.00%)", widths)
        self.assertEqual(picture.findall(".//{*}script"), [])

    def test_an_operator_keeps_its_class(self):
        stacks = b"app;some::rather::long::scope::Less::operator() 15\napp;rest 85\n"
        picture = ElementTree.fromstring(tconv("-", "--format", "svg", "-o", "-", input=stacks).stdout)
        self.assertIn("Less::operator()", [label.text for label in picture.findall("{*}g/{*}text")])
