"""Which side of a civil action an order speaks of."""

import re

from schemas.records import Judgment

_LITIGANTS = ("plaintiff", "defendant", "third party", "appellant", "appellee", "applicant", "respondent")
_ROLE = re.compile("(?P<claimant>反诉被告|原告|被反诉人|(?<!被)申请人)|反诉原告|反诉人|被告|被申请人|第三人")
# 原告甲与被告乙…一案, for a text that lacks its list of parties.
_OPENING = re.compile(r"原告(?:（[^）]{2,12}）)?：?([^，。；\n]{2,120}?)[与诉](?=被告|[^，。；]{2,60}一案)")
_SUBJECT = re.compile(
    r"[原被]告(?:（[^）]{2,12}）)?([^，；]{2,120}?)(?:[于在自]本?判决|[于在自]\d|应当?|须|立即|一次性|共同|连带|[在于].*[内前]|每月|$)"
)
_LABELS = re.compile(r"（[^）]*[告称][^）]*）|[原被]告")


class Sides:
    """The parties' names, and which of them brought the action at first instance."""

    def __init__(self, judgment: Judgment) -> None:
        litigants = [party for party in judgment.parties if party.role in _LITIGANTS]
        self.names = [party.name for party in litigants]
        self.claimants = [party.name for party in litigants if party.role == "plaintiff"]
        if not self.names and (opening := _OPENING.search(judgment.folded, 0, 300)):
            self.names = self.claimants = _listed(opening[1])

    def is_claimant(self, subject: str) -> bool:
        """Whether the first party that a passage speaks of is the claimant."""
        if subject.startswith("被告"):
            return False
        role = _ROLE.search(subject)
        named = self.named_in(subject[: role.start()] if role else subject)
        if named:
            return min(named, key=subject.find) in self.claimants
        return bool(role and role["claimant"])

    def named_in(self, text: str) -> list[str]:
        found = [name for name in dict.fromkeys(self.names) if name in text]
        if len(found) < 2:
            return found
        # 王某 is not named by a mention of 王某甲.
        return [
            name
            for name in found
            if text.count(name) > sum(text.count(longer) for longer in found if name in longer and name != longer)
        ]

    def subjects(self, subject: str) -> list[str]:
        if named := self.named_in(subject):
            return named
        written = _SUBJECT.search(subject)
        return (
            _listed(written[1])
            if written and not written[1].startswith(("于本", "于判", "在本", "在判", "应", "自本"))
            else []
        )


def _listed(names: str) -> list[str]:
    return [name for name in _LABELS.sub("", names).split("、") if len(name) > 1]
