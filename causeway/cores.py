"""How a worker of a bulk command starts. It imports this first, so nothing here may be hidden by a user's."""

from causeway.packages import make_reachable


def start_worker(parent: int) -> None:
    make_reachable("schemas", "extractors", "models")
    from extractors.corpus.lifeline import end_with

    end_with(parent)
