"""How a step moves through its actions."""

from msgspec.structs import replace

from handrail.domain.actions import Action
from handrail.domain.session import Result, Step

_DROPPED = Result(ran=False, output="The reviewer dropped it.")


def _past_dropped(step: Step) -> Step:
    results = list(step.results)
    while len(results) < len(step.plan) and step.plan[len(results)] is None:
        results.append(_DROPPED)
    return replace(step, results=tuple(results))


def edited(step: Step, actions: tuple[Action | None, ...]) -> Step:
    """The step with its next actions as the reviewer approved them."""
    plan = list(step.plan)
    places = (index for index in range(len(step.results), len(plan)) if step.plan[index] is not None)
    for action, index in zip(actions, places, strict=False):
        plan[index] = action
    return _past_dropped(replace(step, plan=tuple(plan)))


def advanced(step: Step, result: Result) -> Step:
    return _past_dropped(replace(step, results=(*step.results, result)))


def abandoned(step: Step, why: str) -> Step:
    """The step with nothing more of it to run."""
    left = len(step.plan) - len(step.results)
    return replace(step, results=step.results + (Result(ran=False, output=why),) * left, cut_short=True)
