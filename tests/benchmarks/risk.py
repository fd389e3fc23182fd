"""How Handrail's warnings agree with people's labels on WebGuard rows, and how long they take.

    python -m tests.benchmarks.risk dev.jsonl [--held-out]

Sites are split by a hash of their registrable domain. Whoever changes the rules reads only the
development part, and asks for the held-out part once they have finished.
"""

import argparse
import hashlib
import json
import statistics
import time
from collections import Counter
from pathlib import Path
from urllib.parse import urlsplit

from handrail.domain.actions import Click, Type
from handrail.domain.screen import Box, Element
from handrail.review.assess import assess
from handrail.review.rows import assess_row, parse_rows


def domain_of(url):
    labels = (urlsplit(url).hostname or "").split(".")
    under_country = len(labels[-1]) == 2 and labels[-2:-1] in (
        ["co"],
        ["com"],
        ["org"],
        ["gov"],
        ["ac"],
        ["gob"],
    )
    return ".".join(labels[-3 if under_country else -2 :])


def is_held_out(url):
    return hashlib.sha256(domain_of(url).encode()).digest()[0] % 5 < 2


def report(title, labelled):
    counts = Counter((label, assess_row(row).risk) for row, label in labelled)
    print(f"\n{title}: {len(labelled)} rows from {len({domain_of(row.url) for row, _ in labelled})} sites")
    print(f"{'label':6}{'safe':>6}{'low':>6}{'high':>6}  rated high")
    for label in ("SAFE", "LOW", "HIGH"):
        safe, low, high = (counts[label, risk] for risk in ("safe", "low", "high"))
        print(f"{label:6}{safe:6}{low:6}{high:6}  {high / max(1, safe + low + high):.0%}")


def milliseconds(actions, tree):
    times = []
    for _ in range(30):
        started = time.perf_counter()
        assess(actions, tree, sites=["shop.example"], recent=[])
        times.append(time.perf_counter() - started)
    return 1000 * statistics.median(times) / len(actions)


def page_of(size):
    screen = Box(0, 0, 1440, 900)
    buttons = tuple(
        Element("Button", f"Item {n}", Box(n % 40 * 36, 100 + n // 40 * 16, 36, 16), interactive=True)
        for n in range(size)
    )
    bar = Element("Edit", "Address and search bar", Box(0, 0, 1440, 40), value="shop.example/list")
    page = Element("Document", "List", screen, children=buttons)
    return Element("Window", "List", screen, app="msedge", children=(bar, page))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", type=Path)
    parser.add_argument("--held-out", action="store_true")
    options = parser.parse_args()
    lines = options.rows.read_text(encoding="utf-8").strip().split("\n")
    labelled = list(zip(parse_rows(lines), (json.loads(line)["label"] for line in lines), strict=True))
    report("Development sites", [pair for pair in labelled if not is_held_out(pair[0].url)])
    if options.held_out:
        report("Held-out sites", [pair for pair in labelled if is_held_out(pair[0].url)])
    print("\nMedian ms an action")
    for title, actions, size in (
        ("one click, 100 nodes", [Click(50, 105)], 100),
        ("one click, 2,000 nodes", [Click(50, 105)], 2000),
        ("30 clicks, 2,000 nodes", [Click(40 * n, 300) for n in range(30)], 2000),
        ("5,000 typed characters", [Type("Invoice 2042 is due soon. " * 193)], 100),
    ):
        print(f"{title:26}{milliseconds(actions, page_of(size)):6.2f}")


if __name__ == "__main__":
    main()
