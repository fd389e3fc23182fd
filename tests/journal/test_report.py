from html.parser import HTMLParser

from tests.support.bundles import exported, unzipped
from tests.support.record import eventful

HOSTILE = "\"'></bdi></style><script>alert(1)</script><img src=x onerror=alert(1)>{{7*7}}\u202egnp.exe"


class Page(HTMLParser):
    def __init__(self, journal, folder, text):
        super().__init__()
        self.shape, self.links, self.text = [], [], ""
        bundle = exported(eventful(journal, text, by=text), folder / "b.zip")
        self.feed(unzipped(bundle)["report.html"].decode())

    def handle_starttag(self, tag, attributes):
        self.shape.append((tag, [name for name, _ in attributes]))
        self.links += [value for name, value in attributes if name in ("href", "src")]

    def handle_data(self, data):
        self.text += data


def test_hostile_text_in_every_field_stays_text(journal, tmp_path):
    plain, hostile = Page(journal, tmp_path, "Contoso"), Page(journal, tmp_path, HOSTILE)
    assert hostile.shape == plain.shape
    assert hostile.text.count(HOSTILE.replace("\u202e", "⟨U+202E⟩")) > 20
    assert "\u202e" not in hostile.text


def test_the_report_needs_nothing_else_and_tells_the_story(journal, tmp_path):
    page = Page(journal, tmp_path, "Contoso")
    assert len(page.links) == 5 and all(link.startswith("data:image/jpeg") for link in page.links)
    for told in (
        "Step 1: high risk", "Safety check: Contoso", "1 safety check acknowledged", "On screen for 3.0 s",
        "Edited and approved by Contoso", "Type “Contoso!”", "Denied by Contoso: Contoso", "took control",
    ):  # fmt: skip
        assert told in page.text
    assert "hunter2" not in page.text
