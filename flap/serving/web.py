"""The server's routes and its limits. It knows models only by name, and nothing of Ray."""

import asyncio
import logging
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from typing import Any, TypeVar

from fastapi import Depends, FastAPI, HTTPException, Request, Response
from fastapi.responses import HTMLResponse
from fastapi.security import HTTPBearer
from pydantic import BaseModel, ConfigDict, Field, ValidationError
from starlette.exceptions import HTTPException as AnyHTTPException

from flap.errors import InputError, UnavailableError
from flap.files.json_values import TOO_DEEP, is_too_deep, json_value
from flap.report.editor import editor_page
from flap.serving.answering import failure, json_bytes
from flap.serving.backends import Check, Failed, Predict
from flap.serving.guard import refusal

CHECKER = "/check"
"""The checker's pool. No run has such a name."""

_SECONDS_FOR_A_BODY = 60
"""A client that stalls would otherwise keep its place in the queue."""

Body = TypeVar("Body", bound=BaseModel)

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Limits:
    rows: int
    bytes: int
    queue: int
    """The requests that one model may have: arriving, waiting or in hand."""


@dataclass(frozen=True)
class Served:
    name: str
    task: str
    labels: tuple[str, str]
    has_checker: bool
    floats_as_text: bool


class _Rows(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)
    rows: list[Any] = Field(
        description="Games, tables or articles, as in a line of JSON Lines, each with any `id`."
        " A row may also be `{pasted, title}`, with a table or an article as text."
    )


class PredictBody(_Rows):
    check: bool = Field(False, description="Add each text's `claims`, and its `marked` pieces.")


class CheckBody(_Rows):
    texts: list[str] | None = Field(None, description="One a row. Default: the rows' own.")
    task: str | None = Field(None, description="What the rows are. Default: told from each.")
    marked: bool = Field(False, description="Add each text in pieces, with their verdicts.")


class Results(BaseModel):
    results: list[dict[str, Any]] = Field(description="One a row: `id`, and fields or `error`.")


class Problem(BaseModel):
    error: str


_PROBLEMS = {
    400: "The body can't be used.",
    401: "The token is missing or wrong.",
    403: "The server has no token, and the request is from another machine or site.",
    408: "The body came too slowly.",
    413: "Too many rows or bytes.",
    500: "The model failed on this request.",
    503: "The queue is full, or the model is down. Try again.",
}


def make_app(
    models: Sequence[Served],
    limits: Limits,
    digest: bytes | None,
    ask: Callable[[str, Any], Awaitable[Any]],
    replicas: Callable[[], Awaitable[Mapping[str, int]]],
) -> FastAPI:
    # FastAPI's own pages would fetch scripts from other sites.
    app = FastAPI(title="flap", openapi_url=None, exception_handlers={AnyHTTPException: _problem})
    queues = _Queues(limits, ask)

    async def admit(request: Request) -> None:
        if refused := refusal(request, digest):
            raise HTTPException(*refused, {"WWW-Authenticate": "Bearer"} if digest else None)

    guarded = [Depends(admit), *[Depends(HTTPBearer(auto_error=False))] * bool(digest)]

    @app.get("/", include_in_schema=False)
    async def page() -> Response:
        return HTMLResponse(editor_page(), headers={"X-Frame-Options": "DENY"})

    @app.get("/health", responses={503: {"description": "A model has no replica."}})
    async def health(request: Request) -> Response:
        """It needs no token. With one, it also counts each model's live replicas."""
        counts = await replicas()
        own = {model.name: counts[model.name] for model in models}
        is_up, shown = all(counts.values()), {} if refusal(request, digest) else {"replicas": own}
        return _json({"status": "ok" if is_up else "recovering", **shown}, 200 if is_up else 503)

    @app.get("/models", dependencies=guarded)
    async def listed() -> Response:
        return _json({"models": list(map(asdict, models)), "limits": asdict(limits)})

    @app.get("/openapi.json", dependencies=guarded, include_in_schema=False)
    async def described() -> Response:
        return _json(app.openapi())

    app.post("/check", dependencies=guarded, **_documented(CheckBody))(queues.check)
    for model in models:
        about = {"summary": f"Predict with {model.name}", **_documented(PredictBody)}
        app.post(f"/{model.name}/predict", dependencies=guarded, **about)(queues.route_for(model))
    return app


