import io
import shutil
import sqlite3
import threading
from contextlib import closing
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from handrail.domain import events as e
from handrail.domain.errors import HandrailError, JournalError
from handrail.domain.pixels import decode
from handrail.journal import packing, upkeep
from handrail.journal.journal import RESERVE, Journal
from handrail.journal.verify import verify_journal
from tests.support.bundles import handrail
from tests.support.record import NOON, Script, eventful
from tests.support.rig import rig


def picture(pixels):
    png = io.BytesIO()
    Image.fromarray(pixels).save(png, "PNG")
    return decode(png.getvalue())


def busy_screen(step):
    pixels = np.random.default_rng(0).integers(0, 256, (120, 160, 3), np.uint8)
    pixels[step : step + 4, 10:40] = step
    return picture(pixels)


@given(st.integers(1, 40), st.integers(1, 40), st.integers(0, 2**32), st.floats(0, 0.1))
def test_packing_loses_no_pixel(width, height, seed, share):
    chance = np.random.default_rng(seed)
    base = chance.integers(0, 256, (height, width, 3), np.uint8)
    later = np.where(chance.random((height, width, 1)) < share, ~base, base)
    later[0, 0, 0] = base[0, 0, 0] ^ 1
    packed, _ = packing.pack(picture(later), picture(base))
    assert (decode(packing.plain_png(packing.unpack(packed, lambda _: base))).pixels == later).all()


def test_closed_sessions_shrink_and_running_ones_keep_their_pngs(journal):
    closed, running = Script(journal, screens=busy_screen), Script(journal, screens=busy_screen).step()
    for _ in range(8):
        closed.step()
    before = journal.frames.store.size(closed.end())
    next(upkeep.compact(journal))  # a run that is cut short
    list(upkeep.compact(journal))
    assert journal.frames.store.size(closed.id) < before / 3
    for frame in (busy_screen(step).frame for step in range(8)):
        assert decode(journal.frames.get(closed.id, frame.hash)).frame == frame
    assert journal.frames.get(running.id, busy_screen(0).frame.hash) == busy_screen(0).png
    assert (verify_journal(journal), list(upkeep.compact(journal))) == (2, [])


def test_the_upkeep_thread_applies_retention(journal, monkeypatch):
    session, done = Script(journal, at=1e9).step().end(), threading.Event()
    monkeypatch.setattr(upkeep, "_FIRST_WAIT", 0)
    monkeypatch.setattr(upkeep, "compact", lambda _: done.set() or iter(()))
    running = upkeep.Upkeep(journal, lambda: 30)
    assert done.wait(60)
    running.stop()
    assert journal.records(session)[-1].event == e.Erased()


def free_space(monkeypatch, free):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=free))


def test_days_left_follow_the_last_week(journal, home, monkeypatch):
    session = Script(journal, at=NOON - 2 * 86_400).step().end()
    used = (home / "journal.db").stat().st_size + journal.frames.store.size(session)
    free_space(monkeypatch, RESERVE + 10 * used)
    found = upkeep.storage(journal, 0, NOON)
    assert (found.used_bytes, found.days_left, found.full) == (used, pytest.approx(20), False)
    assert upkeep.storage(journal, 7, NOON).days_left is None


async def test_a_nearly_full_disk_refuses_new_sessions_while_running_ones_go_on(home, monkeypatch):
    async with rig(home, monkeypatch) as r:
        running = Script(r.engine.journal)
        free_space(monkeypatch, RESERVE + 1)
        with pytest.raises(HandrailError, match="nearly full"):
            await r.practice("pay-invoice")
        running.step().end()
        assert len(r.engine.journal.summaries()) == 1


def test_any_text_comes_back_as_it_went_in(journal):
    @settings(max_examples=12)
    @given(st.text(st.characters(), min_size=1))
    def kept(text):
        records = journal.records(Script(journal, text, by=text).step(deny=text, site=text).end())
        assert records[0].event.spec.task == text.encode(errors="replace").decode()

    kept()
    Script(journal, "\0\ud800", by="\0\ud800").step(deny="\udc00", site="\ud800").end()
    assert verify_journal(journal)


def test_an_append_names_the_place_that_it_expects(journal):
    script = Script(journal)
    with pytest.raises(JournalError, match="Something else has written"):
        journal.append(script.state, e.Record(script.state.seq, NOON, e.Recovered()))


def test_looking_makes_no_journal(home):
    assert handrail("sessions", "--json") == (0, "[]\n")
    assert handrail("verify")[0] == 0
    assert not home.exists()


@pytest.mark.parametrize("fault", ["newer", "garbage", "cut short", "another program's"])
def test_a_damaged_or_newer_journal_is_explained_and_left_as_it_is(home, fault):
    with closing(Journal(home)) as journal:
        eventful(journal)
    path = home / "journal.db"
    with closing(sqlite3.connect(path, isolation_level=None)) as sql:
        if fault == "newer":
            sql.execute("UPDATE alembic_version SET version_num = '99'")
        if fault == "another program's":
            sql.executescript("PRAGMA journal_mode=DELETE; DROP TABLE alembic_version")
    if fault in ("garbage", "cut short"):
        path.write_bytes(b"not a database" * 99 if fault == "garbage" else path.read_bytes()[:20_000])
    before = path.read_bytes()
    for command in ("sessions", "verify"):
        status, said = handrail(command)
        assert (status, "journal" in said, "newer Handrail" in said) == (1, True, fault == "newer"), said
    assert path.read_bytes() == before
