"""The result of a check, in sentences."""

from collections.abc import Collection
from pathlib import Path

from handrail.domain.archive import Progress, Verdict
from handrail.domain.wording import excerpt
from handrail.journal import ledger
from handrail.journal.bundle_check import verify_bundle
from handrail.journal.checking import Broken
from handrail.journal.journal import Journal
from handrail.journal.output import iso
from handrail.journal.signing import Signer
from handrail.journal.verify import verify_journal


def on_journal(journal: Journal, progress: Progress, keys: Collection[str] = (), head: str = "") -> Verdict:
    with journal.database.reading() as connection:
        _, latest = ledger.last(connection)
    try:
        count = verify_journal(journal, progress, keys, head)
    except Broken as fault:
        return Verdict(False, f"The journal is NOT intact. {fault}")
    lines = [f"The journal is intact. Sessions checked: {count}."]
    if count:
        whose = "the keys that you gave" if keys else f"the keys in {journal.signer.list_path}"
        lines += [f"Only {whose} have signed it.", f"Its head is {latest}"]
    if count and not (head or next(journal.witness.heads(), None)):
        lines.append(f"{journal.witness.path} is missing, so deleting the latest sessions would not show.")
    return Verdict(True, "\n".join(lines))


def on_bundle(path: Path, home: Path, progress: Progress, keys: Collection[str] = ()) -> Verdict:
    try:
        manifest, erased = verify_bundle(path, progress, keys)
    except Broken as fault:
        return Verdict(False, f"The bundle is NOT intact. {fault}")
    lines = [
        f"The bundle is intact: {manifest.length:,} events of session {manifest.session}, "
        f"exported at {iso(manifest.exported_at)} by {excerpt(manifest.exported_by)}."
    ]
    if erased:
        lines.append("The session's screenshots and text had been erased.")
    for signer in dict.fromkeys((manifest.signer, manifest.head_signer)):
        if keys:
            lines.append(f"It is signed by a key that you gave: {signer}")
        elif signer in Signer(home).known():
            lines.append(f"It is signed by a key that is known here: {signer}")
        else:
            lines.append(f"Its signer is NOT known here, so anyone could have made it: {signer}")
            lines.append("Ask its sender for their key by another route, and compare the two.")
    return Verdict(True, "\n".join(lines))
