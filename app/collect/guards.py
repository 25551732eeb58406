"""Refusals, and the limits on the size and rate of requests. None looks at an address."""

import math
import threading
import time
from collections.abc import Hashable

from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

REQUEST_BYTES = 16_384
BURST_SECONDS = 10
HEADERS = [
    (b"cache-control", b"no-store"),
    (b"referrer-policy", b"no-referrer"),
    (b"x-content-type-options", b"nosniff"),
]


class Refusal(Exception):
    """A request that was not carried out. Pages tell it from a proxy's error by its `code`."""

    def __init__(self, status: int, code: str, message: str, retry_after: int = 0) -> None:
        super().__init__(message)
        self.status, self.code, self.retry_after = status, code, retry_after

    def response(self) -> JSONResponse:
        headers = {"Retry-After": str(self.retry_after)} if self.retry_after else None
        return JSONResponse({"refused": self.code, "message": str(self)}, self.status, headers)


class RateLimit:
    """A token bucket for each caller, deep enough for what a dropped connection held back."""

    def __init__(self, per_second: float) -> None:
        self._rate, self._depth = per_second, max(1.0, per_second * BURST_SECONDS)
        self._buckets: dict[Hashable, tuple[float, float]] = {}
        self._lock = threading.Lock()

    def spend(self, caller: Hashable = None) -> None:
        with self._lock:
            now = time.monotonic()
            tokens, then = self._buckets.get(caller, (self._depth, now))
            tokens = min(self._depth, tokens + (now - then) * self._rate)
            if tokens < 1:
                wait = math.ceil((1 - tokens) / self._rate)
                raise Refusal(429, "rate", f"Too many requests. Try again in {wait} s.", wait)
            self._buckets[caller] = tokens - 1, now


class RequestFilter:
    """Refuses large requests, drops a prefix that a proxy left on, and adds privacy headers."""

    def __init__(self, app: ASGIApp, prefix: str) -> None:
        self._app, self._prefix = app, prefix.rstrip("/")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_private(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *HEADERS]
            await send(message)

        body = b""
        try:
            async for chunk in Request(scope, receive).stream():
                body += chunk
                if len(body) > REQUEST_BYTES:
                    message = f"A request may hold up to {REQUEST_BYTES:,} bytes."
                    await Refusal(413, "size", message).response()(scope, receive, send_private)
                    return
        except ClientDisconnect:
            return
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def receive_again() -> Message:
            return unread.pop() if unread else await receive()

        if f"{scope['path']}/".startswith(f"{self._prefix}/"):
            scope = {**scope, "path": scope["path"].removeprefix(self._prefix) or "/"}
        await self._app(scope, receive_again, send_private)
