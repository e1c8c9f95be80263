"""The playground: static files that call the public API like any other client."""

from importlib.resources import files

from fastapi import FastAPI, Request, Response

_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}
_HEADERS = {
    # The browser itself then refuses other hosts, inline scripts and any string used as markup.
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none';"
    " frame-ancestors 'none'; require-trusted-types-for 'script'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


def add_playground(app: FastAPI) -> None:
    for file in files(__name__).iterdir():
        if media_type := _TYPES.get(file.name.rpartition(".")[2]):
            path = "/" if file.name == "index.html" else f"/playground/{file.name}"
            _add_file(app, path, file.read_bytes(), media_type)


def _add_file(app: FastAPI, path: str, content: bytes, media_type: str) -> None:
    async def serve(request: Request) -> Response:
        return Response(content, headers=_HEADERS, media_type=media_type)

    app.router.add_route(path, serve, ["GET"], include_in_schema=False)
