import os
import subprocess
import sys

from handrail.domain.practice import PRACTICE_TASKS


def handrail(*arguments, **environment):
    command = [sys.executable, "-m", "handrail", *arguments]
    return subprocess.run(command, capture_output=True, encoding="utf-8", env=os.environ | environment)


def test_it_leaves_a_safety_check_to_a_person_and_the_users_home_alone(home):
    done = handrail("self-test", "answer-ticket")
    assert done.returncode == 1 and "only a person may decide" in done.stderr
    assert not home.exists()


def test_it_takes_only_a_practice_task_and_says_so_in_utf_8_whatever_the_code_page():
    done = handrail("self-test", "Pay 請求書 42", PYTHONIOENCODING="cp1252")
    assert done.returncode == 1
    assert "“Pay 請求書 42”" in done.stderr and PRACTICE_TASKS[0].id in done.stderr
