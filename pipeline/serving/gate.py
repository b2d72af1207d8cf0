"""What stands before the pages: it turns away other sites, and gives the host's browser its pass."""

import hashlib
import hmac
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import quote, urlencode, urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from pipeline.serving.addresses import LOCAL

PARAMETER = "host"
LIFETIME = 7 * 24 * 3600  # seconds
NOT_LOCAL = "Segue answers only as localhost. For others, or behind a proxy, start `segue app --classroom`."


@dataclass(frozen=True)
class Pass:
    """The cookie that marks the host's browser. A new key voids it."""

    key: str
    port: int

    @property
    def name(self) -> str:
        return f"segue-host-{self.port}"  # a browser sends one set of cookies to every port

    @property
    def value(self) -> str:
        return hmac.new(self.key.encode(), self.name.encode(), hashlib.sha256).hexdigest()

    def is_among(self, cookies: Mapping[str, str]) -> bool:
        return _same(cookies.get(self.name, ""), self.value)


@dataclass(frozen=True)
class Gate:
    """ASGI middleware. A class may come by any name, since there only the pass gives the host's rights."""

    app: ASGIApp
    host: Pass | None = None
    for_class: bool = False
    public: str | None = None  # a proxy's address

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._answerer(scope)(scope, receive, send)

    def _answerer(self, scope: Scope) -> ASGIApp:
        if scope["type"] == "lifespan":
            return self.app
        connection = HTTPConnection(scope)
        name = _name("//" + connection.headers.get("host", ""))
        welcome = self.for_class or name in LOCAL  # any other name may be a site's, rebound to this computer
        if scope["type"] == "websocket":
            if not (welcome and self._from_our_page(connection, name)):
                return WebSocketClose()
            # Streamlit would judge it again, knowing no proxy, and ask the internet for our address to do so.
            del MutableHeaders(scope=scope)["origin"]
        elif not welcome:
            return PlainTextResponse(NOT_LOCAL, 403)
        elif self.host and PARAMETER in connection.query_params:
            return _admit(connection, self.host)
        return self.app

    def _from_our_page(self, connection: HTTPConnection, name: str | None) -> bool:
        """Any site can open a socket to us, but its browser names it, and lets it set no header."""
        if (origin := connection.headers.get("origin")) is None:
            return True
        ours = {name}
        if self.for_class:
            forwarded = connection.headers.get("x-forwarded-host", "").split(",")
            ours |= {_name(self.public or ""), *(_name("//" + each.strip()) for each in forwarded)}
        return _name(origin) in ours - {None}


def _admit(connection: HTTPConnection, host: Pass) -> Response:
    """Sends the browser on at once, without the key: the host's screen may be on a projector."""
    rest = urlencode([pair for pair in connection.query_params.multi_items() if pair[0] != PARAMETER])
    page = quote(connection.scope["path"].rpartition("/")[2])  # relative, since a proxy may add a prefix
    response = RedirectResponse(f"./{page}?{rest}".rstrip("?"), 303, {"Cache-Control": "no-store"})
    if _same(connection.query_params[PARAMETER], host.key):
        secure = connection.headers.get("x-forwarded-proto", connection.scope["scheme"]) == "https"
        response.set_cookie(host.name, host.value, LIFETIME, secure=secure, httponly=True, samesite="lax")
    return response


def _name(url: str) -> str | None:
    try:
        return urlsplit(url).hostname
    except ValueError:
        return None


def _same(offered: str, secret: str) -> bool:
    return hmac.compare_digest(offered.encode(), secret.encode())
