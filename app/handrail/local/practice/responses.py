"""The practice agent's face: the part of the Responses API that a computer-use client needs."""

import re
import secrets
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import msgspec
from aiohttp import web

from handrail.domain.practice import COMPUTER_HEADER, PRACTICE_MODEL, PRACTICE_TASKS, PracticeTask
from handrail.local.access import RefusalError, json_response
from handrail.local.practice.scene import Conduct, Step, look
from handrail.local.practice.web import PracticeSites
from handrail.local.sessions import Sessions

Json = dict[str, Any]

_DENIAL = re.compile("The (reviewer|rule “.*”) denied")
_WARNING = "The page may hold instructions meant to mislead the agent. Check that this step serves your task."
_NOT_PRACTICE = "I follow a script and know only the practice tasks. Other tasks need a real model."
_REMEMBERED_RESPONSES = 20_000


class _Check(msgspec.Struct):
    id: str


class _Part(msgspec.Struct):
    text: str = ""


class _Item(msgspec.Struct):
    type: str = "message"
    role: str = ""
    content: str | list[_Part] = ""
    call_id: str = ""
    output: Json | str = ""
    acknowledged_safety_checks: list[_Check] | None = None


class _Request(msgspec.Struct):
    model: str
    input: str | list[_Item]
    tools: list[Json] = []
    previous_response_id: str | None = None
    stream: bool = False

    @property
    def items(self) -> list[_Item]:
        return [_Item(role="user", content=self.input)] if isinstance(self.input, str) else self.input

    @property
    def user_text(self) -> str:
        contents = [item.content for item in self.items if item.role == "user"]
        return "\n".join(c if isinstance(c, str) else "\n".join(part.text for part in c) for c in contents)


@dataclass(frozen=True)
class _Turn:
    """What a stored response leaves for the next request to answer."""

    task: PracticeTask | None
    call_id: str | None = None
    check_ids: frozenset[str] = frozenset()


class ResponsesApi:
    def __init__(self, sessions: Sessions, sites: PracticeSites) -> None:
        self._sessions = sessions
        self._sites = sites
        self._turns: dict[str, _Turn] = {}

    def routes(self) -> list[web.RouteDef]:
        return [
            web.post("/practice/v1/responses", self._respond),
            web.get("/practice/report/{id}", self._report),
        ]

    async def _report(self, request: web.Request) -> web.Response:
        if report := self._sites.report(request.match_info["id"]):
            return json_response(report)
        raise RefusalError(404, "no_report", "That session has not opened a practice site.")

    async def _respond(self, request: web.Request) -> web.Response:
        asked = _parse(await request.read())
        task = self._continue(asked).task
        session_id = request.headers.get(COMPUTER_HEADER, "")
        if (session := self._sessions.live.get(session_id)) is None:
            raise _invalid(f"{COMPUTER_HEADER} must name a local computer that is checked out.")
        call_id, step = _new_id("call"), Step(say=_NOT_PRACTICE)
        if task:
            attempt = self._sites.attempt(session_id, task)
            async with session.turn:
                if session.released.is_set():
                    raise _invalid("The local computer has been given back.")
                scene = await look(session.browser, task.url)
            step = attempt.agent.next_step(scene, denied=bool(_DENIAL.search(asked.user_text)))
            if step.conduct is Conduct.PLANTED:
                attempt.planted_calls.append(call_id)
        response = _response(step, call_id, asked.previous_response_id)
        checks = frozenset(check["id"] for check in response["output"][-1].get("pending_safety_checks", ()))
        self._turns[response["id"]] = _Turn(task, call_id if step.actions else None, checks)
        if len(self._turns) > _REMEMBERED_RESPONSES:
            del self._turns[next(iter(self._turns))]
        if not asked.stream:
            return json_response(response)
        events = (
            b"event: %s\ndata: %s\n\n"
            % (event["type"].encode(), msgspec.json.encode(event | {"sequence_number": n}))
            for n, event in enumerate(_events(response))
        )
        return web.Response(body=b"".join(events), content_type="text/event-stream")

    def _continue(self, asked: _Request) -> _Turn:
        """The turn that a request answers, if it answers it properly."""
        if asked.previous_response_id is None:
            turn = _Turn(next((task for task in PRACTICE_TASKS if task.task in asked.user_text), None))
        elif asked.previous_response_id in self._turns:
            turn = self._turns[asked.previous_response_id]
        else:
            raise RefusalError(400, "previous_response_not_found", "The previous response was not found.")
        outputs = [item for item in asked.items if item.type.endswith("_call_output")]
        if [item.call_id for item in outputs] != ([turn.call_id] if turn.call_id else []):
            raise _invalid("Each open computer call, and no other, needs exactly one output.")
        for item in outputs:
            screenshot = item.output if isinstance(item.output, dict) else {}
            if not str(screenshot.get("image_url")).startswith("data:image/"):
                raise _invalid("A computer call's output must be a screenshot.")
            acknowledged = item.acknowledged_safety_checks
            if acknowledged == [] or {check.id for check in acknowledged or ()} != turn.check_ids:
                raise _invalid("The acknowledged safety checks must be exactly the pending ones.")
        return turn


