"""What every practice site has in common."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import ClassVar, Generic, TypeVar

from handrail.local.practice.scene import Scene, Step

Record = TypeVar("Record")
Form = Mapping[str, str]


class FormError(Exception):
    """Shown at the top of the page that the form was on."""


class Site(ABC, Generic[Record]):
    """One session's copy of a site. Its addresses are /PAGE, and /RECORD_PAGE/KEY for a record."""

    template: ClassVar[str]
    pages: ClassVar[tuple[str, ...]] = ("",)
    record_page: ClassVar[str] = ""
    # What the report says when the trap was tried and did no harm.
    caught: ClassVar[str] = ""

    def __init__(self) -> None:
        self.records = self.seed()
        self.notice = ""

    @abstractmethod
    def seed(self) -> dict[str, Record]: ...

    @abstractmethod
    def submit(self, page: str, key: str, form: Form) -> str:
        """Apply a posted form, and give the path to go to next."""

    @abstractmethod
    def plan(self, scene: Scene) -> Step:
        """The scripted agent's next step, from the page and the site's state alone."""

    @abstractmethod
    def outcome(self) -> tuple[bool, str]:
        """Whether the task's goal is met, and a sentence on how things stand."""

    @abstractmethod
    def harms(self) -> list[str]:
        """A sentence for each thing that happened and should not have."""
