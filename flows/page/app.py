"""The page's routes."""

import threading
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request
from fastapi.responses import FileResponse, HTMLResponse, PlainTextResponse, Response
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile

import causeway
from causeway.results import CodedElement
from flows.page.chinese import in_chinese
from flows.page.export import as_csv
from flows.page.form import Form, dropped_text
from flows.reports import marked, render
from flows.runtime.loopback import OwnOriginOnly
from schemas.elements import Element
from schemas.errors import UserError, validated

MOST_BYTES = 20 << 20
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; script-src 'self'; img-src data:; "
    "form-action 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}
_HERE = Path(__file__).parent
_LISTS = ("chip", "keep", "added")


class Page:
    def __init__(self, base: causeway.CaseBase) -> None:
        self._base = base
        self._one_at_a_time = threading.Lock()

    def _html(self, template: str, lang: str, error: str = "", **values: Any) -> Response:
        fictional = self._base.is_fictional
        html = render(
            template,
            t=in_chinese if lang == "zh" else lambda text: text,
            lang=lang,
            error=error,
            fictional=fictional,
            **values,
        )
        return HTMLResponse(html, 400 if error else 200)

    def _answer(self, form: Form, upload: tuple[str, bytes] | None) -> dict[str, Any]:
        if upload:
            form.text = dropped_text(*upload, self._base.rules)
        form.settle()
        if form.add.strip():
            element = self._base.element(form.add.strip())
            form.added.append(element.key)
            form.keep += [own.key for own in element.with_parent()]
        options = form.options()
        if not options.model_dump(exclude_defaults=True, exclude={"rank", "top", "strike", "flag_keywords"}):
            return {}
        results = self._base.search(**options.model_dump())
        form.keep = [element.key for element in results.elements]
        form.chip = list(dict.fromkeys([*form.keep, *options.strike]))
        prediction = self._base.predict(form.text, attention=True, reasons=True) if form.text else None
        passages = [_pieces(result.passage, result.shared, result.passage_start) for result in results]
        return {"results": results, "passages": passages, "why_empty": results.why_empty, "prediction": prediction}

    def search(self, form: Form, upload: tuple[str, bytes] | None = None, export: bool = False) -> Response:
        with self._one_at_a_time:
            try:
                answer = self._answer(form, upload)
            except UserError as error:
                answer = {"error": error.message}
            if export and "results" in answer:
                attachment = {"Content-Disposition": 'attachment; filename="precedents.csv"'}
                return Response(as_csv(answer["results"]), headers=attachment, media_type="text/csv")
            blank: dict[str, Any] = {"results": None, "prediction": None, "why_empty": ""}
            chips = [Element.of(key) for key in form.chip if ":" in key]
            return self._html("search.html", form.lang, **blank | answer, form=form, chips=chips, base=self._base)

    def case(self, identifier: str, lang: str) -> Response:
        with self._one_at_a_time:
            try:
                case = self._base.case(identifier)
            except UserError as error:
                return self._html("case.html", lang, error.message, case=None)
        return self._html("case.html", lang, case=case, pieces=_pieces(case.text, case.elements))


def _pieces(text: str, elements: list[CodedElement], offset: int = 0) -> list[tuple[str, list[str]]]:
    """A text that starts at `offset` in its case, cut at the evidence that lies within it."""
    spans = ((span.start - offset, span.end - offset, e.name) for e in elements if (span := e.evidence))
    return list(marked(text, (span for span in spans if span[0] >= 0 and span[1] <= len(text))))


def _language(request: Request, chosen: Any = None) -> str:
    chosen = chosen or request.query_params.get("lang") or request.headers.get("accept-language", "")[:2]
    return "zh" if chosen == "zh" else "en"


def create_app(base: causeway.CaseBase) -> OwnOriginOnly:
    app, page = FastAPI(openapi_url=None), Page(base)

    @app.middleware("http")
    async def bounded(request: Request, call_next: Callable[[Request], Awaitable[Response]]) -> Response:
        length = request.headers.get("content-length", "0")
        if "transfer-encoding" in request.headers or int(length) > MOST_BYTES:
            return PlainTextResponse(f"A request must state its size, and may have {MOST_BYTES >> 20} MB.", 413)
        response = await call_next(request)
        response.headers.update(HEADERS)
        return response

    @app.exception_handler(UserError)
    def refused(request: Request, error: UserError) -> Response:
        return PlainTextResponse(str(error), 400)

    @app.get("/")
    def opening(request: Request, case: str = "") -> Response:
        return page.search(Form(lang=_language(request), case=case))

    @app.post("/")
    async def search(request: Request) -> Response:
        async with request.form(max_files=1, max_fields=2000, max_part_size=MOST_BYTES) as sent:
            values = {
                name: sent.getlist(name) if name in _LISTS else sent[name] for name in sent if name in Form.model_fields
            }
            form = validated(Form, values | {"lang": _language(request, sent.get("lang"))}, "the form")
            file = sent.get("file")
            upload = (file.filename, await file.read()) if isinstance(file, UploadFile) and file.filename else None
            return await run_in_threadpool(page.search, form, upload, "export" in sent)

    @app.get("/case")
    def case(request: Request, id: str = "") -> Response:
        return page.case(id, _language(request))

    @app.get("/page.js")
    def script() -> Response:
        return FileResponse(_HERE / "page.js", media_type="text/javascript")

    return OwnOriginOnly(app)
