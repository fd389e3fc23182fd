"""One session's streamed, checkpointed workflow, moved on by one model reply at a time."""

import sys
import warnings
from collections.abc import Collection, Mapping
from typing import Any

from agent_framework import Agent, AgentExecutor, Workflow, WorkflowBuilder, WorkflowCheckpoint

from handrail.agent import messages
from handrail.agent.calls import Batch
from handrail.agent.checkpoints import Checkpoints
from handrail.agent.functions import Function
from handrail.agent.history import BoundedHistory
from handrail.agent.instructions import instructions
from handrail.agent.providers import Provider
from handrail.agent.reading import Reading
from handrail.agent.scaling import View
from handrail.agent.screenshots import Screenshots
from handrail.agent.toolbox import Toolbox
from handrail.agent.wire import Wire
from handrail.domain.errors import CheckpointLost
from handrail.domain.ports import AgentStore, Progress, Reply, Tool, Turn
from handrail.settings.model import Profile

# The versions are pinned for this reason, and a reviewer can do nothing about it.
warnings.filterwarnings("ignore", message=r"\[(COMPUTER_USE|FOUNDRY_PREVIEW_TOOLS)\]")


class Conversation:
    def __init__(
        self, profile: Profile, provider: Provider, store: AgentStore, functions: Mapping[str, Function]
    ) -> None:
        self.summaries = True
        self._profile = profile
        self._provider = provider
        self._functions = functions
        self._preview = profile.provider == "foundry-preview"
        self._checkpoints = Checkpoints(store)
        self._screenshots = Screenshots(profile, store, provider.sdk)
        self._wire = Wire(self._screenshots, store, preview=self._preview)
        self._live: tuple[Workflow, WorkflowCheckpoint] | None = None
        provider.client.function_invocation_configuration["enabled"] = False

    async def advance(
        self, turn: Turn, tools: tuple[Tool, ...], progress: Progress, secrets: Collection[str]
    ) -> Reply:
        view = View(turn.frame.size if turn.frame else turn.screen)
        offered = tuple(tool for tool in tools if tool.group in self._profile.tool_groups)
        toolbox = Toolbox(self._functions, offered)
        self._wire.options = self._options(view, toolbox)
        self._wire.reading = reading = Reading(Batch(toolbox, view), progress)
        workflow = await self._workflow_at(turn)
        try:
            if turn.checkpoint and turn.results:
                await _run(workflow, responses=messages.answers(turn))
            else:
                await _run(workflow, message=messages.prompt(turn))
        except Exception:
            self._screenshots.forget()
            raise
        checkpoint = self._checkpoints.keep(secrets)
        self._live = workflow, checkpoint
        return reading.reply(checkpoint.checkpoint_id)

    def _options(self, view: View, toolbox: Toolbox) -> dict[str, Any]:
        options: dict[str, Any] = {
            "instructions": instructions(self._profile.instructions, view),
            "tools": [self._provider.computer_tool(view.shown), *toolbox.declarations],
        }
        if self.summaries:
            options["reasoning"] = {"summary": "concise" if self._preview else "auto"}
        if self._preview:
            options["truncation"] = "auto"
        if not self._profile.store:
            options["include"] = ["reasoning.encrypted_content"]
        return options

    async def _workflow_at(self, turn: Turn) -> Workflow:
        # A run that fails or is cancelled leaves its workflow mid-step, so none is live until one succeeds.
        live, self._live = self._live, None
        if not turn.checkpoint:
            return self._build()
        if live and live[1].checkpoint_id == turn.checkpoint:
            workflow, checkpoint = live
        else:
            workflow, checkpoint = self._build(), self._checkpoints.fetch(turn.checkpoint)
            try:
                await _run(workflow, checkpoint_id=turn.checkpoint)
            except Exception:
                raise CheckpointLost("The agent's saved conversation cannot be restored.") from None
        if set(checkpoint.pending_request_info_events) != {result.call.id for result in turn.results}:
            raise CheckpointLost("The agent's saved conversation waits for other calls than these.")
        return workflow

    def _build(self) -> Workflow:
        agent = Agent(
            client=self._provider.client,
            middleware=[self._wire],
            default_options={"store": self._profile.store},
            context_providers=None if self._profile.store else [BoundedHistory()],
        )
        return WorkflowBuilder(
            name="session",
            start_executor=AgentExecutor(agent, id="operator"),
            checkpoint_storage=self._checkpoints,
            max_iterations=sys.maxsize,  # it counts over the whole session
        ).build()


async def _run(workflow: Workflow, **how: Any) -> None:
    async for _ in workflow.run(stream=True, **how):
        pass
