import errno
import os
import time
from contextlib import contextmanager
from functools import partial
from types import SimpleNamespace

import psutil
import pytest

from flows.runtime.isolation import isolated
from schemas.errors import UserError


def counting(say, progress):
    say("begun")
    with progress("count", 3, "case") as shown:
        shown.advance(2)
    return os.getpid()


def failing(error, *_):
    raise error


def killed(*_):
    psutil.Process().kill()


def endless(say, _):
    say(os.getpid())
    time.sleep(600)


def test_a_job_reports_from_a_process_that_is_gone_afterwards():
    seen = []

    @contextmanager
    def progress(*about):
        seen.append(about)
        yield SimpleNamespace(advance=seen.append)
        seen.append("ended")

    assert not psutil.pid_exists(isolated(counting, seen.append, progress))
    assert seen == ["begun", ("count", 3, "case"), 2, "ended"]


@pytest.mark.parametrize(
    ("job", "sentence"),
    [
        (partial(failing, UserError("Mend {}.", "this")), "^Mend this.$"),
        (partial(failing, OSError(errno.ENOSPC, "")), "No space left on device"),
        (partial(failing, KeyError("a judgment's words")), "^Causeway itself failed with KeyError; run it again"),
        (killed, "most likely for memory"),
    ],
)
def test_a_failure_comes_back_as_one_sentence(job, sentence):
    with pytest.raises(UserError, match=sentence):
        isolated(job, print, None)


def test_an_interrupt_ends_the_job():
    def interrupt(pid):
        raise KeyboardInterrupt(pid)

    with pytest.raises(KeyboardInterrupt) as raised:
        isolated(endless, interrupt, None)
    assert not psutil.pid_exists(raised.value.args[0])
