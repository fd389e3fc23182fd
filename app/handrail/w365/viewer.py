"""What Microsoft's `ScreenShareViewer` needs, in either form of its constructor."""

from urllib.parse import urlsplit

from handrail.domain.errors import HandrailError
from handrail.domain.ports import ViewerAccess
from handrail.domain.urls import require_secure
from handrail.settings.model import Tenant
from handrail.w365.direct import computer_id, device_url
from handrail.w365.tokens import Audience, Tokens

_SDK = "https://packages.global.cloudinferenceplatform.azure.com/screenshare-sdk"
_VERSIONS = {"computerUrl": "1.0.0", "baseUrl": "latest"}


def sdk_urls(tenant: Tenant) -> tuple[str, str]:
    """The viewer's folder and its script. The setting may name either."""
    url = tenant.sdk_url or f"{_SDK}/{_VERSIONS[tenant.viewer_form]}"
    parts = urlsplit(require_secure(url, "The viewer's address"))
    path = parts.path if parts.path.endswith(".js") else f"{parts.path.rstrip('/')}/screenshare-embed.js"
    folder = parts._replace(path=path.rpartition("/")[0], query="", fragment="")
    return folder.geturl(), parts._replace(path=path).geturl()


async def viewer_access(tenant: Tenant, tokens: Tokens, computer_url: str) -> ViewerAccess:
    if not computer_url:
        raise HandrailError("Windows 365 gave no address for this Cloud PC's live screen.")
    url = device_url(require_secure(computer_url, "The address of the Cloud PC's live screen"))
    folder, script = sdk_urls(tenant)
    if tenant.viewer_form == "baseUrl":
        options = {"baseUrl": url.partition("?")[0], "computerId": computer_id(url)}
    else:
        options = {"computerUrl": url, "viewerUrl": folder}
    token = await tokens.get(Audience.VIEWER)
    return ViewerAccess(script, options, token.value, token.expires_at)
