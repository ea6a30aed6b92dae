"""How plain functions become Prefect flows and tasks, without a judgment's text ever reaching Prefect's database."""

import inspect
import logging
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from copy import copy
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from prefect import Flow, Task, get_client, get_run_logger
from prefect.artifacts import create_markdown_artifact, create_table_artifact
from prefect.cache_policies import NO_CACHE
from prefect.exceptions import CancelledRun, FailedRun
from prefect.runtime import deployment
from prefect.states import Cancelled, Completed, Failed, State
from prefect.utilities.callables import ParameterSchema

from flows.runtime.abandoned import claim
from flows.runtime.cancelling import RunCancelledError, cancellable, this_run
from flows.runtime.form import chosen_in, form_of, in_parameters
from schemas.errors import UserError, plain_failure
from schemas.options import Options

Given = TypeVar("Given", bound=Options)
Result = TypeVar("Result")
Arguments = ParamSpec("Arguments")
Made = dict[str, str]
"""What a flow wrote, by kind."""

NOT_RECORDED = ("sources", "column")  # file names and headers, which may name a party


@dataclass
class _Handover:
    """What passes between a caller and its flow without Prefect's knowledge."""

    values: dict[str, Any]
    made: Made | None = None
    failure: UserError | None = None


_HANDOVER: ContextVar[_Handover | None] = ContextVar("handover", default=None)


class RunError(UserError):
    """Takes an error through Prefect, which stores what a task raises."""

    whole: UserError


def _unquoted(error: UserError) -> RunError:
    if isinstance(error, RunError):
        return error
    unquoted = RunError(in_parameters(error.without_quotes()))
    unquoted.whole = error
    return unquoted


def _is_worth_logging(record: logging.LogRecord) -> bool:
    """A flow logs its failure as one sentence, which Prefect would repeat with a traceback."""
    return not (record.exc_info and isinstance(record.exc_info[1], UserError | FailedRun | CancelledRun))


for _logger in ("prefect.task_runs", "prefect.flow_runs", "prefect.engine"):
    logging.getLogger(_logger).addFilter(_is_worth_logging)


def say(message: str) -> None:
    """To the terminal and to the run's log."""
    print(message, file=sys.stderr, flush=True)
    get_run_logger().info(in_parameters(message))


@contextmanager
def plain_errors() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise _unquoted(plain_failure(error)) from None


def reports_in(made: Made) -> dict[str, str]:
    pages = {kind: Path(folder, "report.html") for kind, folder in made.items()}
    return {f"{kind} report": str(page) for kind, page in pages.items() if page.is_file()}


def _completed(made: Made) -> State[Any]:
    """Close a run with where its work lies."""
    paths = made | reports_in(made)
    show_table("outputs", "What this run wrote", [{"what": kind, "path": path} for kind, path in paths.items()])
    for kind, path in paths.items():
        get_run_logger().info(f"{kind}: {path}")
    return Completed(message=f"Wrote {', '.join(made.values())}", data=made)


def _unsuccessful(error: UserError) -> State[Any]:
    unquoted = _unquoted(error)
    if isinstance(unquoted.whole, RunCancelledError):
        return Cancelled(message=str(unquoted))
    return Failed(message=str(unquoted))


def _perform(function: Callable[[Given], Made], shape: type[Given], parameters: dict[str, Any]) -> State[Any]:
    handover = _HANDOVER.get()
    try:
        with plain_errors(), cancellable(has_worker=not handover and bool(deployment.id)):
            claim(this_run()[1])
            made = function(shape.given(**(handover.values if handover else chosen_in(parameters, shape))))
    except UserError as error:
        whole = _unquoted(error).whole
        if handover:
            handover.failure = whole
        elif whole.without_quotes() != str(whole):  # a deployment's run, whose terminal is that of `up`
            print(whole, file=sys.stderr)
        get_run_logger().error(str(error))
        return _unsuccessful(error)
    if handover:
        handover.made = made
    return _completed(made)


def _signature(shape: type[Options]) -> inspect.Signature:
    """Every default is None, so that the options class alone knows the real ones."""
    kinds: dict[str, Any] = {key: field.annotation for key, field in shape.model_fields.items()}
    parameter = partial(inspect.Parameter, kind=inspect.Parameter.KEYWORD_ONLY, default=None)
    return inspect.Signature([parameter(key, annotation=kind | None) for key, kind in kinds.items()])


def as_flow(
    shape: type[Given], name: str, required: Sequence[str] = ()
) -> Callable[[Callable[[Given], Made]], Flow[..., Any]]:
    """Make a function of options into a flow that has each option as a parameter."""

    def decorate(function: Callable[[Given], Made]) -> Flow[..., Any]:
        def body(**parameters: Any) -> Any:
            return _perform(function, shape, parameters)

        described = "".join(f"\n    {key}: {field.description}" for key, field in shape.model_fields.items())
        body.__doc__ = f"{function.__doc__}\n\nArgs:{described}"
        body.__name__ = body.__qualname__ = function.__name__
        body.__module__ = function.__module__
        flow = Flow(
            body,
            name=name,
            description=function.__doc__,
            validate_parameters=False,
            persist_result=False,
            log_prints=False,
        )
        body.__signature__ = _signature(shape)  # type: ignore[attr-defined]
        flow.parameters = ParameterSchema(**form_of(shape, required))
        return flow

    return decorate


def _run_name(command: Flow[..., Any], values: dict[str, Any]) -> str:
    """Such as `train civil/model`."""
    subject = values.get("out") or values.get("case_type") or values.get("dataset") or ""
    return f"{command.fn.__name__} {'/'.join(Path(subject).parts[-2:])}".strip()


def run(command: Flow[..., Any], **values: Any) -> Made:
    """Call a flow, or a subflow, and raise its failure as the sentence that it ended with."""
    name = _run_name(command, values)
    named = copy(command)
    named.flow_run_name = lambda: name
    handover = _Handover(values)
    token = _HANDOVER.set(handover)
    try:
        recorded = {key: value for key, value in values.items() if key not in NOT_RECORDED}
        state = named(**recorded, return_state=True)
    finally:
        _HANDOVER.reset(token)
    if state.is_cancelling():  # before it began, or too late to stop it, and Prefect then refuses any other ending
        handover.failure = handover.failure or RunCancelledError()
        ending = Completed() if handover.made else _unsuccessful(handover.failure)
        with get_client(sync_client=True) as client:
            client.set_flow_run_state(state.state_details.flow_run_id, ending, force=True)
    if handover.made is None:
        raise handover.failure or UserError(state.message)
    return handover.made


def named_task(name: str, call: Callable[[], Result], **settings: Any) -> Task[[], Result]:
    def guarded() -> Result:
        with plain_errors():
            return call()

    return Task(guarded, name=name, cache_policy=NO_CACHE, persist_result=False, log_prints=False, **settings)


def step(name: str, function: Callable[Arguments, Result], *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
    """Run a function as a named task."""
    results: list[Result] = []  # kept from Prefect, which would walk through a large result looking for futures
    named_task(name, lambda: results.append(function(*args, **kwargs)), task_run_name=name)()
    return results[0]


def show_table(key: str, description: str, rows: Sequence[dict[str, Any]]) -> None:
    create_table_artifact(list(rows), key=key, description=description)


def show_bars(key: str, description: str, counts: dict[str, int]) -> None:
    most = max(counts.values(), default=1) or 1
    lines = [f"| {name} | {count:,} | {'█' * round(24 * count / most)} |" for name, count in counts.items()]
    create_markdown_artifact("\n".join(["| | cases | |", "|---|--:|---|", *lines]), key=key, description=description)
