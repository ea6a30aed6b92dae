"""The page's routes."""

from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Annotated, Any

import fastapi
from fastapi import FastAPI, Request
from fastapi.responses import FileResponse, Response
from pydantic import ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData, UploadFile
from starlette.exceptions import HTTPException

import causeway
from flows.page.form import LISTS, MOST_RESULTS, Form
from flows.page.searches import Sent
from flows.page.views import MOST_BYTES, TOO_LARGE, Views
from flows.runtime.loopback import OwnOriginOnly
from schemas.errors import UserError

HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; script-src 'self'; img-src data:; "
    "form-action 'self'; frame-ancestors 'none'; base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    # A client's facts stay out of the browser's cache on disk, and Back shows the base as it is now.
    "Cache-Control": "no-store",
}
ROOM_FOR_FIELDS = 1 << 19  # bytes, so that a file of the greatest size can come with its form
_STATIC = Path(__file__).with_name("static")


def _language(request: Request, chosen: Any = None) -> str:
    chosen = chosen or request.query_params.get("lang") or request.headers.get("accept-language", "")[:2]
    return "zh" if chosen == "zh" else "en"


async def _sent(fields: FormData) -> Sent:
    values = {name: fields.getlist(name) if name in LISTS else fields[name] for name in fields}
    if more := fields.get("more"):
        values["top"] = more
    try:
        form = Form.model_validate({name: value for name, value in values.items() if value != ""})
    except ValidationError as error:
        if error.errors()[0]["loc"] == ("top",):
            raise UserError("Ask for 1 to {} results.", MOST_RESULTS) from None
        raise UserError("The field {} of the form cannot be read.", error.errors()[0]["loc"][0]) from None
    file = fields.get("file")
    upload = (file.filename, await file.read()) if isinstance(file, UploadFile) and file.filename else None
    return Sent(form, upload, str(fields.get("choose", "")), str(fields.get("suggested", "")), "afresh" in fields)


def create_app(base: causeway.CaseBase) -> OwnOriginOnly:
    app, views = FastAPI(openapi_url=None), Views(base)

    @app.middleware("http")
    async def bounded(request: Request, call_next: Callable[[Request], Awaitable[Response]]) -> Response:
        length = int(request.headers.get("content-length", "0"))
        if "transfer-encoding" in request.headers:
            response = await run_in_threadpool(views.refusal, _language(request), "A request must state its size.", 413)
        elif length > MOST_BYTES + ROOM_FOR_FIELDS:
            response = await run_in_threadpool(views.refusal, _language(request), TOO_LARGE, 413)
        else:
            response = await call_next(request)
        response.headers.update(HEADERS)
        return response

    @app.exception_handler(UserError)
    def refused(request: Request, error: UserError) -> Response:
        return views.refusal(getattr(request.state, "lang", None) or _language(request), error.message)

    @app.exception_handler(HTTPException)
    def not_served(request: Request, error: HTTPException) -> Response:
        return views.refusal(_language(request), "There is no such page.", error.status_code)

    @app.get("/")
    def opening(request: Request, case: str = "") -> Response:
        return views.receive(Sent(Form(case=case)), _language(request)) if case else views.opening(_language(request))

    @app.post("/")
    async def receive(request: Request) -> Response:
        async with request.form(max_files=1, max_fields=2000, max_part_size=MOST_BYTES) as fields:
            lang = request.state.lang = _language(request, fields.get("lang"))
            return await run_in_threadpool(views.receive, await _sent(fields), lang, "export" in fields)

    @app.get("/search/{token}")
    def search(request: Request, token: str, bar: str = "") -> Response:
        return views.search(token, bar, _language(request))

    @app.get("/search/{token}/export")
    def export(request: Request, token: str, bar: str = "") -> Response:
        return views.export(token, bar, _language(request))

    @app.post("/search/{token}/report")
    def report(
        request: Request,
        token: str,
        chosen: Annotated[list[str] | None, fastapi.Form()] = None,
        author: Annotated[str, fastapi.Form()] = "",
        matter: Annotated[str, fastapi.Form()] = "",
    ) -> Response:
        return views.report(token, _language(request), chosen or [], author, matter)

    @app.get("/case")
    def case(request: Request, id: str = "", search: str = "") -> Response:
        return views.case(id, search, _language(request))

    @app.get("/page.js")
    def script() -> Response:
        return FileResponse(_STATIC / "page.js", media_type="text/javascript")

    @app.get("/page.css")
    def style() -> Response:
        return FileResponse(_STATIC / "page.css", media_type="text/css")

    return OwnOriginOnly(app)
