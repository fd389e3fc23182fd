"""The risk of a function call. Only its name says what it does, so none is rated safe."""

from handrail.domain.actions import CallFunction
from handrail.review import vocabulary as words
from handrail.review.findings import Finding, high, low
from handrail.review.keyboard import looks_like_command
from handrail.review.phrases import Phrases, fold

_POWERFUL = {
    "Runs code or a command on the computer": Phrases(
        "execute, exec, eval, shell, command, script, sql, launch"
    ),
    "May close programs and lose their work": Phrases("kill, reset, close window"),
    "Reads or sets sign-in details": Phrases("cookies, credential, credentials, password, secret"),
    "Acts on a page without showing where": Phrases(
        """browser click, browser type, browser press, browser keypress, browser fill, browser select,
        browser drag, browser handle, browser set file"""
    ),
    words.DELETES: Phrases("remove, drop, truncate, cancel"),
}
_READING = Phrases(
    "get, list, read, find, search, look up, lookup, fetch, check, count, describe, show, query"
)


def rate_function(call: CallFunction) -> list[Finding]:
    name = fold(call.name)
    if looks_like_command(call.arguments):
        return high("Its arguments look like a system command")
    for reason, phrases in _POWERFUL.items():
        if phrases.within(name):
            return high(reason)
    if not _READING.starts(name) or "and" in name.split():
        for reason, phrases in words.COMMITTING.items():
            if phrases.within(name):
                return high(reason)
    return low("Runs a function, whose effect does not show on the screen")
