"""What went wrong at the provider, in a reviewer's words, sorted by whether waiting will help."""

import math
from collections.abc import Iterator

import httpx2
import openai
from agent_framework.exceptions import AgentInvalidResponseException
from azure.core.exceptions import ClientAuthenticationError, ServiceRequestError, ServiceResponseError

from handrail.agent.text import bounded
from handrail.domain.errors import CheckpointLost, HandrailError, Unavailable

_FILTERED = "The model provider's content filter stopped this step."
_NO_QUOTA = "The account at the model provider has run out of quota or credit."
_LASTING = {
    "content_filter": _FILTERED,
    "content_policy_violation": _FILTERED,
    "invalid_prompt": _FILTERED,
    "insufficient_quota": _NO_QUOTA,
    "billing_hard_limit_reached": _NO_QUOTA,
}
_LOST = {
    "previous_response_not_found": "The model provider no longer has this conversation.",
    "context_length_exceeded": "The conversation has grown too long for the model.",
    "invalid_encrypted_content": "The model provider can no longer read this conversation.",
}
_NETWORK = (
    openai.APIConnectionError,
    httpx2.TransportError,
    ServiceRequestError,
    ServiceResponseError,
    OSError,
)


class ReplyFailed(Exception):
    """The stream itself said that the reply failed."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


class Refused(HandrailError):
    """The key or token was not accepted."""


class NoSummaries(HandrailError):
    """This model or account gives no reasoning summary."""


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__


def explain(error: Exception, *, model: str, key: str, continuing: bool) -> HandrailError:
    causes = list(_causes(error))
    for cause in causes:
        if isinstance(cause, HandrailError):
            return cause
        if isinstance(cause, ClientAuthenticationError):
            return HandrailError(f"Signing in to the model provider failed. {_quote(cause.message, key)}")
    for cause in causes:
        code = str(getattr(cause, "code", ""))
        if code in _LASTING:
            return HandrailError(_LASTING[code])
        if code in _LOST:
            return (CheckpointLost if continuing else HandrailError)(_LOST[code])
        if isinstance(cause, openai.APIStatusError):
            return _from_status(cause, model, key, continuing)
        if isinstance(cause, _NETWORK):
            return Unavailable("The model provider cannot be reached, or the connection to it was lost.")
        if isinstance(cause, AgentInvalidResponseException):
            return HandrailError("The model cannot be answered until each of its safety checks is ticked.")
        if isinstance(cause, RecursionError):
            return HandrailError("The model's reply is nested too deeply to read.")
        if hasattr(cause, "code"):  # an error inside the stream, whichever layer noticed it
            return Unavailable(f"The model's reply failed. {_quote(cause, key)}")
    return Unavailable(f"The model's reply cannot be read ({type(causes[-1]).__name__}).")


def _from_status(error: openai.APIStatusError, model: str, key: str, continuing: bool) -> HandrailError:
    status = error.status_code
    said = _quote(error.body.get("message", "") if isinstance(error.body, dict) else "", key)
    if status == 429:
        return Unavailable("The model provider is limiting requests.", _retry_after(error.response.headers))
    if status in (408, 409) or status >= 500:
        problem = f"The model provider has a passing fault (HTTP {status})."
        return Unavailable(problem, _retry_after(error.response.headers))
    if status == 401:
        return Refused("The model provider did not accept the key or sign-in. Check it in the settings.")
    if status < 400:
        return HandrailError(
            "The model's endpoint redirects elsewhere. Put its final address in the settings."
        )
    if error.code in ("model_not_found", "DeploymentNotFound"):
        return HandrailError(f"The provider has no model called {model!r}, or this account may not use it.")
    if (error.param or "").startswith("reasoning"):
        return NoSummaries(f"The model provider refused the request. {said}")
    if continuing and (error.param == "previous_response_id" or "No tool " in said):
        return CheckpointLost("The model provider cannot continue this conversation.")
    if status == 404:
        return HandrailError(f"Nothing was found at the model's endpoint. Check its address. {said}".strip())
    return HandrailError(f"The model provider refused the request (HTTP {status}). {said}".strip())


def _quote(said: object, key: str) -> str:
    text = str(said).replace(key, "[key]") if key else str(said)
    return bounded(" ".join(text.split()), 400)


def _retry_after(headers: httpx2.Headers) -> float | None:
    try:
        seconds = float(headers.get("retry-after", ""))
    except ValueError:
        return None
    return seconds if 0 <= seconds < math.inf else None
