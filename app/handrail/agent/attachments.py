"""A row's images and PDFs. Like frames, they stay references until a request is sent."""

from pathlib import PureWindowsPath
from urllib.parse import quote, unquote

from agent_framework import Content

from handrail.domain.ports import AgentStore
from handrail.domain.rows import Attachment

_SCHEME = "attachment://"


def reference(attachment: Attachment) -> Content:
    name = quote(PureWindowsPath(attachment.name).stem, safe="")
    return Content.from_uri(f"{_SCHEME}{attachment.key}/{name}", media_type=attachment.media_type)


def is_attachment(content: Content) -> bool:
    return (content.uri or "").startswith(_SCHEME)


def filled_in(content: Content, store: AgentStore) -> Content:
    assert content.uri and content.media_type
    key, name = content.uri.removeprefix(_SCHEME).split("/")
    if content.media_type == "application/pdf":  # providers go by the name's ending
        how = {"openai_content_type": "input_file", "filename": f"{unquote(name)}.pdf"}
    else:
        how = {"openai_content_type": "input_image", "detail": "high"}
    return Content.from_data(store.file(key), content.media_type, additional_properties=how)
