import asyncio
import subprocess
import sys

from handrail.cli.window.hand_over import serve
from handrail.cli.window.instance import Instance
from tests.support.lists import saved


def handrail(*arguments):
    command = [sys.executable, "-m", "handrail", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", stdin=subprocess.DEVNULL)


def test_a_bad_row_is_named_before_anything_starts(home, tmp_path):
    done = handrail("run", "--tasks", saved(tmp_path, "task,id\nPay,1\n,2\n"))
    assert (done.returncode, done.stderr) == (
        1,
        "Line 3: The task is empty. Fill it in, or delete the row.\n",
    )
    assert not (home / "instance.lock").exists()


async def test_a_list_is_handed_to_the_open_window(home, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-unused")
    window, handed = Instance(home), []
    assert window.own()

    async def start(order):
        handed.append(order)
        return ""

    path = saved(tmp_path, "task,note\n" + f"Pay,{'x' * 2_000}\n" * 1_000)
    async with await serve(window, start):
        done = await asyncio.to_thread(handrail, "run", "--tasks", path, "--at-once", 3, "--share-computer")
    window.release()
    assert done.stdout == "1,000 rows: 1,000 to run.\nThe open window has the list.\n"
    assert [(len(each.sheet.entries), each.at_once, each.share_computer) for each in handed] == [
        (1_000, 3, True)
    ]
