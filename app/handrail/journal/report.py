"""A session as one page that needs nothing else, to read or to print."""

import base64
import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import jinja2
from PIL import Image

from handrail.domain import actions as a
from handrail.domain import events as e
from handrail.domain.proposal import Approval
from handrail.domain.timeline import Timeline
from handrail.domain.wording import visible
from handrail.journal import index
from handrail.journal.decisions import as_approved, in_full
from handrail.journal.manifest import Manifest, attachment_name
from handrail.resources import RESOURCES

_LONGEST_SIDE = 1600
_SAID = ("agent", "reasoning")


class Previews:
    """Smaller copies of the frames, which wait on disk until the page gets to them."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def keep(self, frame_hash: str, image: Image.Image) -> None:
        # By a whole factor, which is far quicker than resampling and keeps text sharp.
        smaller = image.reduce(math.ceil(max(image.size) / _LONGEST_SIDE))
        smaller.save(self._folder / f"{frame_hash}.jpg", quality=75)

    def take(self, frame_hash: str) -> str:
        """In base64, the first time. After that the page refers back to it."""
        path = self._folder / f"{frame_hash}.jpg"
        if not path.exists():
            return ""
        content = path.read_bytes()
        path.unlink()
        return base64.b64encode(content).decode()


def _plain(text: str) -> str:
    """Every text on the page goes through this, so that none can hide characters or reorder its line."""
    return visible(text).replace("⏎\n", "\n")


def _moment(at: float, form: str = "%Y-%m-%d %H:%M:%S UTC") -> str:
    return datetime.fromtimestamp(at, UTC).strftime(form)


def _items(session: str, records: Iterable[e.Record], progress: Callable[[int], None]) -> Iterator[Any]:
    timeline, last_frame = Timeline(), ""
    for state, record in index.states(session, records):
        progress(record.seq)
        entries, event = timeline.add(record), record.event
        if isinstance(event, e.Proposed):
            last_frame = event.proposal.frame.hash
            yield {"kind": "proposal", "at": record.at, "proposal": event.proposal}
        elif decided := index.as_decided(state, event):
            edit = decided.decision if decided.edited else None
            yield {
                "kind": "decision",
                "at": record.at,
                "entry": entries[0],
                "event": decided,
                "waited": record.at - state.proposed_at,
                "edits": as_approved(edit, state) if isinstance(edit, Approval) else [],
            }
        elif isinstance(event, e.Observed | e.DoubtShown):
            if event.frame.hash != last_frame:
                last_frame = event.frame.hash
                yield {"kind": "screen", "at": record.at, "frame": event.frame}
        else:
            yield from ({"kind": "line", "at": record.at, "entry": entry} for entry in entries)


def _by_step(items: Iterator[Any]) -> Iterator[Any]:
    """What the agent saw and said just before a proposal belongs to it, and is not shown twice."""
    held: list[Any] = []
    for item in items:
        if item["kind"] == "screen" or (item["kind"] == "line" and item["entry"].kind in _SAID):
            held.append(item)
            continue
        if item["kind"] == "proposal":
            item["said"] = [each["entry"] for each in held if each["kind"] == "line"]
            held = [each for each in held if each.get("frame") not in (None, item["proposal"].frame)]
        yield from held
        yield item
        held = []
    yield from held


def render(
    manifest: Manifest,
    records: Callable[[], Iterable[e.Record]],
    previews: Previews,
    progress: Callable[[int], None],
) -> Iterator[str]:
    counts, people, erasure = Counter[str](), dict[str, None](), None
    for state, record in index.states(manifest.session, records()):  # noqa: B007 (the last is the end state)
        if isinstance(event := record.event, e.Decided):
            counts[index.verdict(event) if event.by.kind == "person" else "automatic"] += 1
            people |= {event.by.name: None} if event.by.kind == "person" else {}
        elif isinstance(event, e.Endorsed):
            people[event.by] = None
        elif isinstance(event, e.Erased):
            erasure = record
    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader(RESOURCES / "report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters |= {"plain": _plain, "moment": _moment}
    pages.globals |= {"in_full": in_full, "points": a.points, "attachment_name": attachment_name}
    return pages.get_template("report.html").generate(
        manifest=manifest,
        session=state,
        counts=counts,
        people=people,
        erasure=erasure,
        previews=previews,
        entries=_by_step(_items(manifest.session, records(), progress)),
    )
