"""A built dataset, as polars frames."""

import polars as pl

from causeway.calls import Place, public_call
from schemas.errors import UserError
from schemas.paths import expanded
from schemas.storage import dataset as stored


class Dataset:
    def __init__(self, path: Place) -> None:
        self.path = expanded(path).absolute()
        stored.Dataset(self.path)  # refuses what is not a dataset

    def __repr__(self) -> str:
        return f"Dataset({str(self.path)!r})"

    @public_call()
    def scan(self, split: str) -> pl.LazyFrame:
        """The cases of "train", "validation" or "test"."""
        if split not in stored.SPLITS:
            raise UserError(f"A dataset has no split named {split}; give one of {', '.join(stored.SPLITS)}.")
        if files := stored.Dataset(self.path).files(split):
            return pl.scan_parquet(files, glob=False)
        return pl.DataFrame(stored.CASES.empty_table()).lazy()


@public_call()
def open_dataset(path: Place) -> Dataset:
    return Dataset(path)
