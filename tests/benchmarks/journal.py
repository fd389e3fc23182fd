"""The record at the usual size and ten times that: `python -m tests.benchmarks.journal [EVENTS ...]`."""

import io
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from datetime import date
from pathlib import Path

import keyring
import keyring.backends.fail
import numpy as np
import psutil
from PIL import Image, ImageDraw

from handrail.domain.actions import Type
from handrail.domain.archive import Query
from handrail.domain.pixels import decode
from handrail.journal import bundle, chain, decisions, erasure, ledger, oversight, schema, search, upkeep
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
    return script.id


def show(what, figure):
    print(f"  {what:<50}{figure}", flush=True)


def quick(what, work, times=5):
    taken = []
    for _ in range(times):
        began = time.perf_counter()
        work()
        taken.append(time.perf_counter() - began)
    show(what, f"{statistics.median(taken) * 1000:,.2f} ms")


def long(what, work):
    """`work` takes a progress function, at whose calls memory is sampled."""
    process, began, cpu = psutil.Process(), time.perf_counter(), time.process_time()
    before = most = process.memory_info().rss

    def sample(*_):
        nonlocal most
        most = max(most, process.memory_info().rss)

    work(sample)
    times = f"{time.perf_counter() - began:,.1f} s ({time.process_time() - cpu:,.1f} s of CPU)"
    show(what, f"{times}, memory +{(most - before) / 2**20:.0f} MB")


def history(home, events):
    with closing(Journal(home)) as journal:
        last = fill(journal, events)
        print(f"{events:,} events, {(home / 'journal.db').stat().st_size / 2**20:,.0f} MB")
        quick("Open History", lambda: (search.search(journal, Query()), search.filters(journal)))
        quick("Search for a word that is nowhere", lambda: search.search(journal, Query("zanzibar")))
        quick("Search for three words", lambda: search.search(journal, Query("pay invoice 77")))
        quick("Filter", lambda: search.search(journal, Query(reviewer="desk3", site="site7.example")))
        for days, first in ((30, date(2026, 5, 3)), (365, date(2025, 6, 2))):
            quick(
                f"Oversight of {days} days",
                lambda f=first: oversight.oversight(journal, f, date(2026, 6, 1), NOON),
            )
        command, variables = [sys.executable, "-m", "handrail", "sessions"], {"HANDRAIL_HOME": str(home)}
        quick(
            "handrail sessions",
            lambda: subprocess.run(command, env=os.environ | variables, capture_output=True, check=True),
        )
        long("Verify the journal", lambda progress: verify_journal(journal, progress))
        everything = search.matching(journal, Query())
        long(
            "Export every decision",
            lambda p: decisions.export_decisions(journal, everything, home / "d.csv", p),
        )
        long("Erase a session", lambda _: erasure.erase(journal, last, NOON, "reviewer"))
        script = Script(journal)
        quick("Record a step: six synced appends and a frame", script.step, 50)
        quick("Of each append, signing", lambda: journal.signer.sign("event", "0" * 64), 200)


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


def one_session(home, steps):
    print(f"One session of {steps:,} steps, with drawn 1440×900 frames")
    with closing(Journal(home)) as journal:
        script, path = Script(journal, screens=desktop), home / "bundle.zip"
        frames = [script.step().state.proposal.frame.hash for _ in range(steps)]
        before = journal.frames.store.size(script.end())
        long("Compact, without its rests", lambda progress: list(map(progress, upkeep.compact(journal))))
        show("Size of the frames, against their PNGs", f"{journal.frames.store.size(script.id) / before:.2f}")
        order = iter(frames)
        quick(
            "Read a compacted frame as a PNG",
            lambda: journal.frames.get(script.id, next(order)),
            min(steps, 30),
        )
        long(
            "Export the bundle", lambda p: bundle.export_bundle(journal, script.id, path, "reviewer", NOON, p)
        )
        long(f"Verify the bundle, {path.stat().st_size / 2**20:,.0f} MB", lambda p: verify_bundle(path, p))


def main():
    keyring.set_keyring(keyring.backends.fail.Keyring())
    for events in map(int, sys.argv[1:] or (100_000, 1_000_000)):
        for measure, size in ((history, events), (one_session, max(events // 4_000, 5))):
            with tempfile.TemporaryDirectory() as folder:
                measure(Path(folder), size)


if __name__ == "__main__":
    main()
