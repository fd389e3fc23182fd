"""Stepping through a session."""

from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from handrail.domain import events as e
from handrail.domain.actions import Click, Type
from handrail.domain.proposal import Approval, Change, Decider
from handrail.domain.replay import replay
from handrail.domain.rows import Attachment, Row, TaskList
from handrail.domain.screen import Point
from handrail.domain.wording import MASK
from handrail.ui.frame_images import image_or_null
from tests.servers.responses import SCREENSHOT, click, computer, typed
from tests.support.history import key, open_replay, picture, told
from tests.support.record import CLICK, Script, eventful, screen
from tests.support.window import scripted, window


def image_of(step):
    return image_or_null(screen(step).png)


async def test_each_step_tells_what_was_shown_who_decided_and_what_came_of_it(home, monkeypatch):
    async with window(home, monkeypatch) as w:
        await open_replay(w, eventful(w.rig.engine.journal, "<b>Fabrikam</b>\u202e"))
        hostile = "<b>Fabrikam</b>⟨U+202E⟩"
        assert (await picture(w)).image == image_of(0)
        assert [(mark.action, mark.high) for mark in w.find("shownScreen").marks] == [(CLICK, True)]
        for expected in (
            ["Step 1 of 5", "Approved by reviewer", "On show for 3.0 s", "waited 5.0 s",
             "High risk: It presses", "Safety check: The screen may hold", "Acknowledged", "✓ Ran",
             f"The agent says\n{hostile}"],
            ["Edited and approved", f"Type “{hostile}!”", f"The agent proposed: Type “{hostile}”"],
            ["Denied by reviewer", f"Why it was denied\n{hostile}", "Not run"],
            ["Approved by a grant: safe actions on", "No person saw this step"],
            [f"Type “{MASK}”", "reviewer took control", "handed back after 4 s",
             "Message to the agent", "Succeeded"],
        ):  # fmt: skip
            text = told(w)
            assert [each for each in expected if each not in text] == [], text
            assert "\u202e" not in text and "hunter2" not in text
            key(w, "Right")


async def test_keys_and_the_slider_move_through_the_frames(home, monkeypatch):
    async with window(home, monkeypatch) as w:
        script = Script(w.rig.engine.journal)
        for number in range(9):
            script.step(deny="No" if number == 6 else None, edit=Click(90, 70) if number == 3 else None)
        await open_replay(w, script.end())
        for name, step in (("N", 4), ("N", 7), ("N", 7), ("P", 4), ("End", 9), ("Left", 8), ("Home", 1)):
            key(w, name)
            assert w.find("place").text() == f"Step {step} of 9"
            view = w.find("shownScreen")
            assert view.image.isNull() or view.image == image_of(step - 1)
            assert (await picture(w)).image == image_of(step - 1)
        key(w, "N")
        assert view.marks[0].action == Click(90, 70) and view.ghosts == [(Point(40, 30), Point(90, 70))]
        key(w, "A")
        assert (await picture(w, "afterScreen")).image == image_of(4) and not w.find("shownScreen")
        slider = w.find("scrubber")
        QTest.mouseClick(slider, Qt.MouseButton.LeftButton, pos=QPoint(slider.width() - 3, 20))
        assert w.find("place").text() == "Step 9 of 9"
        assert w.find("afterScreen").accessibleDescription() == "No screenshot was recorded after this."


async def test_the_next_frames_are_read_ahead_and_a_missing_one_says_so(home, monkeypatch):
    async with window(home, monkeypatch) as w:
        journal, read, png = w.rig.engine.journal, [], w.rig.desk.png

        async def noting(session, frame_hash):
            read.append(frame_hash)
            return await png(session, frame_hash)

        monkeypatch.setattr(w.rig.desk, "png", noting)
        script = Script(journal).step().step().step().step()
        journal.frames.store.erase(script.id, f"{screen(1).frame.hash}.png")
        await open_replay(w, script.id)
        await w.until(lambda: screen(3).frame.hash in read)
        key(w, "Right")
        view = w.find("shownScreen")
        await w.until(lambda: "is not in the record" in view.accessibleDescription())
        assert view.image.isNull() and "Approved by" in told(w)
        key(w, "End")
        await picture(w)
        assert len(read) == 4


async def test_a_secret_that_the_record_has_yet_to_mask_is_masked(home, monkeypatch):
    async with window(home, monkeypatch) as w:
        script = Script(w.rig.engine.journal, "Sign in with hunter2-secret")
        script.step(says="I will use hunter2-secret")
        script.propose(Type("hunter2-secret"), secret=True)
        await open_replay(w, script.id)
        assert f"I will use {MASK}" in told(w) and "hunter2" not in told(w) and not w.find("erase")
        key(w, "Right")
        assert "Not decided" in told(w) and "hunter2" not in told(w)
        await w.click("wholeTask")
        await w.reads(f"Sign in with {MASK}", await w.shown("details"))


