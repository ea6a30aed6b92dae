"""The `causeway` command. It imports a command's module only once that command is chosen."""

import atexit
import errno
import gc
import io
import os
import sys
from collections.abc import Sequence
from functools import partial
from pkgutil import resolve_name
from typing import NamedTuple

from flows.cli.arguments import Parser, add_options, options_in
from schemas import options
from schemas.errors import UserError, system_failure


class Command(NamedTuple):
    summary: str
    shape: type[options.Options]
    entry: str
    """MODULE:FUNCTION within `flows`."""
    is_flow: bool = False


COMMANDS = {
    "build": Command(
        "make a dataset, a model and a case base from judgments", options.BuildOptions, "build:build", True
    ),
    "train": Command("train and evaluate a cause predictor", options.TrainOptions, "train:train", True),
    "evaluate": Command(
        "score a model or its predictions on a test split", options.EvaluateOptions, "evaluate:evaluate", True
    ),
    "experiments": Command(
        "make the HLCP paper's Tables 3 to 6", options.ExperimentOptions, "experiments:experiments", True
    ),
    "casebase": Command("make a case base", options.CasebaseOptions, "casebase:casebase", True),
    "extract": Command(
        "show how each document is understood, as JSON lines", options.ExtractOptions, "cli.extract:extract"
    ),
    "table": Command("make a table with a row for each case or defendant", options.TableOptions, "cli.table:table"),
    "segment": Command("cut lines of text into words", options.SegmentOptions, "cli.segment:segment"),
    "predict": Command("give the likeliest causes of a case", options.PredictOptions, "cli.predict:predict"),
    "search": Command("find precedents", options.SearchOptions, "cli.search:search"),
    "cases show": Command("show a case whole, with its elements marked", options.ShowOptions, "cli.cases:show"),
    "cases add": Command("add cases without a rebuild", options.AddCasesOptions, "cli.cases:add"),
    "cases remove": Command("remove cases", options.RemoveCasesOptions, "cli.cases:remove"),
    "cases code": Command("correct a case's coding by hand", options.CodeOptions, "cli.cases:code"),
    "cases evaluate": Command(
        "score retrieval against citations or qrels", options.RetrievalOptions, "cli.retrieval:evaluate"
    ),
    "scheme list": Command(
        "list the elements with their counts", options.ListElementsOptions, "cli.scheme:list_elements"
    ),
    "scheme add": Command("add an issue, sub-issue, factor or feature", options.AddElementOptions, "cli.scheme:add"),
    "scheme retire": Command("stop a dated element from scoring", options.RetireOptions, "cli.scheme:retire"),
    "scheme purge": Command("delete an element everywhere", options.ElementOptions, "cli.scheme:purge"),
    "up": Command("run a Prefect server, worker and deployments until Ctrl-C", options.ServerOptions, "runtime.up:up"),
    "serve": Command("open the research page on this machine", options.PageOptions, "page:serve"),
}

# NumPy and SciPy each start a thread a core as they load, and torch's threads spin on cores that workers need.
_FEW_THREADS = {"OPENBLAS_NUM_THREADS": "1", "OMP_WAIT_POLICY": "PASSIVE"}


def _overview(prefix: str) -> str:
    lines = [f"  {name:16}{command.summary}" for name, command in COMMANDS.items() if name.startswith(prefix)]
    return "\n".join(
        [
            "usage: causeway COMMAND [--help] ...",
            "",
            "Chinese court judgments to a dataset, a cause predictor and a precedent case base.",
            "",
            *lines,
        ]
    )


def _run(words: Sequence[str]) -> None:
    name = next((name for name in (" ".join(words[:2]), *words[:1]) if name in COMMANDS), None)
    if name is None:
        group = f"{words[0]} " if words and any(known.startswith(f"{words[0]} ") for known in COMMANDS) else ""
        if words[-1:] in (["--help"], ["-h"]) or not words:
            print(_overview(group))
            return
        choices = dict.fromkeys(known.removeprefix(group).split()[0] for known in COMMANDS if known.startswith(group))
        raise UserError(f"After `causeway{' ' + group.strip() if group else ''}` give one of {', '.join(choices)}.")
    command = COMMANDS[name]
    parser = Parser(prog=f"causeway {name}", description=f"{command.summary[0].upper()}{command.summary[1:]}.")
    add_options(parser, command.shape)
    values = options_in(parser.parse_intermixed_args(words[len(name.split()) :]), command.shape)
    given = command.shape.given(**values)
    if not command.is_flow:
        if name != "up":  # whose runs train
            for setting, value in _FEW_THREADS.items():
                os.environ.setdefault(setting, value)
        resolve_name(f"flows.{command.entry}")(given)
        return

    from flows.runtime.launch import launch

    for kind, path in launch(name, values, partial(print, file=sys.stderr, flush=True)).items():
        print(f"{kind}: {path}")


def _is_closed_pipe(error: Exception) -> bool:
    """Windows reports one as an invalid argument. An invalid path, which it reports likewise, has a file name."""
    if isinstance(error, BrokenPipeError):
        return True
    return sys.platform == "win32" and isinstance(error, OSError) and error.errno == errno.EINVAL and not error.filename


def main(words: Sequence[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        _run(sys.argv[1:] if words is None else list(words))
        sys.stdout.flush()
    except UserError as error:
        sys.exit(str(error))
    except Exception as error:
        if _is_closed_pipe(error):  # the reader, such as `head`, has all it wants
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return
        if failure := system_failure(error):
            sys.exit(str(failure))
        raise
    except KeyboardInterrupt:
        print("Stopped.", file=sys.stderr)
        sys.exit(130)


def script() -> None:
    """As a process of its own, where collecting garbage while libraries load, and at exit, only costs time."""
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    main()


def main_for(name: str) -> None:
    """For `python -m flows.NAME`."""
    main([name, *sys.argv[1:]])
