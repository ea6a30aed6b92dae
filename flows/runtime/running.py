"""How plain functions become Prefect flows and tasks, without a judgment's text ever reaching Prefect's database."""

import inspect
import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, ParamSpec, TypeVar

from prefect import Flow, Task, get_run_logger
from prefect.artifacts import create_markdown_artifact, create_table_artifact
from prefect.cache_policies import NO_CACHE
from prefect.states import Failed

from schemas.errors import UserError, system_failure
from schemas.options import Options

Given = TypeVar("Given", bound=Options)
Result = TypeVar("Result")
Arguments = ParamSpec("Arguments")

NOT_RECORDED = ("sources", "column")  # file names and headers, which may name a party


@dataclass
class _Handover:
    """What passes between a caller and its flow without Prefect's knowledge."""

    values: dict[str, Any]
    failure: UserError | None = None


_HANDOVER: ContextVar[_Handover | None] = ContextVar("handover", default=None)


def _handed_over() -> _Handover | None:
    """Dask pickles a flow with the globals that it names, and a ContextVar cannot be pickled."""
    return _HANDOVER.get()


class _UnquotedError(UserError):
    """Takes an error through Prefect, which stores what a task raises."""

    whole: UserError


def _unquoted(error: UserError) -> _UnquotedError:
    if isinstance(error, _UnquotedError):
        return error
    unquoted = _UnquotedError(error.without_quotes())
    unquoted.whole = error
    return unquoted


def say(message: str) -> None:
    """To the terminal and to the run's log."""
    print(message, file=sys.stderr, flush=True)
    get_run_logger().info(message)


@contextmanager
def plain_errors() -> Iterator[None]:
    """Libraries quote the text that they trip on, so their errors are printed here and passed on by kind alone."""
    try:
        yield
    except UserError as error:
        raise _unquoted(error) from None
    except Exception as error:
        if failure := system_failure(error):
            raise _unquoted(failure) from None
        traceback.print_exc()
        raise UserError(f"Causeway itself failed with {type(error).__name__}; run it again to resume.") from None


def as_flow(shape: type[Given], name: str) -> Callable[[Callable[[Given], Any]], Flow[..., Any]]:
    """Make a function of options into a flow that has each option as a parameter."""

    def decorate(function: Callable[[Given], Any]) -> Flow[..., Any]:
        def body(**values: Any) -> Any:
            handover = _handed_over()
            try:
                with plain_errors():
                    return function(shape.given(**(handover.values if handover else values)))
            except UserError as error:
                whole = _unquoted(error).whole
                if handover:
                    handover.failure = whole
                elif str(whole) != str(error):  # a deployment's run, whose terminal is that of `up`
                    print(whole, file=sys.stderr)
                get_run_logger().error(str(error))
                return Failed(message=str(error))

        kinds: dict[str, Any] = {key: field.annotation | None for key, field in shape.model_fields.items()}  # type: ignore[operator]
        keyword = inspect.Parameter.KEYWORD_ONLY
        parameters = [inspect.Parameter(key, keyword, default=None, annotation=kind) for key, kind in kinds.items()]
        body.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        body.__annotations__ = kinds
        body.__name__ = body.__qualname__ = function.__name__
        body.__module__ = function.__module__
        described = "".join(f"\n    {key}: {field.description}" for key, field in shape.model_fields.items())
        body.__doc__ = f"{function.__doc__}\n\nArgs:{described}"
        return Flow(
            body,
            name=name,
            description=function.__doc__,
            validate_parameters=False,
            persist_result=False,
            log_prints=False,
        )

    return decorate


def run(command: Flow[..., Any], **values: Any) -> Any:
    """Call a flow, or a subflow, and raise its failure as the sentence that it ended with."""
    handover = _Handover(values)
    token = _HANDOVER.set(handover)
    try:
        recorded = {name: value for name, value in values.items() if name not in NOT_RECORDED}
        state = command(**recorded, return_state=True)
    finally:
        _HANDOVER.reset(token)
    if not state.is_completed():
        raise handover.failure or UserError(state.message)
    return state.result()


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
