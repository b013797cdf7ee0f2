"""What keeps other sites, and other machines, away from the user's database."""

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from craps_sql import limits

LOOPBACK = "127.0.0.1"
_SAFETY = {
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline';"
    " img-src 'self' data:; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


class Guards:
    def __init__(self, app: ASGIApp, port: int) -> None:
        self.app = app
        ports = (f":{port}", "") if port == 80 else (f":{port}",)
        self.hosts = {name + each for name in (LOOPBACK, "localhost") for each in ports}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_safely(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_SAFETY)
            await send(message)

        refusal = self._refusal(scope) if scope["type"] == "http" else None
        await (refusal or self.app)(scope, receive, send_safely)

    def _refusal(self, scope: Scope) -> PlainTextResponse | None:
        headers = Headers(scope=scope)
        if (host := headers.get("host", "").lower()) not in self.hosts:
            return PlainTextResponse("Open the address that `craps-sql serve` printed.", 400)
        is_ours = headers.get("sec-fetch-site", "none") in ("none", "same-origin")
        if not is_ours or headers.get("origin", f"http://{host}") != f"http://{host}":
            return PlainTextResponse("Another site may not use this one. Type its address.", 403)
        if "transfer-encoding" in headers:
            return PlainTextResponse("A request must give its length.", 411)
        if int(headers.get("content-length", 0)) > limits.UPLOAD_BYTES:
            return PlainTextResponse(
                f"The page takes files of up to {limits.UPLOAD_BYTES:,} bytes;"
                " give a larger one to the command line.",
                413,
            )
        return None
