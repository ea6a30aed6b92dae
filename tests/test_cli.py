import errno
import subprocess
import sys

import pytest

from flows.cli import COMMANDS, _is_closed_pipe

HEAVY = {"torch", "numba", "prefect", "great_expectations", "polars", "pyarrow", "numpy", "sklearn", "pandas"}
LOADED = """
import sys
from flows.cli import main
try:
    main(sys.argv[1:])
finally:
    print(*sys.modules, file=sys.stderr)
"""


def loaded(*words):
    done = subprocess.run([sys.executable, "-c", LOADED, *words], capture_output=True, text=True, check=True)
    return set(done.stderr.split())


@pytest.mark.parametrize("words", [["--help"], ["build", "--help"]])
def test_help_loads_no_heavy_library(words):
    assert not loaded(*words) & HEAVY


def test_answering_never_loads_prefect(sample):
    modules = loaded("search", sample / "casebase", "--text", "被告借钱不还")
    assert "torch" in modules
    assert not modules & {"prefect", "great_expectations", "sklearn", "gensim"}


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help(name, capsys):
    from flows.cli import main

    with pytest.raises(SystemExit, match="0"):
        main([*name.split(), "--help"])
    assert capsys.readouterr().out.startswith(f"usage: causeway {name}")


@pytest.mark.parametrize(
    ("words", "sentence"),
    [
        ("frobnicate", "give one of build"),
        ("cases", "give one of show"),
        ("build", "required"),
        ("build civil --min-frequency 0", "min_frequency"),
        ("build civil --settings nowhere.toml", "Cannot read nowhere.toml"),
        ("train nowhere", "does not exist"),
        ("casebase", "needs sources and a folder"),
        ("predict nowhere", "either sources or --text"),
        ("search nowhere", "something to search by"),
        ("extract a --column txt=b", "FIELD=COLUMN"),
    ],
)
def test_a_mistake_is_one_sentence(causeway, words, sentence):
    causeway(*words.split(), fails=sentence)


def test_a_closed_pipe_on_windows_is_told_from_an_invalid_path(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    assert _is_closed_pipe(OSError(errno.EINVAL, "Invalid argument"))
    assert not _is_closed_pipe(OSError(errno.EINVAL, "Invalid argument", "a?b"))
