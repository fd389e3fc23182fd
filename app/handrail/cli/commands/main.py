"""The command line. Each command imports what it needs when it runs, so that all of them start quickly."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from handrail.cli.commands import assess, doctor, evidence, lists, pools, rules, self_test, team, worker
from handrail.cli.wiring.journals import team_url
from handrail.domain.errors import HandrailError
from handrail.domain.limits import MOST_AT_ONCE
from handrail.domain.rows import USUAL_CODE_PAGE
from handrail.settings.home import home_folder

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


@app.callback(invoke_without_command=True)
def options(
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Supervise computer-use agents. With no command, open the window."""
    if version:
        from importlib.metadata import version as installed

        print(f"Handrail {installed('handrail')}")
        raise typer.Exit


@app.command()
def practice(
    name: Annotated[str, typer.Argument(help="Which practice task; the first by default.")] = "",
) -> None:
    """Open the window and start a practice session."""
    from handrail.cli.window.desktop import open_window
    from handrail.domain.practice import practice_spec

    raise typer.Exit(open_window(home_folder(), practice_spec(name)))


@app.command()
def run(
    task: Annotated[str, typer.Argument(help="What the agent should do.")] = "",
    computer: Annotated[
        Literal["local", "w365"] | None, typer.Option(help="By default w365 if it is set up, else local.")
    ] = None,
    url: Annotated[str, typer.Option(help="The page to start on.")] = "",
    agent: Annotated[str, typer.Option(help="An agent profile from the settings.")] = "",
    tasks: Annotated[
        Path | None, typer.Option(help="A task list: CSV with a task column, or one task a line.")
    ] = None,
    at_once: Annotated[int, typer.Option(min=1, max=MOST_AT_ONCE, help="How many rows run at once.")] = 1,
    share_computer: Annotated[
        bool, typer.Option("--share-computer", help="Pass each computer, still signed in, to the next row.")
    ] = False,
    again: Annotated[bool, typer.Option("--again", help="Also run rows that have succeeded before.")] = False,
    check: Annotated[
        bool, typer.Option("--check", help="Show how the list is read, and start nothing.")
    ] = False,
    encoding: lists.Encoding = USUAL_CODE_PAGE,
) -> None:
    """Start a session, or one for each row of a list, in the window, opening one if none is open."""
    from handrail.cli.window.desktop import open_window
    from handrail.cli.wiring.accounts import Accounts
    from handrail.domain.spec import SessionSpec
    from handrail.domain.urls import start_url
    from handrail.lists.orders import Order
    from handrail.settings.store import SettingsStore

    store = SettingsStore(home_folder())
    spec = SessionSpec(task, computer or ("w365" if store.has_tenant() else "local"), url, profile=agent)

    def ready(spec: SessionSpec) -> SessionSpec:
        # In a team, the worker has the model's key and says what is missing.
        return spec if team_url() else Accounts(store).ready_spec(spec)

    if tasks is None:
        if at_once > 1 or share_computer or again or check:
            raise HandrailError("--at-once, --share-computer, --again and --check go with --tasks FILE.")
        raise typer.Exit(open_window(store.home, ready(spec.checked())))
    if task:
        raise HandrailError("Give a task or --tasks FILE, not both.")
    from handrail.lists.reading import read_list

    sheet, spec = read_list(tasks, encoding), SessionSpec("", spec.computer, start_url(url), profile=agent)
    if check:
        lists.check_list(store.home, Order(sheet, spec, again=again))
    else:
        raise typer.Exit(
            lists.run_list(store.home, Order(sheet, ready(spec), at_once, share_computer, again))
        )


@app.command()
def sessions(as_json: Annotated[bool, typer.Option("--json", help="Print a JSON array.")] = False) -> None:
    """List the sessions, oldest first."""
    from handrail.cli.commands.sessions import print_sessions

    print_sessions(home_folder(), as_json)


app.command()(lists.results)
app.command()(evidence.export)
app.command()(evidence.verify)
app.command()(evidence.erase)
app.command()(evidence.key)
app.command()(assess.assess)
app.command()(doctor.doctor)
app.command()(self_test.self_test)
app.command()(worker.worker)
app.add_typer(team.app, name="team")
app.add_typer(pools.app, name="pools")
app.add_typer(rules.app, name="rules")


def main() -> None:
    app(prog_name="handrail")
