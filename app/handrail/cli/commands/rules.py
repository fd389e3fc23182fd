"""`handrail rules`: check a rules file, and try it on past sessions."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from handrail.domain.errors import HandrailError
from handrail.settings.home import home_folder

if TYPE_CHECKING:
    from handrail.review.rules import Rules

app = typer.Typer(help="Check a rules file, or try it on past sessions.", no_args_is_help=True)
_File = Annotated[Path | None, typer.Argument(help="By default, the rules file in the settings.")]


def _load(file: Path | None) -> "Rules":
    from handrail.cli.wiring.rules_file import read_rules
    from handrail.settings.store import SettingsStore

    path = file or SettingsStore(home_folder()).rules_path()
    rules = read_rules(path)
    if not path.exists():
        if file:
            raise HandrailError(f"There is no rules file at {path}.")
        print(f"There is no rules file at {path}, so no rule applies.")
    return rules


@app.command()
def check(file: _File = None) -> None:
    """Say what each rule does, or what is wrong with the file."""
    from handrail.domain.wording import excerpt

    rules = _load(file).rules
    for rule in rules:
        conditions = {"action": rule.actions, "app": rule.apps, "site": rule.sites, "risk": rule.risks}
        when = "; ".join(f"{key} is {' or '.join(values)}" for key, values in conditions.items() if values)
        who = " (two approvers)" * rule.two_people + " (not the starter)" * rule.not_starter
        print(f"{rule.decision:<5}  {excerpt(rule.name)}: {excerpt(when, 500) or 'everything'}{who}")
    print(f"Valid rules: {len(rules)}.")


@app.command("dry-run")
def dry_run(file: _File = None) -> None:
    """Show what the rules alone would have decided in past sessions. Nothing is changed."""
    from contextlib import closing

    from handrail.cli.wiring.journals import open_journal
    from handrail.domain.wording import excerpt
    from handrail.review.dry_run import replay

    rules = _load(file)
    outcomes: Counter[str] = Counter()
    by_rule: Counter[tuple[str, str]] = Counter()
    with closing(open_journal(home_folder())) as journal:
        for summary in journal.summaries():
            for trial in replay(journal.records(summary.id), rules):
                outcomes[trial.outcome] += 1
                if trial.rule:
                    by_rule[trial.outcome, trial.rule] += 1
                if trial.overruled:
                    print(f"Session {summary.id}, step {trial.step}: {trial.actions}")
                    print(f"  {trial.overruled}, but “{excerpt(trial.rule)}” would {trial.outcome} it.")
    print(
        f"Past proposals: {outcomes.total()}. The rules would allow {outcomes['allow']}, "
        f"deny {outcomes['deny']} and leave {outcomes['ask']} to a person or a grant."
    )
    for (outcome, name), count in by_rule.most_common():
        print(f"{count:>7}  {outcome:<5}  {excerpt(name, 120)}")
