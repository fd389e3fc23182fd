"""How long the approval dialog holds up the window for a proposal: `python -m tests.benchmarks.dialog`."""

from handrail.domain.actions import Click, Type
from handrail.domain.proposal import SafetyCheck
from handrail.ui.approval.dialog import ApprovalDialog
from tests.benchmarks.window import in_qt, print_rows, timed
from tests.support.dialog import DialogDriver
from tests.support.proposals import CLICK, HIGH, SAFE, NotingDesk, pending

MIXED = "שלום invoice 42 مرحبا\u200b "
BATCH = [step for n in range(50) for step in (Click(24 * n + 30, 12 * n + 30), (Type("42"), SAFE))]
CASES = {
    "one click": lambda: pending(says="I will pay it."),
    "a high risk and a safety check": lambda: pending(
        (CLICK, HIGH), checks=(SafetyCheck("a", "new", "No."),)
    ),
    "100 actions": lambda: pending(*BATCH),
    "100,000 characters to type": lambda: pending(Type((MIXED * 5_000)[:100_000])),
}


async def stall(driver, session):
    """The longest, from when the proposal is presented until it can be approved."""

    def present():
        driver.dialog.present(session, activate=False)
        driver.press("Alt+1")

    _, longest = await timed(present, driver["approve"].isEnabled)
    return longest


async def measure(quick):
    driver = DialogDriver(ApprovalDialog(NotingDesk()))
    driver.dialog.resize(1220, 660)
    await stall(driver, pending())  # loads the fonts
    return [
        (
            f"Longest stall as the dialog shows {name}",
            [await stall(driver, make()) for _ in range(4 if quick else 9)],
        )
        for name, make in CASES.items()
    ]


def rows(quick):
    return in_qt(measure(quick))


if __name__ == "__main__":
    print_rows(rows(quick=False))
