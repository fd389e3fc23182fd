import pytest

from handrail.agent.operator import Operator
from handrail.domain.actions import Click
from handrail.domain.errors import HandrailError, JournalError, Unavailable
from handrail.domain.pixels import decode
from handrail.domain.screen import Size
from tests.agent.rig import picture
from tests.servers.responses import WAIT, Status, check, click, computer, function, reasoning

PROVIDERS = {
    "openai": "/v1/responses",
    "azure": "/openai/v1/responses?api-version=preview",
    "foundry": "/api/projects/finance/openai/v1/responses",
    "foundry-preview": "/api/projects/finance/openai/v1/responses",
}
PUBLISHED = []


def publish(png):
    PUBLISHED.append(png)
    return f"https://screens.example/{len(PUBLISHED)}.png"


async def publish_badly(png):
    return "screen.png"


@pytest.mark.parametrize("store", [True, False])
@pytest.mark.parametrize("provider", PROVIDERS)
async def test_each_provider_carries_a_task_through_a_restart(rig, model, provider, store):
    flagged = [reasoning("Careful."), computer(click(3, 4), checks=[check("sc_1")])]
    mixed = [function("ask_reviewer", question="Go on?"), computer(WAIT)]
    agent = rig(flagged, mixed, computer(), "Paid.", provider=provider, store=store)
    reply = await agent.start()
    assert (reply.calls[0].actions, reply.reasoning) == ((Click(3, 4),), "Careful.")
    await agent.restart()
    invalid = await agent.answer(await agent.answer(reply))
    assert "at least one action" in invalid.problem
    assert (await agent.answer(invalid)).text == "Paid."
    assert model.requests[1].acknowledged == ["sc_1"]
    assert {request.path for request in model.requests} == {PROVIDERS[provider]}
    assert all("A denied step" in request.body["instructions"] for request in model.requests)
    if provider != "foundry-preview":
        assert model.requests[0].tools["computer"] == {"type": "computer"}


@pytest.mark.parametrize(
    ("provider", "scope"),
    [("azure", "https://cognitiveservices.azure.com/.default"), ("foundry", "https://ai.azure.com/.default")],
)
async def test_an_expired_token_is_renewed_once(rig, model, provider, scope):
    agent = rig(computer(WAIT), computer(WAIT), provider=provider, key="")
    reply = await agent.start()
    model.key = "renewed"
    with pytest.raises(Unavailable, match="expired"):
        await agent.answer(reply)
    reply = await agent.answer(reply)
    assert [(each.scopes, each.closed) for each in agent.credentials] == [([scope], True), ([scope], False)]
    model.fail(Status(401), Status(401))
    with pytest.raises(Unavailable):
        await agent.answer(reply)
    with pytest.raises(HandrailError, match="did not accept"):
        await agent.answer(reply)


async def test_an_azure_key_and_extra_headers_are_sent(rig, model):
    agent = rig(provider="azure", endpoint=f"{model.origin}/openai/v1/")
    agent.operator = Operator(agent.profile, agent.store, api_key=model.key, headers={"X-Team": "finance"})
    await agent.start()
    request = model.requests[0]
    assert (request.headers["api-key"], request.headers["X-Team"]) == (model.key, "finance")
    assert request.path == PROVIDERS["azure"]


async def test_a_large_screen_is_scaled_down_and_its_points_mapped_back(rig, model):
    calls = computer(click(1919, 100)), computer(click(1920, 100))
    agent = rig(*calls, screen=Size(3840, 2160), provider="foundry-preview", instructions="Be brief.")
    reply = await agent.start()
    assert reply.calls[0].actions == (Click(3839, 201),)
    assert "1920 by 1080" in (await agent.answer(reply)).problem
    request = model.requests[1]
    assert decode(request.pngs[0]).frame == picture(1, Size(1920, 1080)).frame
    assert "multiply them by 0.5" in request.body["instructions"]
    assert "Be brief." in request.body["instructions"]
    tool = request.tools["computer_use_preview"]
    assert (tool["display_width"], tool["display_height"], tool["environment"]) == (1920, 1080, "windows")


@pytest.mark.parametrize("provider", ["openai", "azure", "foundry"])
async def test_hosted_files_last_until_the_session_ends_even_after_a_restart(rig, model, provider):
    agent = rig(computer(WAIT), computer(WAIT), screenshots="file", provider=provider)
    await agent.answer(await agent.answer(await agent.start()))
    sent = [model.files[request.images[0]["file_id"]] for request in model.requests]
    assert sent == [picture(0).png, picture(1).png, picture(1).png]
    await agent.restart()
    assert len(model.files) == 2
    model.offline = True
    with pytest.raises(Unavailable):
        await agent.operator.close(ended=True)
    model.offline = False
    model.files.popitem()
    await agent.operator.close(ended=True)
    assert not model.files


@pytest.mark.parametrize("provider", ["openai", "azure", "foundry"])
async def test_a_file_whose_id_was_never_recorded_is_found_and_no_other(rig, model, provider):
    def cut_off(entry):
        if len(model.files) > len(others):
            raise JournalError("The disk is full.")
        agent.store.files.append(entry)

    for _ in range(3):
        await rig(screenshots="file").start()
    others = set(model.files)
    agent = rig(screenshots="file", provider=provider)
    agent.store.add_upload = cut_off
    with pytest.raises(JournalError):
        await agent.start()
    await agent.restart()
    assert set(model.files) > others
    await agent.operator.close(ended=True)
    assert set(model.files) == others


async def test_a_file_that_is_known_by_its_id_alone_is_deleted(rig, model):
    agent = rig(screenshots="file")
    await agent.start()
    agent.store.files = list(model.files)
    await agent.operator.close(ended=True)
    assert not model.files


async def test_a_publisher_gives_each_screenshot_an_address(rig, model):
    PUBLISHED.clear()
    agent = rig(computer(WAIT), screenshots="uri", publisher=f"{__name__}:publish")
    await agent.answer(await agent.start())
    assert [picture(0).png, picture(1).png] == PUBLISHED
    assert model.requests[1].images[0]["image_url"] == "https://screens.example/2.png"


async def test_a_publisher_must_return_an_address(rig):
    with pytest.raises(HandrailError, match="publisher returns must be a web address"):
        await rig(screenshots="uri", publisher=f"{__name__}:publish_badly").start()


@pytest.mark.parametrize(
    ("provider", "key"), [("openai", None), ("azure", None), ("azure", ""), ("foundry", "")]
)
async def test_the_environment_changes_neither_address_nor_key(rig, model, monkeypatch, provider, key):
    for name in (
        "OPENAI_BASE_URL",
        "AZURE_OPENAI_BASE_URL",
        "AZURE_OPENAI_ENDPOINT",
        "FOUNDRY_PROJECT_ENDPOINT",
    ):
        monkeypatch.setenv(name, f"{model.origin}/stray")
    for name in ("OPENAI_API_KEY", "AZURE_OPENAI_API_KEY", "AZURE_OPENAI_AD_TOKEN", "OPENAI_CHAT_MODEL"):
        monkeypatch.setenv(name, "stray")
    await rig(provider=provider, key=key).start()
    request = model.requests[0]
    assert request.path == PROVIDERS[provider]
    assert "stray" not in [*request.headers.values(), request.body["model"]]
    assert "stray" not in request.headers.get("Authorization", "")
