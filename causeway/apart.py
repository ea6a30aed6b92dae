"""The process that runs a flow for `causeway.building`. A file brings the request and takes back the reply."""

import atexit
import gc
import json
from pathlib import Path
from typing import Any

from causeway.packages import reach_or_exit


def main(letter: str, caller: str) -> None:
    gc.set_threshold(200_000)  # as the command line does, since Prefect's modules are millions of objects
    atexit.register(gc.freeze)
    reach_or_exit()
    from causeway.calls import public_call
    from extractors.corpus.lifeline import end_with
    from flows.runtime.launch import launch
    from schemas.errors import UserError

    end_with(int(caller))
    request = json.loads(Path(letter).read_text(encoding="utf-8"))

    def reply(**content: Any) -> None:
        Path(letter).write_text(json.dumps(content), encoding="utf-8")

    def fail(error: UserError) -> None:
        reply(error=str(error))

    try:
        with public_call():
            made = launch(request["flow"], request["values"], last_words=fail)
    except UserError as error:
        fail(error)
    else:
        reply(made=made)
