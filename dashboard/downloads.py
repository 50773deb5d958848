"""An export as a streamed CSV response, for the pages and the API."""

from collections.abc import AsyncIterator, Iterator

from asgiref.sync import sync_to_async
from django.http import StreamingHttpResponse
from django.utils import translation
from django.utils.http import content_disposition_header


def csv_response(chunks: Iterator[str], *name_parts: str) -> StreamingHttpResponse:
    filename = "-".join(filter(None, name_parts))
    return StreamingHttpResponse(
        _streamed(chunks),
        content_type="text/csv; charset=utf-8",
        headers={"Content-Disposition": content_disposition_header(True, f"{filename}.csv") or ""},
    )


async def _streamed(chunks: Iterator[str]) -> AsyncIterator[str]:
    """Yield the chunks in English. Under ASGI, Django would buffer the whole of a plain iterator."""

    def read() -> str:
        with translation.override("en"):
            return next(chunks, "")

    while chunk := await sync_to_async(read)():
        yield chunk
