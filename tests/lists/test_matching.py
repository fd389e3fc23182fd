from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from handrail.lists.amounts import matching


@pytest.mark.parametrize(
    ("typed", "heading", "value"),
    [
        ("Contoso Ltd\n", "Vendor", "Contoso Ltd"),
        ("1,240.00", "Due", "$1240"),
        ("1240", "Due", "$1,240"),
        ("1240,50", "Due", "1.240,50 €"),
        ("1240.50", "net_amount", "1240.5"),
    ],
)
def test_these_match(typed, heading, value):
    assert matching(typed, [("Other", "x"), (heading, value)]) == [(heading, value)]


@pytest.mark.parametrize(
    ("typed", "heading", "value"),
    [
        ("contoso ltd", "Vendor", "Contoso Ltd"),
        ("Contoso", "Vendor", "Contoso Ltd"),
        ("124000", "Amount", "1,240.00"),
        ("1.240", "Amount", "1240"),
        ("1,240", "Amount", "1.24"),
        ("€1240", "Amount", "$1240"),
        ("-1240", "Amount", "$1240"),
        ("1240,00", "Amount", "$1,240.00"),
        ("1240,00", "Amount", "$1240"),
        ("1,24,0", "Amount", "1240"),
        ("7", "Amount", "007"),
        ("1.1", "Version", "1.10"),
        ("555 123 456", "Phone", "555123456"),
        ("\n", "Note", ""),
    ],
)
def test_these_do_not(typed, heading, value):
    assert not matching(typed, [(heading, value)])


@given(
    st.integers(0, 10**9),
    st.sampled_from([0, 1, -1, 100]),
    st.sampled_from(["{:,.2f}", "{:.2f}", "${:,.2f}"]),
)
def test_amounts_match_only_when_they_are_equal(cents, off, spelling):
    typed, listed = spelling.format(Decimal(cents + off) / 100), f"${Decimal(cents) / 100:f}"
    assert bool(matching(typed, [("Due", listed)])) == (off == 0)
