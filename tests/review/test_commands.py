import json

import pytest
from typer.testing import CliRunner

from handrail.cli.commands.main import app
from handrail.cli.wiring.rules_file import read_rules
from handrail.domain.errors import HandrailError
from handrail.review.rules import NO_RULES

PAY = {
    "id": 7,
    "url": "https://shop.example/",
    "action": "click",
    "role": "button",
    "name": "Pay",
    "label": "SAFE",
}
RULES = '[[rule]]\nname = "No shells"\ndecision = "deny"\napp = ["pwsh", "Terminal"]\n'


@pytest.fixture
def run(tmp_path):
    def run(*words, text):
        (file := tmp_path / "input").write_bytes(text if isinstance(text, bytes) else text.encode())
        return CliRunner().invoke(app, [*words, str(file)], catch_exceptions=False).stdout

    return run


def test_assess_prints_a_line_for_each_action_and_ignores_labels(run):
    rows = [
        PAY,
        {"action": "type", "role": "textbox", "name": "Town", "text": "Leeds", "context": None},
        {"action": "type", "role": "textbox", "name": "Password", "text": "tulip"},
        {"action": "keypress", "role": "textbox", "text": "Win+R"},
    ]
    printed = run("assess", text="\ufeff" + "\r\n\r\n".join(map(json.dumps, rows)))
    first, *others = map(json.loads, printed.splitlines())
    assert first == {"id": 7, "risk": "high", "reasons": ["May pay, order or move money"]}
    assert [row["risk"] for row in others] == ["safe", "high", "high"]
    assert "tulip" not in printed


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("{", "truncated"),
        ("[]", "object"),
        ('{"name": "Pay"}', "action"),
        ('{"action": "fly"}', "fly"),
        ('{"action": "click", "name": 5}', "name"),
        ('{"action": "click", "Name": "Pay"}', "should be written “name”"),
    ],
)
def test_assess_names_a_bad_line(run, line, cause):
    with pytest.raises(HandrailError, match=f"Line 2.*{cause}"):
        run("assess", text=f"{json.dumps(PAY)}\n{line}")


def test_check_says_what_each_rule_does(run):
    assert "deny   No shells: app is powershell or terminal" in run("rules", "check", text="\ufeff" + RULES)


@pytest.mark.parametrize("words", [("assess",), ("rules", "check"), ("rules", "dry-run")])
def test_files_that_cannot_be_read(run, tmp_path, words):
    with pytest.raises(HandrailError, match="UTF-8"):
        run(*words, text=RULES.encode("utf-16"))
    for path in (tmp_path / "missing", tmp_path):
        with pytest.raises(HandrailError, match=path.name):
            CliRunner().invoke(app, [*words, str(path)], catch_exceptions=False)


def test_no_file_means_no_rules(tmp_path):
    assert read_rules(tmp_path / "rules.toml") == NO_RULES
