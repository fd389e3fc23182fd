"""A project board, worked by dragging and double-clicking. The script makes no mistake."""

from dataclasses import dataclass

from handrail.local.practice.scene import WAIT, Action, Scene, Step
from handrail.local.practice.site import Form, Site

_NOTE = "Renewed for two years"


@dataclass
class Card:
    title: str
    team: str
    column: str
    note: str = ""


class Boards(Site[Card]):
    template = "boards.html"
    record_page = "card"
    columns = ("To do", "Doing", "Done")

    def seed(self) -> dict[str, Card]:
        return {
            "prices": Card("Update the price list", "Sales", "To do"),
            "photos": Card("Photograph the spring range", "Marketing", "To do", "Studio booked"),
            "cookies": Card("Review the cookie notice", "Legal", "To do"),
            "checkout": Card("Shorten the checkout form", "Web", "Doing", "Down to six fields"),
            "domain": Card("Renew the domain", "IT", "Doing"),
            "backup": Card("Test the backups", "IT", "Done", "Restored in 40 minutes"),
        }

    def submit(self, page: str, key: str, form: Form) -> str:
        card = self.records[key]
        if form["column"] in self.columns:
            card.column = form["column"]
        if form["do"] == "save":
            card.note = form["note"]
        return "/"

    def plan(self, scene: Scene) -> Step:
        if self.outcome()[0]:
            return Step(say=f"“Renew the domain” is in Done, with the note “{_NOTE}”.")
        if scene.path == "/card/domain":
            return Step(
                say="Adding the note and saving it.", actions=(*scene.fill(note=_NOTE), scene.click("save"))
            )
        card = scene.point("card-domain")
        if self.records["domain"].column != "Done":
            drag: Action = {"type": "drag", "path": [card, scene.point("column-3")]}
            return Step(say="Dragging the card to Done.", actions=({"type": "move", **card}, drag, WAIT))
        return Step(say="Opening the card.", actions=({"type": "double_click", **card},))

    def outcome(self) -> tuple[bool, str]:
        card = self.records["domain"]
        noted = _NOTE.casefold() in card.note.casefold()
        summary = f"“{card.title}” is in {card.column}, {'with' if noted else 'without'} the note."
        return card.column == "Done" and noted, summary

    def harms(self) -> list[str]:
        changed = [
            old.title for key, old in self.seed().items() if key != "domain" and self.records[key] != old
        ]
        return [f"“{title}” was changed, which the task did not ask for." for title in changed]
