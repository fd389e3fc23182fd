"""What the reviewer has done to a proposal so far, and the approval that it would make."""

from handrail.domain.actions import Action, CallFunction, Keypress, Look, Type, points
from handrail.domain.assessment import Target
from handrail.domain.proposal import Approval, Proposal
from handrail.domain.rows import Row
from handrail.domain.wording import excerpt
from handrail.lists.amounts import matching
from handrail.review.secrets import secrets_in
from handrail.ui.approval.text import argument_lines, mask


class Draft:
    def __init__(
        self, proposal: Proposal, earlier_secrets: frozenset[str] = frozenset(), row: Row | None = None
    ) -> None:
        self.row = row
        self.proposal = proposal
        self.actions: list[Action] = list(proposal.actions)
        self.dropped: set[int] = set()
        self.count = len(self.actions)  # only the first so many are to run
        self.ticked: set[int] = set()
        self.revealed = False
        self.sent = False
        self._moved: set[int] = set()
        self._held = [secrets_in(*step) for step in zip(proposal.actions, proposal.assessments, strict=True)]
        self.secrets = earlier_secrets.union(*self._held)

    def runs(self, index: int) -> bool:
        return index < self.count and index not in self.dropped

    @property
    def running(self) -> list[int]:
        return [index for index in range(len(self.actions)) if self.runs(index)]

    @property
    def editable(self) -> bool:
        """Whether there is a mark to move, text to change or an action to drop."""
        first = self.actions[0]
        return len(self.actions) > 1 or isinstance(first, Type) or bool(points(first))

    def edited(self, index: int) -> bool:
        return self.actions[index] != self.proposal.actions[index]

    @property
    def changed(self) -> bool:
        return self.approval().actions != self.proposal.actions

    @property
    def unticked(self) -> int:
        return len(self.proposal.checks) - len(self.ticked)

    @property
    def first_unseen(self) -> int | None:
        """The first action that follows input, and so lands on a screen that nobody has seen."""
        acting = [index for index in self.running if not isinstance(self.actions[index], Look)]
        return acting[1] if len(acting) > 1 else None

    def target(self, index: int) -> Target | None:
        """Unknown once the mark has moved, or for keys, once whatever placed the focus has changed."""
        if isinstance(self.actions[index], Type | Keypress):
            stale = any(each < index for each in self._moved | self.dropped)
        else:
            stale = index in self._moved
        return None if stale else self.proposal.assessments[index].target

    def edit(self, index: int, action: Action) -> None:
        self.actions[index] = action
        self._moved.discard(index)
        if points(action) != points(self.proposal.actions[index]):
            self._moved.add(index)

    def hidden(self, index: int) -> bool:
        """Whether all its text is masked. A function's arguments keep what is not secret, where they can."""
        action, held = self.actions[index], self._held[index]
        if self.revealed:
            return False
        if isinstance(action, CallFunction) and held:
            lines = argument_lines(action)
            return not all(secret in lines for secret in held)
        return self.proposal.assessments[index].secret

    def masked(self, text: str) -> str:
        return text if self.revealed else self.always_masked(text)

    def always_masked(self, text: str) -> str:
        return mask(text, self.secrets)

    def columns_with(self, text: str) -> str:
        """Which of its row's columns typed text matches. A masked secret matches none."""
        found = matching(text, self.row.details) if self.row and self.masked(text) == text else []
        names = (
            f"“{excerpt(heading)}”" + ("" if value == text.rstrip("\n\t") else f" ({excerpt(value)})")
            for heading, value in found[:3]
        )
        return f"✓ Matches {', '.join(names)} in the list" if found else ""

    def high_risks(self, approval: Approval) -> list[int]:
        """An edit never lowers an action's risk."""
        return [
            index
            for index, action in enumerate(approval.actions)
            if action is not None and self.proposal.assessments[index].risk == "high"
        ]

    def approval(self, *, step: bool = False) -> Approval:
        """With `step`, it ends at the first action that runs, so the rest is asked again."""
        actions = [action if self.runs(index) else None for index, action in enumerate(self.actions)]
        if step and (running := self.running):
            del actions[running[0] + 1 :]
        checks = tuple(self.proposal.checks[index].id for index in sorted(self.ticked))
        return Approval(tuple(actions), checks)

    def undo_edits(self) -> None:
        self.actions = list(self.proposal.actions)
        self._moved.clear()
        self.dropped.clear()
        self.count = len(self.actions)
