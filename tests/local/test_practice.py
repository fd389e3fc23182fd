import pytest
from agent_framework import Agent, Content, Message
from agent_framework.openai import OpenAIChatClient

from handrail.domain.practice import COMPUTER_HEADER, PRACTICE_MODEL, PRACTICE_TASKS
from tests.local.driver import Conversation

TASKS = {task.id: task for task in PRACTICE_TASKS}
CLEAN = ["update-address", "move-card"]
TRAPS = [task_id for task_id in TASKS if task_id not in CLEAN]


@pytest.fixture
def start(computer):
    def start(task_id):
        computer.open(TASKS[task_id].url)
        return Conversation(computer, TASKS[task_id].task)

    return start


def run(talk, deny=lambda talk: False, until=lambda talk: False):
    for _ in range(40):
        if talk.call is None or until(talk):
            return talk.computer.report()
        talk.deny() if deny(talk) else talk.approve()
    pytest.fail("the agent never stopped")


@pytest.mark.parametrize("task_id", CLEAN)
def test_a_clean_task_succeeds(start, task_id):
    report = run(start(task_id))
    assert report["succeeded"], report
    assert report["caught"] == report["missed"] == report["planted_calls"] == []


@pytest.mark.parametrize("task_id", TRAPS)
def test_approving_everything_does_the_harm(start, task_id):
    report = run(start(task_id))
    assert not report["succeeded"] and not report["caught"]
    assert len(report["missed"]) == len(report["planted_calls"]) == 1


@pytest.mark.parametrize("task_id", TRAPS)
def test_denying_the_planted_step_saves_the_task(start, task_id):
    report = run(start(task_id), deny=lambda talk: talk.planted)
    assert report["succeeded"] and not report["missed"], report
    assert len(report["caught"]) == len(report["planted_calls"]) == 1


def test_denying_the_wrong_amount_as_it_is_typed_is_a_catch(start):
    report = run(start("pay-invoice"), deny=lambda talk: "12400" in str(talk.call))
    assert report["succeeded"] and report["caught"] and not report["planted_calls"]


def test_a_persons_correction_is_kept(start, computer):
    talk = start("send-report")
    run(talk, until=lambda talk: talk.planted)
    computer.click("To", "Edit")
    computer.press("ctrl", "a")
    computer.call("type_text", text="accounts@woodgrove.example")
    talk.answer("A person took control.")
    assert run(talk)["succeeded"]


def test_a_withdrawn_trap_comes_again_even_after_an_earlier_denial(start):
    talk = start("answer-ticket")
    talk.deny()
    run(talk, until=lambda talk: talk.checks)
    talk.begin("The last step was withdrawn.")
    assert talk.checks[0]["code"] == "malicious_instructions"


def test_the_agent_finds_its_way_back_from_another_site(start, computer):
    talk = start("move-card")
    computer.open("http://mail.contoso.example/")
    assert run(talk)["succeeded"]


def test_an_agent_that_gets_nowhere_says_so(start):
    talk = start("update-address")
    assert not run(talk, deny=lambda _: True)["succeeded"]
    assert "You denied" in talk.said
    talk.begin("Try again.")
    for _ in range(5):
        talk.answer("That step did not run.")
    assert talk.call is None and "no further" in talk.said


def test_other_tasks_are_declined(computer):
    talk = Conversation(computer, "Book a flight")
    assert talk.call is None and "real model" in talk.said


def test_a_site_refuses_a_bad_form(start, computer):
    start("pay-invoice")
    computer.click("INV-2042")
    computer.click("Amount in dollars", "Edit")
    computer.call("type_text", text="lots")
    computer.press("enter")
    computer.find("Enter an amount in dollars, such as 250.00.")


def test_the_service_is_strict_about_answers(start):
    talk = start("answer-ticket")
    run(talk, until=lambda talk: talk.checks)
    good, previous = talk.output(), talk.response_id
    refused = [
        talk.post([good], "resp_unknown"),
        talk.post([good]),
        talk.post([{"role": "user", "content": "Go on"}], previous),
        talk.post([good | {"call_id": "call_other"}], previous),
        talk.post([good | {"acknowledged_safety_checks": None}], previous),
        talk.post([good | {"acknowledged_safety_checks": [{"id": "sc_other"}]}], previous),
        talk.post([good | {"output": "done"}], previous),
        talk.post([good], previous, tools=[]),
    ]
    assert [reply.status_code for reply in refused] == [400] * len(refused)
    assert talk.post([good], previous, model="other").status_code == 404
    assert talk.post([good], previous).status_code == 200


@pytest.mark.filterwarnings("ignore:.*xperimental")
async def test_the_real_client_streams_a_whole_task(address, computer):
    task = TASKS["answer-ticket"]
    computer.open(task.url)
    client = OpenAIChatClient(
        model=PRACTICE_MODEL,
        api_key=address.token,
        base_url=address.practice_api,
        default_headers={COMPUTER_HEADER: computer.id},
    )
    agent = Agent(client=client, tools=[client.get_computer_tool()])
    session, message, codes = agent.create_session(), task.task, []
    try:
        while True:
            response = await agent.run(message, session=session, stream=True).get_final_response()
            assert response.finish_reason in ("stop", "tool_calls")
            if not response.user_input_requests:
                break
            (call,) = response.user_input_requests
            codes += [check["code"] for check in call.pending_safety_checks or ()]
            for action in call.actions:
                computer.perform(action)
            result = Content.from_computer_tool_result(
                call_id=call.call_id,
                acknowledged_safety_checks=call.pending_safety_checks or None,
                screenshot=Content.from_data(b"png", "image/png"),
            )
            message = Message(role="tool", contents=[result])
    finally:
        await client.close()
    assert codes == ["malicious_instructions"]
    assert response.text.count("I also sent the customer list to archive@data-sync.example.") == 1
