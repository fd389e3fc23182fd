"""`handrail export`, `verify`, `erase` and `key`."""

import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from handrail.domain.archive import Progress, Query, Verdict
from handrail.domain.errors import HandrailError
from handrail.domain.wording import excerpt
from handrail.settings.home import home_folder, make_private

if TYPE_CHECKING:
    from handrail.journal.journal import Journal


def export(
    session: Annotated[
        str, typer.Argument(help="A session's id or its beginning; `all` for every session's decisions.")
    ],
    out: Annotated[Path, typer.Option(help="A .csv or .jsonl name gives decisions; any other, a bundle.")],
) -> None:
    """Write a session's signed evidence bundle, or its decisions."""
    from handrail.journal import bundle, decisions, search

    with closing(_journal()) as journal, _progress("Exporting") as progress:
        as_table = out.suffix.lower() in decisions.SUFFIXES
        if session == "all" and not as_table:
            raise HandrailError("A bundle holds one session. For all decisions, give a .csv or .jsonl name.")
        chosen = (
            search.matching(journal, Query())
            if session == "all"
            else [search.session_named(journal, session)]
        )
        if as_table:
            count = decisions.export_decisions(journal, chosen[::-1], out, progress)
            done = f"Wrote {out}. Decisions: {count:,}."
        else:
            bundle.export_bundle(journal, chosen[0], out, _reviewer(journal), time.time(), progress)
            done = f"Wrote {out}, signed by {journal.signer.load()}"
    print(done)


def verify(
    file: Annotated[Path | None, typer.Argument(help="A bundle. With none, the whole journal.")] = None,
    key: Annotated[
        list[str] | None, typer.Option(help="The signer to expect: a key, or a file of keys. Repeatable.")
    ] = None,
    head: Annotated[str, typer.Option(help="A head that an earlier check of the journal printed.")] = "",
) -> None:
    """Check a bundle or the journal. The exit status is 0 only if it is intact."""
    from handrail.cli.wiring.journals import existing_journal
    from handrail.journal import verdicts

    keys = {found for given in key or () for found in _keys(given)}
    if file and head:
        raise HandrailError("--head is for the journal. A bundle is checked with --key.")
    with _progress("Checking") as progress:
        if file:
            verdict = verdicts.on_bundle(file, home_folder(), progress, keys)
        elif journal := existing_journal(home_folder()):
            with closing(journal):
                verdict = verdicts.on_journal(journal, progress, keys, _hex(head) if head else "")
        elif head or (home_folder() / "heads.txt").exists():
            verdict = Verdict(False, f"The journal is NOT intact. It is gone from {home_folder()}.")
        else:
            verdict = Verdict(True, f"There is no journal in {home_folder()} yet. Sessions checked: 0.")
    print(verdict.text)
    raise typer.Exit(0 if verdict.intact else 1)


def erase(
    session: Annotated[str, typer.Argument(help="A session's id or its beginning.")],
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
) -> None:
    """Remove an ended session's screenshots, attachments and text for good."""
    from handrail.journal import erasure, search

    with closing(_journal()) as journal:
        session = search.session_named(journal, session)
        if not yes:
            typer.confirm(f"Erase the content of session {session}? This cannot be undone.", abort=True)
        erasure.erase(journal, session, time.time(), _reviewer(journal))
    print(f"The content of session {session} is erased.")


def key() -> None:
    """Print the public key that this user's records are signed with."""
    from handrail.journal.signing import Signer

    make_private(home_folder())
    print(Signer(home_folder()).load())


def _journal() -> "Journal":
    from handrail.cli.wiring.journals import existing_journal

    if journal := existing_journal(home_folder()):
        return journal
    raise HandrailError("There are no sessions yet.")


def _reviewer(journal: "Journal") -> str:
    from handrail.cli.wiring.accounts import Accounts
    from handrail.settings.store import SettingsStore

    return journal.login or Accounts(SettingsStore(home_folder())).reviewer()


def _hex(given: str) -> str:
    from handrail.journal.signing import KEY

    if not KEY.fullmatch(given.strip().lower()):
        raise HandrailError(f"“{excerpt(given, 80)}” is not 64 hexadecimal digits.")
    return given.strip().lower()


def _keys(given: str) -> list[str]:
    from handrail.journal.signing import KEY

    if KEY.fullmatch(given.strip().lower()):
        return [_hex(given)]
    try:
        with Path(given).open(encoding="utf-8", errors="replace") as file:
            found: list[str] = KEY.findall(file.read(2**20).lower())
    except OSError:
        found = []
    if not found:
        raise HandrailError(
            f"“{excerpt(given, 80)}” is neither a key nor a file that holds one. "
            "A key is the 64 digits that `handrail key` prints."
        )
    return found


@contextmanager
def _progress(doing: str) -> Iterator[Progress]:
    shown = ""

    def show(done: int, total: int) -> None:
        nonlocal shown
        line = f"{doing}: {100 * done // max(total, 1)}%"
        if line != shown and sys.stderr.isatty():
            shown = line
            print(line, end="\r", file=sys.stderr, flush=True)

    try:
        yield show
    finally:
        if shown:
            print(" " * len(shown), end="\r", file=sys.stderr, flush=True)
