"""`handrail doctor`: each link of the set-up in turn."""

from collections.abc import AsyncIterator
from typing import TYPE_CHECKING

import typer

from handrail.domain.errors import HandrailError

if TYPE_CHECKING:
    from handrail.cli.wiring.checks import Verdict
    from handrail.settings.store import SettingsStore
    from handrail.ui.admin.protocol import Finding

_COLOURS = {"ok": "green", "warning": "yellow", "failed": "red", "skipped": None}


def doctor() -> None:
    """Check the set-up and say how to mend what is broken. It takes no Cloud PC."""
    import asyncio

    if failures := asyncio.run(_report()):
        typer.echo(f"\nTo mend: {', '.join(failures)}.")
        raise typer.Exit(1)
    typer.echo("\nNothing is broken.")


async def _report() -> list[str]:
    failures = []
    async for finding in _findings():
        outcome = typer.style(f"{finding.outcome:<8}", fg=_COLOURS[finding.outcome])
        typer.echo(f"{outcome} {finding.link:<14} " + finding.text.replace("\n", "\n" + " " * 24))
        if finding.outcome == "failed":
            failures.append(finding.link)
    return failures


async def _findings() -> AsyncIterator["Finding"]:
    from handrail.cli.wiring import checks
    from handrail.cli.wiring.accounts import Accounts
    from handrail.cli.wiring.journals import team_url
    from handrail.settings.home import home_folder
    from handrail.settings.store import SettingsStore
    from handrail.ui.admin.protocol import Finding

    store = SettingsStore(home_folder())
    accounts = Accounts(store)
    yield (libraries := await checks.judged("Libraries", _libraries()))
    yield await checks.judged("Keyring", _keyring())
    yield (readable := await checks.judged("Settings", _settings(store)))
    if readable.outcome == "failed":
        return
    settings = store.load()
    if team_url():
        yield await checks.judged("Team", _team(store))
    yield await checks.judged("Rules", _rules(store))
    async for finding in checks.windows_365(accounts, settings.w365):
        yield finding
    for name, profile in settings.profiles.items():
        link = "Model" if len(settings.profiles) == 1 else f"Model ({name})"
        if store.has_model(name):
            yield await checks.judged(link, checks.model(accounts, profile, settings.w365))
        else:
            text = "Not set up. Practice needs none; for real tasks, fill in Settings, Agents."
            yield Finding(link, "skipped", text)
    if libraries.outcome == "ok":
        yield await checks.judged("Video", _codecs(needed=settings.w365.is_set_up))


async def _libraries() -> "Verdict":
    from handrail.ui.system_libraries import missing_library_advice

    advice = missing_library_advice()
    return ("failed", advice) if advice else ("ok", "Everything that the window needs is installed.")


async def _keyring() -> "Verdict":
    from handrail.settings.vault import keyring_name, read_secret

    if name := keyring_name():
        read_secret("doctor")  # a locked keyring refuses even this
        return "ok", f"Keys and secrets are kept in {name}."
    return "skipped", (
        "There is none, so keys must come from environment variables. "
        "To save them in Settings, install GNOME Keyring or KWallet."
    )


async def _settings(store: "SettingsStore") -> "Verdict":
    store.load()
    files = [str(path) for path in (store.path, store.machine_path) if path.exists()]
    return "ok", f"Read from {' and '.join(files)}." if files else f"None are saved yet in {store.path}."


async def _team(store: "SettingsStore") -> "Verdict":
    from handrail.cli.wiring.journals import open_journal

    journal = open_journal(store.home)
    journal.close()
    return "ok", f"Signed in to the team's database as {journal.login}."


async def _rules(store: "SettingsStore") -> "Verdict":
    from handrail.cli.wiring.rules_file import read_rules

    path = store.rules_path()
    read_rules(path)
    return (
        ("ok", f"Read from {path}.") if path.exists() else ("skipped", "There are none; every step is asked.")
    )


async def _codecs(*, needed: bool) -> "Verdict":
    from handrail.ui.viewer.codecs import video_codecs

    try:
        codecs = await video_codecs()
    except HandrailError as error:
        return "failed", f"{error} The local computer needs it too. Check the libraries, or install again."
    plays = f"The embedded webview plays {', '.join(codecs) or 'no video'}."
    if "H264" in codecs or not needed:
        return "ok", plays
    return "warning", (
        f"{plays} A Cloud PC's video may need H264. The live screen then shows screenshots, "
        "and “Open in own window” uses the system's webview for video."
    )
