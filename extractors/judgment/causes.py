"""Decide a judgment's causes, and say where they were found."""

from extractors.judgment.cause_names import CauseNames, Finding
from extractors.judgment.charges import read_charges
from extractors.judgment.civil_causes import read_civil_causes
from schemas.records import Judgment


class CauseReader(CauseNames):
    def read(self, judgment: Judgment) -> Finding:
        if self.tree.case_type == "criminal":
            return read_charges(judgment, self)
        return read_civil_causes(judgment, self)
