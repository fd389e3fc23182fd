"""Microsoft Foundry. Its packages are slow to import, so only a profile that uses it loads this."""

from typing import Any

from agent_framework.foundry import FoundryChatClient
from azure.ai.projects.aio import AIProjectClient
from azure.core.credentials_async import AsyncTokenCredential

from handrail.agent.calls import KeepsInvalidCalls
from handrail.domain.screen import Size


class _Client(KeepsInvalidCalls, FoundryChatClient):
    pass


def client(model: str, endpoint: str, credential: AsyncTokenCredential, options: dict[str, Any]) -> object:
    class Project(AIProjectClient):
        def get_openai_client(self, agent_name: str | None = None, **kwargs: Any) -> Any:
            return super().get_openai_client(**options)

    return _Client(model=model, project_client=Project(endpoint, credential))


def computer_tool(screen: Size) -> object:
    return FoundryChatClient.get_computer_tool()


def preview_tool(screen: Size) -> object:
    return FoundryChatClient.get_computer_use_tool(
        environment="windows", display_width=screen.width, display_height=screen.height
    )
