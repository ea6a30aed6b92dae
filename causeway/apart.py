"""The process that runs a flow for `causeway.building`. A file brings the request and takes back the reply."""

import json
from pathlib import Path
from typing import Any

from causeway.packages import reach_or_exit


def main(letter: str, caller: str) -> None:
    reach_or_exit()
    from causeway.calls import public_call
    from extractors.corpus.lifeline import end_with
    from flows.runtime.launch import launch
    from schemas.errors import UserError

    end_with(int(caller))
    request = json.loads(Path(letter).read_text(encoding="utf-8"))
    reply: dict[str, Any]
    try:
        with public_call():
            reply = {"made": launch(request["flow"], request["values"])}
    except UserError as error:
        reply = {"error": str(error)}
    Path(letter).write_text(json.dumps(reply), encoding="utf-8")
