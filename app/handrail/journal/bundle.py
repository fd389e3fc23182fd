"""Writing one session's signed evidence bundle."""

import hashlib
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import msgspec
import sqlalchemy as sa
from PIL import Image

from handrail.domain import actions as a
from handrail.domain import events as e
from handrail.domain.archive import Progress
from handrail.domain.errors import NotAllowed
from handrail.domain.png import PngEncoder
from handrail.domain.wording import MASK
from handrail.journal import chain, decisions, report
from handrail.journal import manifest as m
from handrail.journal.checking import Walk
from handrail.journal.journal import Journal, row_of
from handrail.journal.output import draft_of
from handrail.journal.schema import events
from handrail.journal.verify import check_session


class _Zip:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self.files: dict[str, str] = {}

    def add(self, name: str, pieces: Iterable[bytes]) -> None:
        if name in self.files:
            return
        digest = hashlib.sha256()
        with self._archive.open(name, "w", force_zip64="/" not in name and "manifest" not in name) as file:
            for piece in pieces:
                digest.update(piece)
                file.write(piece)
        self.files[name] = digest.hexdigest()


def _lines(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        yield from file


def export_bundle(journal: Journal, session: str, path: Path, by: str, at: float, progress: Progress) -> None:
    """The session is checked first, so that a changed record is never signed afresh."""
    signer = journal.signer.load()
    with draft_of(path, journal.home) as draft, zipfile.ZipFile(draft, "w") as archive:
        bodies, texts, table = (draft.with_name(name) for name in (m.EVENTS, m.TEXTS, m.DECISIONS))
        row, walk = _copy_chain(journal, session, bodies, texts)

        def records() -> Iterator[e.Record]:
            pairs = zip(_lines(bodies), _lines(texts), strict=True)
            entries = ((body[:-1].decode(), text.decode()) for body, text in pairs)
            return Walk(session, row["seq"], row["head"]).records(entries)

        if row["closed_at"] is None and any(_holds_secret(record.event) for record in records()):
            raise NotAllowed("The current step holds a password or key. Export once that step has finished.")
        decisions.write_csv(decisions.rows_of(session, records()), table)
        bundle, total = _Zip(archive), len(walk.frames) + row["seq"]
        for file in (bodies, texts, table):
            bundle.add(file.name, _lines(file))
        for attachment in walk.attachments:
            bundle.add(m.attachment_name(attachment), [journal.frames.get_file(session, attachment.key)])
        previews, encoder = report.Previews(draft.parent), PngEncoder()
        for done, frame_hash in enumerate(walk.frames):
            progress(done, total)
            picture = journal.frames.picture(session, frame_hash)
            image = Image.fromarray(picture.pixels)
            png = picture.png or encoder.encode(picture.pixels.data, *image.size)
            bundle.add(m.frame_name(frame_hash), [png])
            previews.keep(frame_hash, image)
        manifest = m.Manifest(
            m.FORMAT, m.VERSION, session, row["seq"], row["head"], row["signer"], row["signature"],
            signer, at, chain.valid(by), bundle.files,
        )  # fmt: skip
        page = report.render(manifest, records, previews, lambda seq: progress(len(walk.frames) + seq, total))
        bundle.add(m.REPORT, (piece.encode() for piece in page))
        signed = chain.canonical(msgspec.to_builtins(manifest))
        signature = journal.signer.sign("bundle", chain.digest("bundle", signed))["signature"]
        bundle.add(m.MANIFEST, [signed.encode()])
        bundle.add(m.SIGNATURE, [signature.encode()])


def _copy_chain(journal: Journal, session: str, bodies: Path, texts: Path) -> tuple[sa.RowMapping, Walk]:
    """In one short read, so that a running session is neither held up nor caught half-way."""
    query = sa.select(events.c.body, events.c.texts).filter_by(session=session).order_by(events.c.seq)
    with (
        journal.database.reading() as connection,
        bodies.open("wb") as body_file,
        texts.open("wb") as text_file,
    ):
        row = row_of(connection, session)
        walk = check_session(connection, session, None if journal.shared else journal.signer.known())
        for body, stored in connection.execute(query):
            body_file.write(f"{body}\n".encode())
            text_file.write(f"{chain.write_texts(chain.read_texts(stored))}\n".encode())
    return row, walk


def _holds_secret(event: e.Event) -> bool:
    """A step's secrets are masked on disk only once it has finished."""
    if not isinstance(event, e.Proposed):
        return False
    return any(
        found.secret and MASK not in (action.text if isinstance(action, a.Type) else action.arguments)
        for action, found in zip(event.proposal.actions, event.proposal.assessments, strict=False)
        if isinstance(action, a.Type | a.CallFunction)
    )
