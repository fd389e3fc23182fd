"""The command line. Each command imports what it needs when it runs, so that all of them start quickly."""

import sys
from typing import Annotated, Literal

import typer

from handrail.cli import assess, doctor, evidence, pools, rules, self_test
from handrail.domain.errors import HandrailError
from handrail.settings.home import home_folder

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


@app.callback(invoke_without_command=True)
def window(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Supervise computer-use agents. With no command, open the window."""
    if version:
        from importlib.metadata import version as installed

        print(f"Handrail {installed('handrail')}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        from handrail.cli.desktop import open_window

        raise typer.Exit(open_window(home_folder()))


@app.command()
def practice(
    name: Annotated[str, typer.Argument(help="Which practice task; the first by default.")] = "",
) -> None:
    """Open the window and start a practice session."""
    from handrail.cli.desktop import open_window
    from handrail.domain.practice import practice_spec

    raise typer.Exit(open_window(home_folder(), practice_spec(name)))


@app.command()
def run(
    task: Annotated[str, typer.Argument(help="What the agent should do.")],
    computer: Annotated[
        Literal["local", "w365"] | None, typer.Option(help="By default w365 if it is set up, else local.")
    ] = None,
    url: Annotated[str, typer.Option(help="The page to start on.")] = "",
    agent: Annotated[str, typer.Option(help="An agent profile from the settings.")] = "",
) -> None:
    """Start a session in the window, opening one if none is open."""
    from handrail.cli.accounts import Accounts
    from handrail.cli.desktop import open_window
    from handrail.domain.spec import SessionSpec
    from handrail.settings.store import SettingsStore

    store = SettingsStore(home_folder())
    spec = SessionSpec(task, computer or ("w365" if store.has_tenant() else "local"), url, profile=agent)
    raise typer.Exit(open_window(store.home, Accounts(store).ready_spec(spec.checked())))


@app.command()
def sessions(as_json: Annotated[bool, typer.Option("--json", help="Print a JSON array.")] = False) -> None:
    """List the sessions, oldest first."""
    from handrail.cli.listing import print_sessions

    print_sessions(home_folder(), as_json)


app.command()(evidence.export)
app.command()(evidence.verify)
app.command()(evidence.erase)
app.command()(evidence.key)
app.command()(assess.assess)
app.command()(doctor.doctor)
app.command()(self_test.self_test)
app.add_typer(pools.app, name="pools")
app.add_typer(rules.app, name="rules")


def main() -> None:
    try:
        app(prog_name="handrail")
    except HandrailError as error:
        sys.exit(str(error))
