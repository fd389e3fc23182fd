"""The record, small and large: `python -m tests.benchmarks.journal [--quick]`.

The generated journals take minutes to write, so they are kept in `handrail-benchmarks` in the temporary
folder, or in the folder that HANDRAIL_BENCHMARK_JOURNALS names.
"""

import gc
import io
import os
import random
import shutil
import sys
import tempfile
import timeit
from contextlib import closing
from pathlib import Path
from statistics import median

import keyring
import keyring.backends.fail
import numpy as np
from PIL import Image, ImageDraw

from handrail.domain.actions import Type
from handrail.domain.archive import Query
from handrail.domain.pixels import decode
from handrail.journal import bundle, chain, decisions, erasure, ledger, schema, search, upkeep
from handrail.journal.bundle_check import verify_bundle
from handrail.journal.index import Index
from handrail.journal.journal import Journal
from handrail.journal.verify import verify_journal
from tests.support.record import NOON, Script, screen

STEPS = 16  # 102 events a session
YEAR = 365 * 86_400
TINY = screen("")


class Batch:
    """Takes a script's appends, and writes the same rows in bulk."""

    def __init__(self, journal):
        self.journal, self.frames, self.records = journal, self, []

    def put(self, *_):
        pass

    def append(self, _, record):
        self.records.append(record)

    def write(self, connection, session):
        head, rows, signer = "", [], self.journal.signer
        for record in self.records:
            body, texts = chain.link(session, record, head)
            head = chain.digest("event", body)
            stored = {"body": body, "hash": head, "texts": chain.write_texts(texts)}
            rows.append({"session": session, "seq": record.seq} | stored)
        index = Index(session, self.records)
        connection.execute(schema.events.insert(), rows)
        connection.execute(schema.sessions.insert(), index.row | {"head": head} | signer.sign("event", head))
        connection.execute(schema.decisions.insert(), index.decisions)
        connection.execute(schema.words.insert(), {"session": session, "seq": 0, "text": index.words[0]})
        for row in (rows[0], rows[-1]):
            ledger.add(connection, signer, session, row["seq"], row["hash"])
        self.journal.frames.put(session, TINY.frame.hash, TINY.png)
        # As upkeep leaves an ended session.
        connection.execute(
            schema.tidied.insert(), {"session": session, "seq": len(rows), "size": len(TINY.png)}
        )


def fill(journal, events):
    chance = random.Random(0)
    words = ["".join(chance.choices("etaoinshrdlu", k=chance.randint(3, 9))) for _ in range(5_000)]
    count = events // (6 * STEPS + 6)
    with journal.database.writing() as connection:
        for number in range(count):
            batch, at = Batch(journal), NOON - YEAR * (1 - number / count)
            script = Script(
                batch, f"Pay invoice {number}", at=at, by=f"desk{number % 9}", screens=lambda _: TINY
            )
            for _ in range(STEPS):
                says, site = " ".join(chance.choices(words, k=15)), f"site{number % 50}.example"
                script.step(Type(str(chance.random())), says=says, site=site, shown=chance.uniform(0.3, 6))
            batch.write(connection, script.end())
    journal.database.purge()


def grown(events):
    """The home folder of a year's work."""
    keyring.set_keyring(keyring.backends.fail.Keyring())
    kept = os.environ.get("HANDRAIL_BENCHMARK_JOURNALS") or Path(tempfile.gettempdir(), "handrail-benchmarks")
    home, draft = Path(kept, str(events)), Path(kept, f"{events}.part")
    if not home.exists():
        shutil.rmtree(draft, ignore_errors=True)
        with closing(Journal(draft)) as journal:
            fill(journal, events)
        draft.rename(home)
    return home


def sizes(quick):
    return 1_000, 100_000 if quick else 1_000_000


def show(found):
    print(f"{'ms':<72}{'median':>10}{'worst':>10}")
    for what, seconds in found:
        print(f"{what:<72}{median(seconds) * 1000:10,.1f}{max(seconds) * 1000:10,.1f}")


def timed(work, times=1):
    return timeit.repeat(work, "gc.enable()", number=1, repeat=times, globals={"gc": gc})


def unheeded(*_):
    pass


def whole_journal(events, scratch):
    size = f"{events:,} events"
    with closing(Journal(grown(events))) as journal:
        yield f"Verify the journal, {size}", timed(lambda: verify_journal(journal))
        everything, path = search.matching(journal, Query()), scratch / "decisions.csv"
        yield (
            f"Export every decision, {size}",
            timed(lambda: decisions.export_decisions(journal, everything, path, unheeded)),
        )
        session = Script(journal).step().end()
        yield (
            f"Erase a session's content, {size}",
            timed(lambda: erasure.remove_content(journal, session, NOON, "reviewer")),
        )
        yield f"Rewrite the journal after that, {size}", timed(lambda: erasure.finish_erasures(journal))


def desktop(step):
    """A page of text and a photo-like patch. One field changes each step, and the page every fifth."""
    chance = random.Random(step // 5)
    image = Image.new("RGB", (1440, 900), "#f4f5f7")
    noise = np.random.default_rng(step // 5).integers(0, 256, (20, 30, 3), np.uint8)
    image.paste(Image.fromarray(noise).resize((300, 200), Image.Resampling.BICUBIC), (1100, 40))
    draw = ImageDraw.Draw(image)
    for line in range(30):
        text = "".join(chance.choices("etaoinshrdlu 0123", k=110))
        draw.text((40, 70 + line * 27), text, fill="#222222", font_size=16)
    draw.text((40, 20), f"Typed in step {step}", fill="navy", font_size=18)
    png = io.BytesIO()
    image.save(png, "PNG")
    return decode(png.getvalue())


def one_session(steps, scratch):
    size, path = f"{steps:,} steps at 1440×900", scratch / "bundle.zip"
    with closing(Journal(scratch / str(steps))) as journal:
        script = Script(journal, screens=desktop)
        for _ in range(steps):
            script.step()
        session = script.end()
        yield f"Compact the screenshots, {size}", timed(lambda: list(upkeep.compact(journal)))
        yield (
            f"Export a bundle, {size}",
            timed(lambda: bundle.export_bundle(journal, session, path, "reviewer", NOON, unheeded)),
        )
        yield f"Verify a bundle, {size}", timed(lambda: verify_bundle(path, unheeded))


def rows(quick):
    with tempfile.TemporaryDirectory() as folder:
        found = [row for events in sizes(quick) for row in whole_journal(events, Path(folder))]
        return found + [
            row for steps in (10, 50 if quick else 250) for row in one_session(steps, Path(folder))
        ]


if __name__ == "__main__":
    show(rows("--quick" in sys.argv))
