"""How workers share a unit, through a folder that all of them see.

Each scans the unit from its start, and extracts the batches that it is first to claim. So a worker can join at any
time, and a slow one simply takes fewer.
"""

import shutil
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import orjson


class Receipt(NamedTuple):
    shard: str | None
    """None for a unit with nothing in it."""
    reached: int
    is_last: bool
    has_failed_file: bool
    has_refused_file: bool


class Claims:
    """A claim is an empty file named by the batch's number, and holds a receipt once that is extracted."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._sign = folder, folder / "open"

    def open(self) -> None:
        self._folder.mkdir(parents=True)
        self._sign.touch()

    def are_open(self) -> bool:
        return self._sign.exists()

    def close(self) -> None:
        """Every batch is taken, or none is wanted any more. Each worker stops after the one in hand."""
        with suppress(FileNotFoundError, PermissionError):  # Windows' word for a file that another is deleting
            self._sign.unlink()

    def remove(self) -> None:
        self.close()
        shutil.rmtree(self._folder, ignore_errors=True)

    def have_begun(self) -> bool:
        return (self._folder / "0").exists()

    def take(self, number: int) -> bool:
        try:
            (self._folder / str(number)).touch(exist_ok=False)
        except (FileExistsError, FileNotFoundError):
            return False
        except PermissionError:
            if self.are_open():
                raise
            return False  # Windows, while the folder is being removed
        return True

    def settle(self, number: int, receipt: Receipt) -> None:
        with suppress(FileNotFoundError):  # the run was stopped meanwhile
            (self._folder / str(number)).write_bytes(orjson.dumps(tuple(receipt)))

    def receipt(self, number: int) -> Receipt | None:
        try:
            return Receipt(*orjson.loads((self._folder / str(number)).read_bytes()))
        except (FileNotFoundError, orjson.JSONDecodeError):
            return None
