"""The chain by itself. In a journal, the index and the ledger notice most changes too."""

import pytest

from handrail.domain import events as e
from handrail.journal import chain
from handrail.journal.checking import Broken, Walk

LENGTH = 3


def linked():
    """The entries of a chain, and its head."""
    entries, head = [], ""
    for seq in range(1, LENGTH + 1):
        body, texts = chain.link("s1", e.Record(seq, 100.5, e.Paused("clerk")), head)
        entries.append((body, chain.write_texts(texts)))
        head = chain.digest("event", body)
    return entries, head


@pytest.mark.parametrize("seq", range(1, LENGTH + 1))
def test_a_change_that_still_reads_well_is_named(seq):
    entries, head = linked()
    assert len(list(Walk("s1", LENGTH, head).records(entries))) == LENGTH
    body, texts = entries[seq - 1]
    entries[seq - 1] = body.replace("clerk", "manager"), texts
    with pytest.raises(Broken, match=f"event {seq} was changed"):
        list(Walk("s1", LENGTH, head).records(entries))
