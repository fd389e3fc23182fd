"""What the first release wrote. The files in `format_1` are never written again."""

import shutil
from contextlib import closing
from pathlib import Path

import pytest

from handrail.domain.archive import ERASED, Query
from handrail.domain.fold import fold
from handrail.domain.replay import replay
from handrail.journal import search
from handrail.journal.journal import Journal
from tests.support.bundles import exported, handrail, unzipped
from tests.support.record import Script

RELEASED = Path(__file__).with_name("format_1")


@pytest.fixture
def old(home):
    shutil.unpack_archive(RELEASED / "home.zip", home)
    with closing(Journal(home)) as journal:
        yield journal


def test_its_journal_opens_whole_and_can_be_added_to(old):
    found = {each.task: each.id for each in search.search(old, Query()).sessions}
    states = {task: fold(session, old.records(session)) for task, session in found.items()}
    assert {task: (state.status, state.steps) for task, state in states.items()} == {
        "Contoso Straße": ("succeeded", 5),
        ERASED: ("succeeded", 5),
        "Export the report": ("waiting", 2),
    }
    paid = states["Contoso Straße"]
    assert [each.id for each in search.search(old, Query("STRASSE")).sessions] == [paid.id]
    assert old.frames.get_file(paid.id, paid.spec.row.attachments[0].key) == "%PDF Contoso Straße".encode()
    assert sum(bool(scene.proposal) for scene in replay(paid.id, old.records(paid.id)).scenes) == 5
    Script(old).step().end()
    status, said = handrail("verify")
    assert status == 0 and "Sessions checked: 4." in said


def test_its_bundle_verifies_and_is_exported_the_same_today(old, home, tmp_path):
    assert handrail("verify", RELEASED / "bundle.zip", "--key", home / "signers.txt")[0] == 0
    (session,) = search.matching(old, Query("contoso"))
    before, now = unzipped(RELEASED / "bundle.zip"), unzipped(exported(session, tmp_path / "now.zip"))
    assert before.keys() == now.keys()
    for name in ("events.jsonl", "texts.jsonl", "decisions.csv"):
        assert before[name] == now[name]
    assert handrail("verify", tmp_path / "now.zip")[0] == 0
