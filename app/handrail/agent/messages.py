"""A turn as the framework's messages. Frames stay references until a request is sent."""

import msgspec
from agent_framework import Content, Message

from handrail.agent import attachments
from handrail.agent.text import whole
from handrail.domain.errors import HandrailError
from handrail.domain.ports import CallResult, Turn
from handrail.domain.screen import Frame, Size

_SCHEME = "frame://"


def _reference(frame: Frame) -> str:
    return f"{_SCHEME}{frame.hash}/{frame.size.width}/{frame.size.height}"


def _image(reference: str) -> Content:
    return Content.from_uri(reference, media_type="image/png")


def frame_of(content: Content) -> Frame | None:
    uri = (content.screenshot or content).uri or ""
    if not uri.startswith(_SCHEME):
        return None
    digest, width, height = uri.removeprefix(_SCHEME).split("/")
    return Frame(digest, Size(int(width), int(height)))


def _from_user(notes: list[str], reference: str | None) -> list[Message]:
    contents = [[Content.from_text(note)] for note in notes]
    if reference:
        contents[-1:] = [[*(contents[-1] if contents else ()), _image(reference)]]
    return [Message("user", parts) for parts in contents]


def _notes(turn: Turn) -> list[str]:
    return [whole(message) for message in turn.messages if message]


def prompt(turn: Turn) -> list[Message]:
    messages = _from_user(_notes(turn) or ["Go on."], _reference(turn.frame) if turn.frame else None)
    messages[0].contents[1:1] = map(attachments.reference, turn.attachments)
    return messages


def answers(turn: Turn) -> dict[str, Content]:
    """A workflow takes only results, so the last one carries what follows them."""
    contents = {result.call.id: _answer(result, turn.frame) for result in turn.results}
    unseen = turn.frame if all(result.call.function for result in turn.results) else None
    contents[turn.results[-1].call.id].additional_properties.update(
        notes=_notes(turn), frame=unseen and _reference(unseen)
    )
    return contents


def _answer(result: CallResult, frame: Frame | None) -> Content:
    if result.call.function:
        return Content.from_function_result(result.call.call_id, result=whole(result.output))
    if frame is None:
        raise HandrailError("The model cannot be answered without a screenshot.")
    return Content.from_computer_tool_result(
        call_id=result.call.call_id,
        screenshot=_image(_reference(frame)),
        acknowledged_safety_checks=msgspec.to_builtins(list(result.acknowledged)) or None,
    )


def carried(message: Message) -> list[Message]:
    """The user messages that follow this one's results."""
    extras = message.contents[-1].additional_properties if message.role == "tool" else {}
    return _from_user(extras.get("notes") or [], extras.get("frame"))
