"""Two tools of your own for an agent that pays invoices."""

from typing import Annotated

from handrail.settings.home import home_folder

ORDERS = {"PO-1042": {"supplier": "Contoso", "amount": 420.00}}


def look_up_order(number: Annotated[str, "The purchase order, such as PO-1042"]) -> dict[str, object]:
    """Find the supplier and the agreed amount of a purchase order."""
    if number not in ORDERS:
        raise LookupError(f"There is no order {number}.")
    return ORDERS[number]


def note_payment(number: str, amount: float) -> str:
    """Add a payment to the ledger, once it has been made."""
    with (home_folder() / "payments.txt").open("a", encoding="utf-8") as ledger:
        print(repr(number), amount, file=ledger)
    return "Noted."
