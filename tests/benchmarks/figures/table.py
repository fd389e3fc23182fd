"""The one table that the benchmark prints."""

import numpy as np

HEADING = "| What | Median (p95) | Beside it | Ratio | Target |\n" + "| --- " * 5 + "|"


def _spread(seconds):
    return f"{np.median(seconds) * 1000:,.0f} ({np.percentile(seconds, 95) * 1000:,.0f}) ms"


def _print(what, measured, beside="", ratio="", target="", met=True):
    print(f"| {what} | {measured} | {beside} | {ratio} | {target}{'' if met else ', missed'} |", flush=True)


def timed(what, seconds, most=None):
    if most is None:
        _print(what, _spread(seconds))
    else:
        _print(what, _spread(seconds), target=f"{most * 1000:.0f} ms", met=np.median(seconds) <= most)


def compared(what, seconds, beside, most=None):
    ratio = np.median(seconds) / np.median(beside)
    _print(what, _spread(seconds), _spread(beside), f"{ratio:.2f}", most or "", not most or ratio <= most)


def amount(what, value, unit, most=None):
    _print(what, f"{value:,.1f}{unit}", target=f"{most}{unit}" if most else "", met=not most or value <= most)
