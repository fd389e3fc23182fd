import base64

import pytest

from handrail.agent.history import REPLIES_KEPT
from handrail.domain.ports import Turn
from handrail.domain.rows import Attachment
from tests.agent.rig import SCREEN, Rig
from tests.servers.responses import SCREENSHOT, ResponsesServer, computer
from tests.support.lists import invoice

FILES = {"a1": invoice(), "b2": invoice("JPEG")}
ATTACHED = (
    Attachment("scans\\Nr. 1#2.PDF", "application/pdf", "a1"),
    Attachment("b.jpg", "image/jpeg", "b2"),
)


def carried(request):
    addresses = [each["file_data"] for each in request.documents]
    addresses += [each["image_url"] for each in request.images if "jpeg" in each["image_url"][:20]]
    return [base64.b64decode(address.partition(",")[2]) for address in addresses]


@pytest.mark.parametrize("store", [True, False])
async def test_the_model_has_them_for_the_whole_task_and_checkpoints_only_name_them(store):
    with ResponsesServer(lambda _: computer(SCREENSHOT)) as model:
        rig = Rig(model, store=store)
        rig.store.pngs |= FILES
        reply = await rig.send(Turn(SCREEN, messages=("Pay.",), attachments=ATTACHED))
        for _ in range(1 if store else REPLIES_KEPT + 1):
            reply = await rig.answer(reply)
        await rig.restart()
        await rig.answer(reply)
        await rig.operator.close(ended=True)
    first, last = model.requests[0], model.requests[-1]
    assert (first.messages, first.documents[0]["filename"]) == (["Pay."], "Nr. 1#2.pdf")
    assert carried(first) == list(FILES.values())
    assert carried(last) == ([] if store else carried(first))
    assert not model.rejected and not any("base64" in text for text in rig.store.checkpoints.values())
