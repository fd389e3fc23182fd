"""`handrail self-test`: proves that this installation works, with a practice task in a throwaway home."""

import os
from typing import TYPE_CHECKING, Annotated

import typer

from handrail.domain.errors import HandrailError

if TYPE_CHECKING:
    import asyncio
    from pathlib import Path

    from handrail.domain.session import Session

_TEAM_EXTRA = ("psycopg", "procrastinate", "opentelemetry")


def self_test(
    name: Annotated[str, typer.Argument(help="Which practice task; the first by default.")] = "",
) -> None:
    """Approve every step of a practice task in the window, and fail if the site is left wrong."""
    import logging
    import tempfile
    from pathlib import Path

    from handrail.journal.journal import Journal
    from handrail.journal.verify import verify_journal

    # The user's own tenant, model and database have no part in this.
    for variable in [each for each in os.environ if each.startswith("HANDRAIL_")]:
        del os.environ[variable]
    with tempfile.TemporaryDirectory(prefix="handrail-self-test-") as folder:
        try:
            session = _practise(Path(folder), name)
        finally:
            logging.shutdown()  # Windows deletes no file that is open
        journal = Journal(Path(folder))
        try:
            verify_journal(journal)
        finally:
            journal.close()
    if not session.score:
        raise HandrailError(f"The practice session ended unfinished. {session.end_reason}")
    if not session.score.succeeded:
        raise HandrailError(f"The site was left wrong: {session.score.summary}")
    print(f"The site was left right, after {session.steps} steps: {session.score.summary}")
    print("The journal is intact.")
    _load_the_rest()


def _practise(home: "Path", name: str) -> "Session":
    from handrail.cli.window.desktop import open_window
    from handrail.domain.practice import practice_spec

    driving: list[asyncio.Task[Session]] = []

    def drive(session_id: str) -> None:
        import asyncio

        from handrail.ui.self_test import approve_practice

        driving.append(asyncio.create_task(approve_practice(session_id)))

    if open_window(home, practice_spec(name), drive) or not (driving and driving[0].done()):
        raise HandrailError("The window closed before the practice task was over.")
    return driving[0].result()


def _load_the_rest() -> None:
    """What practice never needs, and a frozen build could therefore lack unnoticed."""
    from importlib.metadata import entry_points
    from importlib.util import find_spec

    from PIL import features

    from handrail.agent.providers import connect
    from handrail.settings.model import Profile, Tenant
    from handrail.w365.tokens import azure_credential

    if not features.check_module("webp"):
        raise HandrailError("WebP is missing, so compacted frames could not be read.")
    backends = [backend.name for backend in entry_points(group="keyring.backends") if backend.load()]
    print(f"Keyring back ends: {', '.join(sorted(backends))}.")
    # Making a client sends nothing.
    for provider in ("azure", "foundry"):
        profile = Profile(provider=provider, model="self-test", endpoint="https://self-test.invalid")
        connect(profile, "", lambda: azure_credential(Tenant(), "", print), {})
    print("The Azure OpenAI and Foundry clients load.")
    if has_team_extra := find_spec("psycopg") is not None:
        import sqlalchemy

        sqlalchemy.create_engine("postgresql+psycopg://")
        print("The PostgreSQL driver loads.")
    print(f"Modules that load: {_import_everything(has_team_extra)}.")


def _import_everything(has_team_extra: bool) -> int:
    import importlib
    import pkgutil

    import handrail

    loaded = 0
    for module in pkgutil.walk_packages(handrail.__path__, "handrail."):
        if ".migrations" in module.name:  # only Alembic can run those
            continue
        try:
            importlib.import_module(module.name)
            loaded += 1
        except ModuleNotFoundError as error:
            if has_team_extra or not (error.name or "").startswith(_TEAM_EXTRA):
                raise
    return loaded
