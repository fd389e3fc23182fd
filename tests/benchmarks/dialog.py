"""How long the approval dialog takes to present a proposal, and the longest that it holds up the window."""

import asyncio
import os
import time
from statistics import median

import qasync
from PySide6.QtWidgets import QApplication

from handrail.domain.actions import Type
from handrail.domain.proposal import SafetyCheck
from handrail.ui.approval.dialog import ApprovalDialog
from handrail.ui.theme import apply_theme
from tests.support.dialog import DialogDriver
from tests.support.proposals import CLICK, HIGH, SAFE, NotingDesk, pending

MIXED = "שלום invoice 42 مرحبا\u200b "
CASES = {
    "one click": lambda: pending(says="I will pay it."),
    "high risk, safety check": lambda: pending((CLICK, HIGH), checks=(SafetyCheck("a", "new", "Careful."),)),
    "100 actions": lambda: pending(*[(CLICK, SAFE), (Type("42"), SAFE)] * 50),
    "5,000 mixed characters": lambda: pending(Type((MIXED * 300)[:5_000])),
    "100,000 mixed characters": lambda: pending(Type((MIXED * 5_000)[:100_000])),
}


async def once(driver, session):
    start = time.perf_counter()
    driver.dialog.present(session, activate=False)
    last = time.perf_counter()
    presenting = stall = last - start
    await driver.tick()
    while not driver["approve"].isEnabled():
        await asyncio.sleep(0.001)
        now = time.perf_counter()
        stall, last = max(stall, now - last), now
    return presenting, stall, last - start


async def main():
    driver = DialogDriver(ApprovalDialog(NotingDesk()))
    driver.dialog.resize(1220, 660)
    print(f"{'median of 5, ms':28}{'present':>9}{'longest stall':>15}{'Approve on':>12}")
    for name, make in CASES.items():
        runs = [await once(driver, make()) for _ in range(5)]
        presenting, stall, ready = (median(column) * 1000 for column in zip(*runs, strict=True))
        print(f"{name:28}{presenting:9.0f}{stall:15.0f}{ready:12.0f}")


if __name__ == "__main__":
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    app = QApplication([])
    apply_theme(app)
    with qasync.QEventLoop(app) as loop:
        loop.run_until_complete(main())
