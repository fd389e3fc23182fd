"""What settings must satisfy beyond their types."""

import re

from handrail.domain.errors import HandrailError
from handrail.domain.urls import require_secure
from handrail.settings.model import Profile, Settings, Tenant

LONGEST_GIVE_BACK_MINUTES = 7 * 24 * 60
LONGEST_RETENTION_DAYS = 36_500
_REFERENCE = re.compile(r"[\w.]+:[\w.]+")


def check_profile(name: str, profile: Profile) -> None:
    of = f"of the agent “{name}”"
    if not name.strip():
        raise HandrailError("An agent needs a name.")
    if not profile.model.strip():
        raise HandrailError(f"The model {of} is empty.")
    if profile.endpoint:
        require_secure(profile.endpoint, f"The endpoint {of}")
    if profile.screenshots == "uri" and not profile.publisher:
        raise HandrailError(f"Screenshots {of} go by address, so it needs a function that publishes them.")
    for reference in filter(None, (*profile.functions, profile.publisher)):
        if not _REFERENCE.fullmatch(reference):
            raise HandrailError(f"The function “{reference}” {of} must be written as module:attribute.")
    if min(profile.budget.steps, profile.budget.minutes, profile.budget.tokens) < 1:
        raise HandrailError(f"The budget {of} must allow at least one step, minute and token.")


def check_tenant(tenant: Tenant) -> None:
    require_secure(tenant.authority, "The sign-in address")
    require_secure(tenant.graph_url, "The Microsoft Graph address")
    if tenant.url:
        require_secure(tenant.url, "The Windows 365 address")
    if tenant.sdk_url:
        require_secure(tenant.sdk_url, "The viewer script's address")


def check_settings(settings: Settings) -> None:
    if settings.default_profile not in settings.profiles:
        raise HandrailError(f"The default agent “{settings.default_profile}” is not among the agents.")
    for name, profile in settings.profiles.items():
        check_profile(name, profile)
    check_tenant(settings.w365)
    if not 1 <= settings.give_back_minutes <= LONGEST_GIVE_BACK_MINUTES:
        raise HandrailError("The time until a computer is given back must be between a minute and a week.")
    if not 0 <= settings.retention_days <= LONGEST_RETENTION_DAYS:
        raise HandrailError(
            f"Retention must be 0, to keep everything, or 1 to {LONGEST_RETENTION_DAYS:,} days."
        )
    if not all(1 <= port <= 65535 for port in settings.local_ports):
        raise HandrailError("A local port must be a number from 1 to 65535.")