class _Queues:
    def __init__(self, limits: Limits, ask: Callable[[str, Any], Awaitable[Any]]) -> None:
        self._limits, self._ask, self._lengths = limits, ask, Counter[str]()

    def route_for(self, model: Served) -> Callable[[Request], Awaitable[Response]]:
        async def predict(request: Request) -> Response:
            with self._place_in(model.name):
                body = await self._body(request, PredictBody, model.floats_as_text)
                return await self._results(model.name, Predict(body.rows, body.check))

        return predict

    async def check(self, request: Request) -> Response:
        """Judge each text's claims by its game, table or article."""
        with self._place_in(CHECKER):
            body = await self._body(request, CheckBody, floats_as_text=True)
            if body.texts is not None and len(body.texts) != len(body.rows):
                raise HTTPException(400, f"{len(body.texts):,} texts for {len(body.rows):,} rows")
            asked = Check(body.rows, body.texts, body.task, body.marked)
            return await self._results(CHECKER, asked)

    @contextmanager
    def _place_in(self, pool: str) -> Iterator[None]:
        """It is taken before the body is read, so that the queue's limit bounds memory too."""
        if self._lengths[pool] >= self._limits.queue:
            full = f"the queue is full, at its limit of {self._limits.queue:,} requests"
            raise HTTPException(503, full, {"Retry-After": "1"})
        self._lengths[pool] += 1
        try:
            yield
        finally:
            self._lengths[pool] -= 1

    async def _results(self, pool: str, request: Any) -> Response:
        try:
            results = await self._ask(pool, request)
            if not isinstance(results, Failed):
                return _json({"results": results})
        except UnavailableError as error:
            raise HTTPException(503, str(error), {"Retry-After": "5"}) from None
        except Exception as error:
            log.exception("A request failed")
            results = Failed(failure(error))
        raise HTTPException(500, f"the model failed on this request: {results.cause}")

    async def _content(self, request: Request) -> bytearray:
        limits, content = self._limits, bytearray()
        too_large = HTTPException(413, f"the body is over the limit of {limits.bytes:,} bytes")
        if int(request.headers.get("content-length", 0)) > limits.bytes:
            raise too_large
        try:
            async with asyncio.timeout(_SECONDS_FOR_A_BODY):
                async for block in request.stream():
                    content += block
                    if len(content) > limits.bytes:
                        raise too_large
        except TimeoutError:
            raise HTTPException(408, f"the body took over {_SECONDS_FOR_A_BODY} s") from None
        return content

    async def _body(self, request: Request, schema: type[Body], floats_as_text: bool) -> Body:
        limits, content = self._limits, await self._content(request)
        try:
            value = json_value(content.decode("utf-8-sig"), floats_as_text)
            body: Any = schema.model_validate(value)
        except ValidationError as error:
            fault = error.errors()[0]
            place = ".".join(map(str, fault["loc"])) or "the body"
            cause = fault["msg"] if fault["loc"] else "not an object"
            raise HTTPException(400, f'{place}: {cause}. Send {{"rows": [...]}}.') from None
        except (InputError, UnicodeDecodeError) as error:
            raise HTTPException(400, f"the body must be JSON in UTF-8: {error}") from None
        if len(body.rows) > limits.rows:
            raise HTTPException(413, f"{len(body.rows):,} rows, over the limit of {limits.rows:,}")
        if any(map(is_too_deep, body.rows)):
            raise HTTPException(400, f"rows: {TOO_DEEP}")
        return body


def _documented(body: type[BaseModel]) -> dict[str, Any]:
    """The routes read their own bodies, to stop at the limit."""
    content = {"application/json": {"schema": body.model_json_schema()}}
    problems = {code: {"model": Problem, "description": text} for code, text in _PROBLEMS.items()}
    return {
        "openapi_extra": {"requestBody": {"required": True, "content": content}},
        "responses": {200: {"model": Results}, **problems},
    }


def _json(content: Any, status: int = 200, headers: Any = None) -> Response:
    return Response(json_bytes(content), status, headers, "application/json")


async def _problem(request: Request, error: Any) -> Response:
    return _json({"error": error.detail}, error.status_code, error.headers)
