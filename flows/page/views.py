"""The page's answers, one at a time, as a case base asks."""

import io
import threading
from datetime import date
from typing import Any
from urllib.parse import quote, urlencode

from cachetools import LRUCache
from fastapi.responses import HTMLResponse, RedirectResponse, Response

import causeway
from flows.page.export import as_csv
from flows.page.form import MOST_RESULTS, Form
from flows.page.marking import has_keyword, pieces
from flows.page.screens import Screen, screen_of
from flows.page.searches import Search, Searches, Sent
from flows.page.wording import Wording, by_statute
from flows.reports import render
from schemas.errors import Message, UserError

MOST_BYTES = 20 << 20
MOST_SCREENS = 30
TOO_LARGE = Message("A file may have {} MB at most; drop one judgment, or paste its text.", MOST_BYTES >> 20)
EXPIRED = "This search is no longer kept, since searches last only while the program runs. Please search again."
WORD = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"


def address(path: str, lang: str, **query: str) -> str:
    return f"{path}?{urlencode({name: value for name, value in query.items() if value} | {'lang': lang})}"


def _download(data: bytes, name: str, media_type: str) -> Response:
    stem, _, suffix = name.rpartition(".")
    disposition = f"attachment; filename*=UTF-8''{quote(stem)}-{date.today()}.{suffix}"
    return Response(data, headers={"Content-Disposition": disposition}, media_type=media_type)


class Views:
    def __init__(self, base: causeway.CaseBase) -> None:
        self._base, self._searches = base, Searches(base)
        self._shown = LRUCache[tuple[str, str], Screen](MOST_SCREENS)
        self._one_at_a_time = threading.RLock()

    def _wording(self, lang: str) -> Wording:
        return Wording(lang, self._base.elements())

    def _html(self, template: str, t: Wording, status: int = 200, **values: Any) -> Response:
        html = render(template, t=t, lang=t.lang, base=self._base, address=address, pieces=pieces, **values)
        return HTMLResponse(html, status)

    def _desk(self, screen: Screen, lang: str, bar: str = "", status: int = 0) -> Response:
        return self._html(
            "search.html",
            self._wording(lang).about(screen.results or []),
            status or (400 if screen.problem else 200),
            screen=screen,
            form=screen.search.form,
            bar=bar,
            has_keyword=has_keyword,
            by_statute=by_statute,
            most_bytes=MOST_BYTES,
            most_results=MOST_RESULTS,
            too_large=TOO_LARGE,
        )

    def opening(self, lang: str, problem: str = "", status: int = 0) -> Response:
        with self._one_at_a_time:
            return self._desk(Screen(Search(Form(), token=""), problem), lang, status=status)

    def refusal(self, lang: str, problem: str, status: int = 400) -> Response:
        with self._one_at_a_time:
            return self._html("refusal.html", Wording(lang), status, problem=problem)

    def receive(self, sent: Sent, lang: str, export: bool = False) -> Response:
        """Redirect, so that Back and Reload never send a form again."""
        with self._one_at_a_time:
            token = self._searches.keep(sent, self._wording(lang)).token
            if export:
                return self.export(token, "", lang)
            return RedirectResponse(address(f"/search/{token}", lang), 303)

    def search(self, token: str, bar: str, lang: str) -> Response:
        with self._one_at_a_time:
            if not (search := self._searches.find(token)):
                return self.opening(lang, EXPIRED, 410)
            screen = self._shown[token, bar] = screen_of(search, self._base, bar)
            return self._desk(screen, lang, bar)

    def _on_screen(self, token: str, bar: str) -> Screen | None:
        search = self._searches.find(token)
        return self._shown.get((token, bar)) or (screen_of(search, self._base, bar) if search else None)

    def export(self, token: str, bar: str, lang: str) -> Response:
        with self._one_at_a_time:
            screen = self._on_screen(token, bar)
            if not screen or not screen.results:
                return self.search(token, bar, lang)
            t = self._wording(lang)
            return _download(as_csv(screen.in_order, t), t("precedents.csv"), "text/csv")

    def report(self, token: str, lang: str, chosen: list[str], author: str, matter: str) -> Response:
        """Of the whole search, though some of its cases were ticked under a bar."""
        with self._one_at_a_time:
            screen = self._on_screen(token, "")
            if not screen or not (results := screen.results):
                return self.search(token, "", lang)
            if not chosen:
                raise UserError("Tick at least one case for the report.")
            listed = [result.id for result in results]
            if further := [own for own in chosen if own not in listed]:
                results = self._base.search(**screen.search.form.flags(), only=listed + further)
            stream = io.BytesIO()
            self._base.report(results, stream, chosen=chosen, author=author.strip(), matter=matter.strip())
            return _download(stream.getvalue(), "类案检索报告.docx", WORD)

    def case(self, identifier: str, token: str, lang: str) -> Response:
        with self._one_at_a_time:
            case, search = self._base.case(identifier), self._searches.find(token)
            keywords = search.keywords if search else []
            return self._html("case.html", self._wording(lang).about([case]), case=case, keywords=keywords, token=token)
