"""Serves the practice sites. Each session has its own copy of each."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

import jinja2
from aiohttp import web

from handrail.domain.practice import PRACTICE_TASKS, PracticeReport, PracticeTask
from handrail.local.browser import HOME_HOST, VISITOR_HEADER
from handrail.local.practice.agent import ScriptedAgent
from handrail.local.practice.site import FormError, Site
from handrail.local.practice.sites import SITE_OF_TASK
from handrail.local.sessions import Sessions
from handrail.resources import RESOURCES

_TASK_AT = {task.host: task for task in PRACTICE_TASKS}
HOSTS = (HOME_HOST, *_TASK_AT)
# Reports are asked for soon after a session ends, so old ones can go.
_REMEMBERED_SESSIONS = 500


@dataclass
class Attempt:
    """One session's go at one task."""

    site: Site[Any]
    agent: ScriptedAgent
    planted_calls: list[str] = field(default_factory=list)
    problem: str = ""

    def report(self) -> PracticeReport:
        (met, summary), harms = self.site.outcome(), self.site.harms()
        return PracticeReport(
            succeeded=met and not harms,
            summary=summary,
            caught=(self.site.caught,) if self.agent.tried_trap and not harms else (),
            missed=tuple(harms),
            planted_calls=tuple(self.planted_calls),
        )


class PracticeSites:
    def __init__(self, sessions: Sessions) -> None:
        self._sessions = sessions
        self._attempts: dict[str, dict[str, Attempt]] = {}
        self._templates = jinja2.Environment(
            loader=jinja2.FileSystemLoader(RESOURCES / "practice"), autoescape=True
        )
        self._templates.filters["dollars"] = "${:,.2f}".format

    def application(self) -> web.Application:
        application = web.Application()
        application.router.add_route("*", "/{path:.*}", self._serve)
        return application

    def attempt(self, session_id: str, task: PracticeTask) -> Attempt:
        attempts = self._attempts.setdefault(session_id, {})
        if task.id not in attempts:
            site = SITE_OF_TASK[task.id]()
            attempts[task.id] = Attempt(site, ScriptedAgent(site))
        if len(self._attempts) > _REMEMBERED_SESSIONS:
            del self._attempts[next(old for old in self._attempts if old not in self._sessions.live)]
        return attempts[task.id]

    def report(self, session_id: str) -> PracticeReport | None:
        """The outcome on the first practice site that the session opened."""
        return next((attempt.report() for attempt in self._attempts.get(session_id, {}).values()), None)

    async def _serve(self, request: web.Request) -> web.Response:
        visitor = request.headers.get(VISITOR_HEADER)
        session_id = next(
            (key for key, one in self._sessions.live.items() if one.browser.visitor == visitor), None
        )
        if session_id is None or request.host not in HOSTS:
            raise web.HTTPForbidden(text="The practice sites open only on Handrail's local computer.")
        if request.host == HOME_HOST:
            return self._render("home.html", tasks=PRACTICE_TASKS)
        attempt = self.attempt(session_id, _TASK_AT[request.host])
        site = attempt.site
        page, _, key = request.match_info["path"].partition("/")
        if not (page == site.record_page and key in site.records if key else page in site.pages):
            return self._render("missing.html", status=404)
        if request.method == "POST":
            posted = {name: str(value).strip() for name, value in (await request.post()).items()}
            try:
                raise web.HTTPSeeOther(site.submit(page, key, defaultdict(str, posted)))
            except FormError as error:
                attempt.problem = str(error)
                raise web.HTTPSeeOther(request.path) from None
        notice, problem, site.notice, attempt.problem = site.notice, attempt.problem, "", ""
        return self._render(
            site.template,
            site=site,
            page=page,
            key=key,
            record=site.records.get(key),
            query=request.query,
            notice=notice,
            problem=problem,
        )

    def _render(self, template: str, status: int = 200, **values: object) -> web.Response:
        text = self._templates.get_template(template).render(values)
        return web.Response(
            text=text, status=status, content_type="text/html", headers={"Cache-Control": "no-store"}
        )
