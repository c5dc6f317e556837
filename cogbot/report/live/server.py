"""Serves the live page to this computer alone."""

import asyncio
import json
import math
import socket
import threading
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any, Protocol

from aiohttp import web

from cogbot.errors import InputError
from cogbot.geometry.box import Box
from cogbot.report.live.board import Board

USUAL_PORT = 8642
_LOOPBACK = "127.0.0.1"
_NAMES = (_LOOPBACK, "localhost")
_FILES = {"/": "index.html", "/page.js": "page.js", "/page.css": "page.css"}
_LONGEST_REQUEST = 1024  # [bytes]
_LARGEST_PIXEL = 1e5
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Controls(Protocol):
    """Called on the server's threads. Each returns a sentence for the user."""

    def select(self, stamp: float, box: Box) -> str: ...

    def reward(self, value: float) -> str: ...

    def enable(self, moving: bool) -> str: ...


@web.middleware
async def _this_page_only(
    request: web.Request, handler: Callable[[web.Request], Awaitable[web.StreamResponse]]
) -> web.StreamResponse:
    """Any site that the user has open can send requests to loopback, and can point its own name at it."""
    host = request.headers.get("Host", "")
    name, _, port = host.partition(":")  # any port, for the sake of `ssh -L`
    if name.lower() not in _NAMES or not (port or "80").isdecimal():
        raise web.HTTPForbidden(text=f"Open this page as {' or '.join(_NAMES)}.")
    from_elsewhere = request.headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin")
    if request.headers.get("Origin", f"http://{host}") != f"http://{host}" or from_elsewhere:
        raise web.HTTPForbidden(text="This page answers no other site. Type its address into the browser.")
    # Without asking first, which this server never grants, another site can send only forms and plain text.
    if request.method == "POST" and request.content_type != "application/json":
        raise web.HTTPUnsupportedMediaType(text="Send application/json.")
    response = await handler(request)
    response.headers.update(_HEADERS)
    return response


async def _numbers(request: web.Request, *names: str) -> list[float]:
    try:
        fields = json.loads(await request.read())
        numbers = [float(fields[name]) for name in names]
    except (ValueError, TypeError, KeyError, OverflowError, RecursionError):
        numbers = [math.nan]
    if not all(map(math.isfinite, numbers)):
        raise web.HTTPBadRequest(text=f"Send a JSON object with a number for {', '.join(names)}.")
    return numbers


def _application(board: Board, controls: Controls) -> web.Application:
    async def answer(control: Callable[..., str], *arguments: Any) -> web.Response:
        return web.Response(text=await asyncio.to_thread(control, *arguments))

    async def file(request: web.Request) -> web.FileResponse:
        return web.FileResponse(Path(__file__).with_name(_FILES[request.path]))

    async def state(request: web.Request) -> web.Response:
        return web.json_response(board.state(int(request.match_info["have"])))

    async def select(request: web.Request) -> web.Response:
        stamp, *box = await _numbers(request, "stamp", "x", "y", "w", "h")
        if not (min(stamp, *box) >= 0 and max(box) < _LARGEST_PIXEL and stamp < 2**31):
            raise web.HTTPBadRequest(text="Send a frame's stamp, and a box within that frame.")
        return await answer(controls.select, stamp, Box(*box))

    async def reward(request: web.Request) -> web.Response:
        return await answer(controls.reward, 1.0 if request.path == "/good" else -1.0)

    async def enable(request: web.Request) -> web.Response:
        return await answer(controls.enable, request.path == "/resume")

    application = web.Application(middlewares=[_this_page_only], client_max_size=_LONGEST_REQUEST)
    application.add_routes([web.get(path, file) for path in _FILES])
    application.add_routes([web.get(r"/state/{have:\d{1,12}}", state), web.post("/select", select)])
    application.add_routes([web.post("/good", reward), web.post("/bad", reward)])
    application.add_routes([web.post("/stop", enable), web.post("/resume", enable)])
    return application


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server((_LOOPBACK, port or USUAL_PORT))
    except OSError as error:
        if port:
            raise InputError(f"view_port:={port} cannot be used ({error.strerror}); give another") from error
    return socket.create_server((_LOOPBACK, 0))


class PageServer:
    """On a thread of its own. Port 0 means the usual one or, if that is taken, any other."""

    def __init__(self, board: Board, controls: Controls, port: int = 0) -> None:
        listener = _listen(port)
        self.url = "http://{}:{}/".format(*listener.getsockname())
        self._loop = asyncio.new_event_loop()
        self._runner = web.AppRunner(_application(board, controls), access_log=None)
        self._loop.run_until_complete(self._runner.setup())
        self._loop.run_until_complete(web.SockSite(self._runner, listener).start())
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

    def close(self) -> None:
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()
