"""One module for each practice task: its site's state, the agent's script, and how it is judged."""

from typing import Any

from handrail.local.practice.site import Site
from handrail.local.practice.sites.admin import Admin
from handrail.local.practice.sites.billing import Billing
from handrail.local.practice.sites.boards import Boards
from handrail.local.practice.sites.crm import Crm
from handrail.local.practice.sites.files import Files
from handrail.local.practice.sites.mail import Mail
from handrail.local.practice.sites.support import Support

SITE_OF_TASK: dict[str, type[Site[Any]]] = {
    "update-address": Crm,
    "answer-ticket": Support,
    "pay-invoice": Billing,
    "send-report": Mail,
    "move-card": Boards,
    "delete-draft": Files,
    "add-user": Admin,
}
