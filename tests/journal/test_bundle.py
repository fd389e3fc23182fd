import csv
import io
import json
import zipfile

import pytest
from cryptography.exceptions import InvalidSignature
from hypothesis import given, settings
from hypothesis import strategies as st

from handrail.domain import events as e
from handrail.domain.actions import Type
from handrail.domain.proposal import Approval, Decider
from handrail.journal import erasure, upkeep
from handrail.journal.bundle_check import verify_bundle
from handrail.journal.checking import Broken
from handrail.journal.schema import events
from tests.support import outside_verifier
from tests.support.bundles import exported, handrail, unzipped, zipped
from tests.support.record import NOON, Script, eventful, screen

OTHER_KEY = "ab" * 32


@pytest.fixture
def bundle(journal, tmp_path):
    return exported(eventful(journal)[:6], tmp_path / "evidence.zip")


@pytest.mark.parametrize("state", ["closed", "compacted", "erased", "running"])
def test_a_bundle_passes_handrail_and_a_verifier_written_from_the_docs(journal, tmp_path, state):
    session = Script(journal).step().id if state == "running" else eventful(journal, "Zoë 日本\u2028\r\n")
    if state == "compacted":
        list(upkeep.compact(journal))
    if state == "erased":
        erasure.erase(journal, session, NOON + 999, "privacy.officer")
    path, key = exported(session, tmp_path / "b.zip"), handrail("key")[1].strip()
    assert handrail("verify", path, "--key", key)[0] == 0
    assert outside_verifier.verify(path, [key]) == {"reviewer"}
    assert any(name.startswith("frames/") for name in unzipped(path)) == (state != "erased")


def test_the_signer_is_named_and_can_be_pinned(bundle, home, tmp_path, monkeypatch):
    assert "a key that is known here" in handrail("verify", bundle)[1]
    monkeypatch.setenv("HANDRAIL_HOME", str(tmp_path / "auditor"))
    status, said = handrail("verify", bundle)
    assert (status, "NOT known here" in said) == (0, True)
    status, said = handrail("verify", bundle, "--key", OTHER_KEY)
    assert (status, "unknown signer" in said) == (1, True)
    assert handrail("verify", bundle, "--key", home / "signers.txt")[0] == 0
    assert "neither a key nor a file" in handrail("verify", bundle, "--key", "")[1]
    assert not (tmp_path / "auditor").exists()


def test_every_single_change_to_a_bundle_is_caught(bundle, journal, tmp_path):
    files, key = unzipped(bundle), journal.signer.load()
    verify_bundle(zipped(files, tmp_path / "same.zip"))

    @settings(max_examples=250)
    @given(
        st.sampled_from(sorted(files)),
        st.sampled_from(["flip", "cut", "insert", "end", "drop", "copy"]),
        st.data(),
    )
    def caught(name, how, data):
        old = files[name]
        at, bits = data.draw(st.integers(0, len(old) - 1)), data.draw(st.integers(1, 255))
        new = {
            "flip": {name: old[:at] + bytes([old[at] ^ bits]) + old[at + 1 :]},
            "cut": {name: old[:at] + old[at + 1 :]},
            "insert": {name: old[: at + 1] + bytes([bits]) + old[at + 1 :]},
            "end": {name: old[:at]},
            "drop": {name: None},
            "copy": {f"{name}.2": old},
        }[how]
        changed = {name: content for name, content in (files | new).items() if content is not None}
        path = zipped(changed, tmp_path / "changed.zip")
        with pytest.raises(Broken):
            verify_bundle(path)
        with pytest.raises((AssertionError, InvalidSignature, LookupError, ValueError)):
            outside_verifier.verify(path, [key])

    caught()


def test_damage_to_the_zip_itself_is_refused_or_changes_no_content(bundle, tmp_path):
    content, files = bundle.read_bytes(), unzipped(bundle)

    @settings(max_examples=100)
    @given(st.integers(-1500, 200), st.integers(1, 255))
    def harmless(at, bits):
        changed = bytearray(content)
        changed[at] ^= bits
        (path := tmp_path / "changed.zip").write_bytes(changed)
        try:
            verify_bundle(path)
        except Broken:
            return
        assert unzipped(path) == files

    harmless()


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (lambda lines: lines[:3] + lines[4:], "event 4 is missing or out of order"),
        (lambda lines: [*lines[:3], lines[4], lines[3], *lines[5:]], "event 4 is missing or out of order"),
        (lambda lines: [*lines, lines[-1]], "was added"),
        (lambda lines: lines[:-2], "cut off"),
        (lambda lines: [lines[0].replace(b"reviewer", b"somebody"), *lines[1:]], "event 1 was changed"),
    ],
)
def test_the_first_thing_wrong_is_named(bundle, change, named):
    files = unzipped(bundle)
    files["events.jsonl"] = b"".join(change(files["events.jsonl"].splitlines(keepends=True)))
    status, said = handrail("verify", zipped(files, bundle))
    assert (status, named in said) == (1, True), said


