"""Pools of Cloud PCs, and what Windows 365 accepts for one."""

import re
from collections.abc import Iterable
from urllib.parse import urlsplit

from handrail.domain.errors import HandrailError
from handrail.domain.value import Value
from handrail.domain.wording import visible

LONGEST_NAME = 60
LONGEST_DESCRIPTION = 512
MOST_CLOUD_PCS = 900
_GUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_LOCALE = re.compile(r"[a-z]{2,3}(-[A-Za-z0-9]{2,8})+")
_PLACE = re.compile(r"[A-Za-z][A-Za-z0-9]*")


class NoPoolAccess(HandrailError):
    """Microsoft Graph is not set up, or does not let this account do that."""


class PoolPlan(Value, frozen=True):
    """What an administrator chooses. The defaults are those of a new pool."""

    name: str = ""
    description: str = ""
    image: str = "microsoftwindowsdesktop_windows-ent-cpc_win11-23h2-ent-cpc-m365"
    image_type: str = "gallery"
    locale: str = "en-US"
    geography: str = ""
    region_group: str = ""
    regions: tuple[str, ...] = ()
    billing_plan: str = ""
    single_sign_on: bool = False
    minimum: int = 0
    maximum: int = 1


class Pool(Value, frozen=True):
    id: str
    plan: PoolPlan
    in_use: int | None = None  # None: not reported
    free: int | None = None
    url: str = ""  # given once the pool is active
    status: str = ""

    @property
    def session_api(self) -> str:
        """The base URL for checking out this pool's Cloud PCs."""
        parts = urlsplit(self.url)
        return self.url and f"{parts.scheme}://{parts.netloc}"

    @property
    def state(self) -> str:
        words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", self.status).capitalize()
        return words or ("Active" if self.url else "Not active yet")

    @property
    def usage(self) -> str:
        if self.in_use is None or self.free is None:
            return "use not reported"
        return f"{self.in_use} in use, {self.free} free"

    def is_named(self, typed: str) -> bool:
        """Characters that cannot be seen may be typed as they are shown."""
        return typed.strip() in (self.plan.name.strip(), visible(self.plan.name).strip())

    def is_elsewhere(self, session_api: str) -> bool:
        """Whether Graph says that its Cloud PCs are checked out at another host."""
        return bool(self.url) and urlsplit(self.url).netloc.lower() != urlsplit(session_api).netloc.lower()

    def facts(self) -> list[tuple[str, str]]:
        """What is known of it, each with its label."""
        plan = self.plan
        facts = {
            "Id": self.id,
            "Description": plan.description,
            "State": self.state,
            "Sessions": self.usage,
            "Cloud PCs": f"{plan.minimum} to {plan.maximum}",
            "Image": plan.image and f"{plan.image} ({plan.image_type})",
            "Language": plan.locale,
            "Geography": plan.geography,
            "Regions": ", ".join(plan.regions),
            "Billing plan": plan.billing_plan,
            "Single sign-on": "On" if plan.single_sign_on else "Off",
            "Address": self.session_api,
        }
        return [(label, text) for label, text in facts.items() if text]


class Assignment(Value, frozen=True):
    id: str
    principal: str  # the object id of an agent user, or of a service principal


def check_new(plan: PoolPlan) -> None:
    _refuse(_problems(plan).values())


def check_change(old: PoolPlan, new: PoolPlan) -> None:
    """Only what changes is judged, so a pool that was made elsewhere can always be scaled."""
    if (old.geography, old.region_group, old.regions) != (new.geography, new.region_group, new.regions):
        raise HandrailError("A pool cannot move to another region. Create a new pool there.")
    _refuse(
        problem for field, problem in _problems(new).items() if getattr(old, field) != getattr(new, field)
    )
    _refuse(problem for field, problem in _problems(new).items() if field == "maximum")


def check_principal(object_id: str) -> None:
    if not _GUID.fullmatch(object_id):
        raise HandrailError(
            "An agent user is named by its object id, such as 11111111-2222-3333-4444-555555555555. "
            "The Microsoft Entra admin center shows it under Users."
        )


def _refuse(problems: Iterable[str]) -> None:
    if sentences := " ".join(problems):
        raise HandrailError(sentences)


def _problems(plan: PoolPlan) -> dict[str, str]:
    rules = {
        "name": (
            plan.name.strip() and len(plan.name) <= LONGEST_NAME and plan.name.isprintable(),
            f"A pool needs a name, on one line, of up to {LONGEST_NAME} characters.",
        ),
        "description": (
            len(plan.description) <= LONGEST_DESCRIPTION,
            f"The description can have up to {LONGEST_DESCRIPTION} characters.",
        ),
        "image": (plan.image.strip(), "A pool needs an image."),
        "image_type": (plan.image_type in ("gallery", "custom"), "An image is either gallery or custom."),
        "locale": (_LOCALE.fullmatch(plan.locale), "The language must be a tag such as en-US."),
        "geography": (_PLACE.fullmatch(plan.geography), "The geography must be a name such as usWest."),
        "region_group": (
            not plan.region_group or _PLACE.fullmatch(plan.region_group),
            "The region group must be a name such as usWest.",
        ),
        "regions": (
            plan.regions and all(map(_PLACE.fullmatch, plan.regions)),
            "A pool needs at least one region, such as westus2.",
        ),
        "billing_plan": (
            _GUID.fullmatch(plan.billing_plan),
            "The billing plan must be given by its id, a GUID.",
        ),
        "minimum": (0 <= plan.minimum <= MOST_CLOUD_PCS, f"The minimum must be from 0 to {MOST_CLOUD_PCS}."),
        "maximum": (
            max(1, plan.minimum) <= plan.maximum <= MOST_CLOUD_PCS,
            f"The maximum must be from 1 to {MOST_CLOUD_PCS}, and not below the minimum.",
        ),
    }
    return {field: problem for field, (holds, problem) in rules.items() if not holds}
