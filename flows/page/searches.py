"""Searches, kept in memory under tokens, so that a client's facts enter neither an address nor a browser's history."""

import secrets
from dataclasses import dataclass, field

from cachetools import LRUCache

import causeway
from extractors.readers.items import MAX_CHARACTERS
from flows.page.dropping import Dropped, read_dropped
from flows.page.form import Form
from flows.page.wording import Wording
from schemas.errors import UserError

MOST_CHARACTERS = 50_000_000  # of all searches together, which is about 100 MB
OVERHEAD = 10_000  # characters, for what a search holds beside its texts
AFRESH = "These are other facts, so the elements were found afresh. Back returns to your corrections."


def _token() -> str:
    return secrets.token_urlsafe(12)


@dataclass
class Search:
    """What the user asked. An edit makes a new one, so an address always stands for the same form."""

    form: Form
    token: str = field(default_factory=_token)
    matter: str = field(default_factory=_token)
    """Shared by the searches that were edited from one another on the same facts."""
    problem: str = ""
    notice: str = ""
    dropped: Dropped | None = None
    """A file of several judgments, of which the user has yet to choose one."""
    prediction: causeway.Prediction | None = None
    keywords: list[str] = field(default_factory=list)
    """As the search understood them."""

    def size(self) -> int:
        offered = sum(len(offer.text) for offer in self.dropped.offers) if self.dropped else 0
        return min(OVERHEAD + len(self.form.model_dump_json()) + offered, MOST_CHARACTERS)


@dataclass
class Sent:
    """A form, with the file and the buttons that came with it."""

    form: Form
    file: tuple[str, bytes] | None = None
    choose: str = ""
    """The place of a judgment among those of a dropped file."""
    suggested: str = ""
    reset: bool = False


class Searches:
    def __init__(self, base: causeway.CaseBase) -> None:
        self._base = base
        self._kept = LRUCache[str, Search](MOST_CHARACTERS, Search.size)

    def find(self, token: str) -> Search | None:
        return self._kept.get(token)

    def keep(self, sent: Sent, wording: Wording) -> Search:
        """A fault in one part of the form is told, and costs none of the other parts."""
        search, earlier = Search(sent.form), self.find(sent.form.basis)
        try:
            self._take_facts(search, sent, earlier)
        except UserError as error:
            search.problem = error.message
        self._carry_over(search, earlier)
        if sent.reset:
            search.form.forget_corrections()
        try:
            self._add_elements(search.form, sent.suggested, wording)
        except UserError as error:
            search.problem = search.problem or error.message
        self._kept[search.token] = search
        return search

    def _take_facts(self, search: Search, sent: Sent, earlier: Search | None) -> None:
        form = search.form
        form.text = _tidied(form.text)
        if sent.file:
            dropped = read_dropped(*sent.file, self._base.rules)
            if len(dropped.offers) > 1 or dropped.unread:
                search.dropped = dropped
            else:
                form.text = _tidied(dropped.offers[0].text)
        elif sent.choose:
            offers = earlier.dropped.offers if earlier and earlier.dropped else []
            texts = {str(place): offer.text for place, offer in enumerate(offers)}
            if sent.choose not in texts:
                raise UserError("That file is no longer kept; drop it again.")
            form.text = _tidied(texts[sent.choose])
        if len(form.text) > MAX_CHARACTERS:
            form.text = ""
            raise UserError("The text is too long; give one judgment, or the facts of one case.")

    def _carry_over(self, search: Search, earlier: Search | None) -> None:
        form = search.form
        if form.text:
            form.case = ""
        gone = {key for key in (*form.struck, *form.added) if not self._is_known(key)}
        form.chip = [key for key in form.chip if ":" in key and key not in gone]
        form.added = [key for key in form.added if ":" in key and key not in gone]
        if not earlier:
            return
        if form.follows(earlier.form):
            search.matter = earlier.matter
            if form.text == earlier.form.text:
                search.prediction = earlier.prediction
            return
        if form.is_corrected:
            search.notice = AFRESH
        form.forget_corrections()

    def _is_known(self, key: str) -> bool:
        """An element may have been purged since the form was made."""
        try:
            self._base.element(key)
        except UserError:
            return False
        return True

    def _add_elements(self, form: Form, suggested: str, wording: Wording) -> None:
        if suggested:
            form.include(self._base.element(suggested))
        if name := form.add.strip():
            form.include(self._base.element(wording.element_called(name)))
        form.add = ""


def _tidied(text: str) -> str:
    return text.replace("\r\n", "\n").strip()