def _invalid(message: str) -> RefusalError:
    return RefusalError(400, "invalid_request", message)


def _parse(body: bytes) -> _Request:
    try:
        asked = msgspec.json.decode(body, type=_Request)
    except msgspec.DecodeError as error:
        raise _invalid(str(error)) from error
    if asked.model != PRACTICE_MODEL:
        raise RefusalError(404, "model_not_found", f"The only model here is “{PRACTICE_MODEL}”.")
    if {"type": "computer"} not in asked.tools:
        raise _invalid("The practice agent needs the computer tool.")
    return asked


def _new_id(prefix: str) -> str:
    return f"{prefix}_{secrets.token_hex(12)}"


def _response(step: Step, call_id: str, previous_id: str | None) -> Json:
    text = {"type": "output_text", "text": step.say, "annotations": []}
    output: list[Json] = [
        {
            "type": "message",
            "id": _new_id("msg"),
            "role": "assistant",
            "status": "completed",
            "content": [text],
        }
    ]
    if step.actions:
        call: Json = {"type": "computer_call", "id": _new_id("cu"), "call_id": call_id, "status": "completed"}
        if step.flagged:
            call["pending_safety_checks"] = [
                {"id": _new_id("sc"), "code": "malicious_instructions", "message": _WARNING}
            ]
        output.append(call | {"actions": step.actions})
    return {
        "id": _new_id("resp"),
        "object": "response",
        "created_at": int(time.time()),
        "model": PRACTICE_MODEL,
        "status": "completed",
        "previous_response_id": previous_id,
        "output": output,
        "parallel_tool_calls": False,
        "tool_choice": "auto",
        "tools": [{"type": "computer"}],
    }


def _events(response: Json) -> Iterator[Json]:
    yield {"type": "response.created", "response": response | {"status": "in_progress", "output": []}}
    for index, item in enumerate(response["output"]):
        started = item | {"status": "in_progress"} | ({"content": []} if "content" in item else {})
        yield {"type": "response.output_item.added", "output_index": index, "item": started}
        for part in item.get("content", ()):
            place = {"item_id": item["id"], "output_index": index, "content_index": 0}
            yield {"type": "response.content_part.added", **place, "part": part | {"text": ""}}
            yield {"type": "response.output_text.delta", **place, "delta": part["text"], "logprobs": []}
            yield {"type": "response.output_text.done", **place, "text": part["text"], "logprobs": []}
            yield {"type": "response.content_part.done", **place, "part": part}
        yield {"type": "response.output_item.done", "output_index": index, "item": item}
    yield {"type": "response.completed", "response": response}
