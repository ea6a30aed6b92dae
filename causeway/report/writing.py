"""Check what was asked for, and write the file whole or not at all."""

import io
import os
from pathlib import Path
from typing import IO, TYPE_CHECKING

from causeway.calls import Names, Place, listed
from causeway.report.contents import Report
from causeway.results import Precedent
from models.ipf.store.casebase import CaseBase
from schemas.errors import UserError
from schemas.paths import expanded
from schemas.storage.files import whole_file

if TYPE_CHECKING:
    from causeway.casebases import Results

ONE_QUERY = "A report covers one search; give one query."


def _path(out: Place) -> Path:
    path = expanded(out)
    if path.suffix.lower() != ".docx":
        raise UserError("The report is a Word file; give a name that ends in .docx, not {}.", path.name)
    if path.is_dir():
        raise UserError("{} is a folder; give the report another name.", path)
    return path


def _cases(results: "Results", chosen: Names | None) -> list[Precedent]:
    if any(case.query != results.query for case in results):
        raise UserError(ONE_QUERY)
    if not results:
        raise UserError("The search found no case, so there is no report; widen it.")
    if chosen is None:
        return list(results)
    ids = set(listed(chosen))
    if not ids:
        raise UserError("Choose at least one case for the report.")
    if unknown := ids - {case.id for case in results}:
        raise UserError("The case {} is not among the results; choose from their ids.", min(unknown))
    return [case for case in results if case.id in ids]


def write_report(
    base: CaseBase, results: "Results", out: Place | IO[bytes], chosen: Names | None, author: str, matter: str
) -> None:
    place = _path(out) if isinstance(out, str | os.PathLike) else out
    whole = io.BytesIO()
    Report(base, results, _cases(results, chosen), author, matter).written().save(whole)
    if not isinstance(place, Path):
        place.write(whole.getvalue())
        return
    place.parent.mkdir(parents=True, exist_ok=True)
    with whole_file(place) as partial:
        partial.write_bytes(whole.getvalue())
