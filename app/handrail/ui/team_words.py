"""What the approval dialog says of other people's part in a step."""

from handrail.domain.session import Session
from handrail.domain.wording import excerpt


def about_colleagues(session: Session) -> str:
    sentences = []
    if signoff := session.proposal and session.proposal.signoff:
        who = "two different people" if signoff.two_people else "someone"
        other = f" other than {session.started_by}, who started the task" if signoff.not_starter else ""
        sentences.append(f"“{excerpt(signoff.rule)}”: {who}{other}{other and ','} must approve this.")
        if session.endorsed_by:
            sentences.append(f"{session.endorsed_by} has approved it, so the next approval runs it.")
        elif signoff.two_people:
            sentences.append("Nobody has yet. It cannot be edited.")
    if session.left_to_others:
        sentences.append(f"{session.left_to_others}.")
    if (handed := session.handed_over) and handed.note:
        sentences.append(f"Note from {handed.by} to {handed.to}: {excerpt(handed.note, 300)}")
    return " ".join(sentences)