async def test_a_step_asked_again_has_both_screens_and_long_text_is_a_click_away(home, monkeypatch):
    async with window(home, monkeypatch) as w:
        script, person = Script(w.rig.engine.journal), Decider("person", "finance.lead")
        first = script.propose(Type("word " * 400 + "tail"))
        changed = screen("changed")
        script.journal.frames.put(script.id, changed.frame.hash, changed.png)
        again = replace(
            first, id="again", frame=changed.frame, why_again="It moved.", change=Change(first.frame, ())
        )
        script.add(e.Decided(first.id, Approval(first.actions), person), e.Withdrawn("It moved.", True))
        script.add(e.Proposed(again), e.Endorsed("again", "controller", 2_000))
        script.add(e.Decided("again", Approval(again.actions), person))
        script.add(e.InputIntended(again.actions[0]), e.InputUnknown("No answer came."))
        await open_replay(w, script.id)
        assert "Approved, but not run" in told(w) and "tail" not in told(w) and not w.find("viewEarlier")
        await w.click("inFull")
        assert "word tail" in told(w)
        await w.click("nextStep")
        for words in ("Step 1 of 1, asked again", "It moved.", "finance.lead and controller", "May have run"):
            assert words in told(w)
        assert (await picture(w)).image == image_of("changed")
        await w.click("viewEarlier")
        assert (await picture(w)).image == image_of(0)


async def test_a_running_session_is_replayed_from_its_page(home, monkeypatch):
    script = [[computer(SCREENSHOT)], [computer(click(10, 20), typed("one"), typed("two"))], "All done."]
    async with scripted(home, monkeypatch, script) as w:
        session = await w.start()
        await w.rig.approve(session)
        proposal = await w.rig.proposal(session)
        await w.rig.decide(session, proposal, Approval((proposal.actions[0], None)))
        await w.rig.proposal(session)
        await w.click("replay")
        await w.shown("scrubber")
        await w.click("nextStep")
        story = w.find("story").toPlainText()
        assert story.index("✓ Ran") < story.index("Dropped") < story.index("Left for a later decision")
        await picture(w)
        await w.rig.approve(session)
        await w.rig.until(session, lambda state: state.need == "answer")
        await w.press("F5")
        await w.until(lambda: w.find("scrubber").maximum() == 3)
        await w.press("End")
        assert "All done." in told(w)
        await w.click("back")
        await w.shown("timeline")


async def test_a_rows_attachment_can_stand_beside_the_screen(home, monkeypatch):
    async with window(home, monkeypatch) as w:
        journal, session = w.rig.engine.journal, "0123456789ab"
        invoice = Attachment("invoice.png", "image/png", journal.frames.put_file(session, screen("Due").png))
        row = Row(TaskList("list", "June"), 2, "row", (("Amount", "1,240.00"),), (invoice,))
        await open_replay(w, Script(journal, id=session, row=row).step().end())
        await w.click("viewAttachment")
        await w.reads("invoice.png", await w.shown("attachmentPane"))
        await picture(w)
        await w.press("Ctrl+I")
        assert not w.find("shownScreen")
        await w.click("wholeTask")
        await w.reads("Amount: 1,240.00")
        await w.click("close")
        await w.click("erase")
        await w.click("choice0")
        await w.reads("Content erased")
        assert w.find("shownScreen") and not w.find("attachmentPane") and not w.find("viewAttachment")


async def test_a_damaged_record_says_so(home, monkeypatch):
    async with window(home, monkeypatch) as w:
        journal = w.rig.engine.journal
        Script(journal).step().end()
        with journal.database.writing() as connection:
            connection.exec_driver_sql("UPDATE events SET texts = '[' WHERE seq = 1")
        await w.click("tabHistory")
        await w.reads("1 session")
        await w.click("openReplay")
        await w.reads("is damaged")
        assert not w.find("scrubber")


class Memory:
    """As much of a journal as a script writes to."""

    def __init__(self):
        self.records, self.frames = [], self

    def append(self, _state, record):
        self.records.append(record)

    def put(self, *_frame):
        pass


@given(st.lists(st.sampled_from(["approve", "deny", "edit", "take over"]), max_size=8))
def test_every_proposal_is_one_scene_with_its_own_decision_and_frames(choices):
    script = Script(Memory())
    for choice in choices:
        if choice == "take over":
            script.propose()
            script.add(e.ControlRequested("a"), e.ControlTaken(), e.ControlReturned("a", 1))
        else:
            script.step(
                deny="No" if choice == "deny" else None, edit=Click(1, 1) if choice == "edit" else None
            )
    found = replay(script.end(), script.journal.records)
    flags = {"approve": None, "deny": "denied", "edit": "edited", "take over": "control"}
    frames = [screen(number).frame for number in range(len(choices))]
    assert [scene.flag for scene in found.scenes] == ([flags[choice] for choice in choices] or [None])
    assert [scene.frame for scene in found.scenes] == (frames or [None])
    assert [scene.after for scene in found.scenes] == [*frames[1:], None]
    for number, choice in enumerate(choices):
        assert found.scene_of(number + 1) == number
        assert bool(found.scenes[number].fates) == (choice in ("approve", "edit"))
