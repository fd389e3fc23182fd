"""Each command, from launch to exit, on small and large input."""

import json
import shutil
import time
from pathlib import Path

from tests.benchmarks.figures import table
from tests.benchmarks.figures.running import python, variables
from tests.benchmarks.figures.world import world
from tests.benchmarks.journal import grown
from tests.servers.graph import GraphServer

_RULE = '[[rule]]\nname = "Wiki {0}"\ndecision = "allow"\nsite = "site{0}.example"\nrisk = "safe"\n'
_ACTION = {"action": "click", "role": "button", "url": "https://shop.example/cart", "context": "Total $42"}


def _time(env, what, *arguments, most=None, runs=3):
    times = []
    for _ in range(9 if most else runs):
        started = time.monotonic()
        python(env, "-m", "handrail", *arguments)
        times.append(time.monotonic() - started)
    table.timed(what, times, most)


def _on_a_journal(events):
    with variables() as env:
        home, size = Path(env["HANDRAIL_HOME"]), f"{events:,} events"
        shutil.copytree(grown(events), home, dirs_exist_ok=True)
        last = json.loads(python(env, "-m", "handrail", "sessions", "--json"))[-1]["id"]
        (rules := home / "wiki.toml").write_text(_RULE.format(1))
        _time(env, f"`sessions`, {size}", "sessions", most=0.3)
        _time(env, f"`verify`, {size}", "verify", runs=1)
        _time(env, f"`rules dry-run`, {size}", "rules", "dry-run", rules, runs=1)
        _time(env, f"`export all`, {size}", "export", "all", "--out", home / "all.csv", runs=1)
        _time(env, f"`export` of 16 steps, {size}", "export", last, "--out", home / "one.zip", runs=1)
        _time(env, f"`erase`, {size}", "erase", last, "--yes", runs=1)


def _on_files(count):
    with variables() as env:
        home, size = Path(env["HANDRAIL_HOME"]), f"{count:,}"
        actions, rules, tasks = home / "actions.jsonl", home / "many.toml", home / "tasks.csv"
        actions.write_text("".join(json.dumps(_ACTION | {"name": f"Pay {n}"}) + "\n" for n in range(count)))
        rules.write_text("".join(map(_RULE.format, range(min(count, 200)))))
        tasks.write_text("task,amount\n" + "".join(f"Pay invoice {n},{n}.00\n" for n in range(count)))
        _time(env, f"`assess`, {size} actions", "assess", actions)
        _time(env, f"`rules check`, {min(count, 200)} rules", "rules", "check", rules)
        _time(env, f"`run --tasks --check`, {size} rows", "run", "--tasks", tasks, "--check")
    with GraphServer() as graph, variables(graph.environment()) as env:
        graph.page_size = 100
        for number in range(count):
            graph.add(f"Pool {number}")
        _time(env, f"`pools list`, {size} pools", "pools", "list")


def commands(scene):
    with world(scene) as servers, variables(servers.variables) as env:
        _time(env, "`--help`", "--help", most=0.3)
        _time(env, "`key`", "key")
        _time(env, "`doctor`", "doctor")
    for events in (1_000, 100_000):
        _on_a_journal(events)
    for count in (10, 1_000):
        _on_files(count)