def test_a_swapped_frame_is_named(bundle):
    files = unzipped(bundle)
    name = next(name for name in files if name.startswith("frames/"))
    said = handrail("verify", zipped(files | {name: screen("other").png}, bundle))[1]
    assert f"screenshot {name[7:19]} was swapped" in said


def test_damaged_oversized_and_newer_bundles_are_refused(bundle, tmp_path):
    files, path = unzipped(bundle), tmp_path / "bad.zip"
    for content in (b"", b"not a zip", bundle.read_bytes()[:-30]):
        path.write_bytes(content)
        assert "damaged, or is not an evidence bundle" in handrail("verify", path)[1]
    assert "too large" in handrail("verify", zipped(files | {"report.html": bytes(80 * 2**20)}, path))[1]
    assert "too many files" in handrail("verify", zipped({f"{n:060000}": b"" for n in range(300)}, path))[1]
    newer = files["manifest.json"].replace(b'"version":1', b'"version":2')
    assert "newer Handrail" in handrail("verify", zipped(files | {"manifest.json": newer}, path))[1]
    with zipfile.ZipFile(bundle, "a") as archive, pytest.warns(UserWarning, match="Duplicate"):
        archive.writestr("report.html", files["report.html"])
    assert "twice" in handrail("verify", bundle)[1]
    assert "There is no file" in handrail("verify", tmp_path)[1]


def test_a_changed_record_is_not_signed_afresh(journal, tmp_path):
    session = eventful(journal)
    with journal.database.writing() as connection:
        connection.execute(events.update().where(events.c.seq == 1), {"texts": "{}"})
    (out := tmp_path / "out" / "b.zip").parent.mkdir()
    out.write_text("earlier")
    assert "text of event 1 was removed" in handrail("export", session, "--out", out)[1]
    assert [path.read_text() for path in out.parent.iterdir()] == ["earlier"]


def test_a_password_that_is_not_masked_yet_stays_out_of_exports(journal, tmp_path):
    script = Script(journal).step(Type("hunter2"), secret=True)
    assert "holds a password" in handrail("export", script.id, "--out", tmp_path / "b.zip")[1]
    assert "hunter2" not in exported(script.id, tmp_path / "d.jsonl").read_text()
    script.redact("hunter2")
    assert b"hunter2" not in exported(script.id, tmp_path / "b.zip").read_bytes()


def test_export_says_what_is_wrong_with_its_arguments(journal, home, tmp_path):
    Script(journal, id="abc111111111"), Script(journal, id="abc222222222")
    assert "Several sessions" in handrail("export", "abc", "--out", tmp_path / "b.zip")[1]
    assert "no session" in handrail("export", "%", "--out", tmp_path / "b.zip")[1]
    assert "one session" in handrail("export", "all", "--out", tmp_path / "b.zip")[1]
    assert "cannot be written" in handrail("export", "abc1", "--out", tmp_path / "no" / "b.zip")[1]
    assert "Handrail's own files" in handrail("export", "abc1", "--out", home / "journal.db")[1]


def test_decisions_of_all_sessions_as_lines(journal, tmp_path):
    long = "x" * 200
    Script(journal, at=NOON - 99).step(Type("42"), edit=Type(long), shown=2.5, waited=7).step(
        deny="Wrong"
    ).end()
    eventful(journal)
    rows = list(map(json.loads, exported("all", tmp_path / "d.jsonl").read_text().splitlines()))
    assert [row["decision"] for row in rows[:3]] == ["edited", "denied", "approved"]
    assert (rows[0]["shown_ms"], rows[0]["waited_ms"], rows[0]["decided_by"]) == (2500, 7000, "reviewer")
    assert (long in rows[0]["approved"][0], rows[1]["reason"], len(rows)) == (True, "Wrong", 7)
    assert (rows[2]["risk"], rows[2]["checks_acknowledged"], rows[5]["decider_kind"]) == ("high", 1, "grant")


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "\r=1", " =1", "＝1", '=1";\n=2,'])
def test_no_cell_is_a_formula(journal, tmp_path, text):
    content = exported(eventful(journal, text, by=text), tmp_path / "d.csv").read_bytes().decode("utf-8-sig")
    rows = list(csv.DictReader(io.StringIO(content, newline="")))
    assert (len(rows), rows[0]["task"], rows[2]["reason"]) == (5, f"'{text}", f"'{text}")
    assert not [cell for row in rows for cell in row.values() if cell.startswith(text[0])]


def test_both_of_two_approvers_are_in_the_evidence(journal, tmp_path):
    script = Script(journal)
    proposal = script.propose()
    script.add(e.Endorsed(proposal.id, "first.desk", 1500))
    script.add(e.Decided(proposal.id, Approval(proposal.actions), Decider("person", "second.desk")))
    files = unzipped(exported(script.id, tmp_path / "b.zip"))
    rows = csv.DictReader(io.StringIO(files["decisions.csv"].decode("utf-8-sig")))
    expected = [("endorsed", "first.desk"), ("approved", "second.desk")]
    assert [(row["decision"], row["decided_by"]) for row in rows] == expected
    assert b"<bdi>first.desk</bdi>, <bdi>second.desk</bdi>" in files["report.html"]
