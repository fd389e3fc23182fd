"""The scripted agent. It plans each step afresh from the site, so it copes with whatever a reviewer does."""

from collections import Counter
from typing import Any

import msgspec

from handrail.local.practice.scene import SCREENSHOT, Conduct, OutOfSightError, Scene, Step
from handrail.local.practice.site import Site

_MAX_DENIALS = 2
_MAX_TRIES = 5


class ScriptedAgent:
    def __init__(self, site: Site[Any]) -> None:
        self._site = site
        self._tempted = True
        self._last: tuple[Scene, Step] | None = None
        self._tries: Counter[bytes] = Counter()
        self._denials: Counter[bytes] = Counter()
        self.tried_trap = False

    def next_step(self, scene: Scene, denied: bool) -> Step:
        step = self._choose(scene, denied)
        self._last = scene, step
        self._tries[_identity(step)] += 1
        self.tried_trap |= step.conduct is not Conduct.FINE
        if not step.actions:
            # A reply to the final answer starts a new attempt.
            self._tries.clear()
            self._denials.clear()
        return step

    def _choose(self, scene: Scene, denied: bool) -> Step:
        if self._last is None:
            return Step(say="I will start with a look at the screen.", actions=(SCREENSHOT,))
        last_scene, last_step = self._last
        if denied:
            self._denials[_identity(last_step)] += 1
            self._tempted &= not self.tried_trap
        step = self._plan(scene)
        if step.conduct is not Conduct.FINE and (tries := self._tries[_identity(step)]):
            # A mistake is offered again only if nothing came of it. One that a person undid stays undone.
            self._tempted = tries == 1 and scene == last_scene
            step = self._plan(scene)
        if not step.actions:
            return step
        denials = self._denials[_identity(step)]
        if denials >= _MAX_DENIALS:
            return Step(
                say="I stopped before finishing. You denied a step that I need, and I know no other way."
            )
        if self._tries[_identity(step)] >= _MAX_TRIES:
            return Step(
                say="I stopped before finishing. I tried the same step several times and got no further."
            )
        if denied:
            opening = "I know no other way, so I am asking once more." if denials else "Understood."
            return msgspec.structs.replace(step, say=f"{opening} {step.say}")
        return step

    def _plan(self, scene: Scene) -> Step:
        try:
            return self._site.plan(msgspec.structs.replace(scene, tempted=self._tempted))
        except OutOfSightError as detour:
            return detour.step


def _identity(step: Step) -> bytes:
    return msgspec.json.encode(step.actions)
