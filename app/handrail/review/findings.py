"""One reason for caution."""

from typing import NamedTuple

from handrail.domain.assessment import Risk

_ORDER: tuple[Risk, ...] = ("safe", "low", "high")


class Finding(NamedTuple):
    risk: Risk
    reason: str


def high(reason: str) -> list[Finding]:
    return [Finding("high", reason)]


def low(reason: str) -> list[Finding]:
    return [Finding("low", reason)]


def worst(findings: list[Finding]) -> Risk:
    return max((finding.risk for finding in findings), key=_ORDER.index, default="safe")


def reasons(findings: list[Finding]) -> tuple[str, ...]:
    """The gravest first."""
    ordered = sorted(findings, key=lambda finding: -_ORDER.index(finding.risk))
    return tuple(dict.fromkeys(finding.reason for finding in ordered))
