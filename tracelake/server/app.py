"""The web application, and the server that runs it on loopback."""

import socket
from collections.abc import Callable

import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware

from tracelake.errors import TracelakeError, UsageError
from tracelake.lake.lake import Lake
from tracelake.server.site import Site

LOOPBACK = "127.0.0.1"
# No other site may frame a page, or load an answer as its script or image.
_HEADERS = [
    ("X-Frame-Options", "DENY"),
    ("X-Content-Type-Options", "nosniff"),
    ("Cross-Origin-Resource-Policy", "same-origin"),
    ("Referrer-Policy", "no-referrer"),
]
# What a request under way gets to end, after Ctrl-C.
_GRACE_SECONDS = 2


def application(lake: Lake, language: str = "en") -> Starlette:
    site = Site(lake, language)
    # Any other name may be a foreign site's, pointed at this machine so that its script can read the lake.
    own_names = ["localhost", LOOPBACK, "[::1]", socket.gethostname().lower()]
    return Starlette(
        routes=site.routes(),
        middleware=[Middleware(TrustedHostMiddleware, allowed_hosts=own_names, www_redirect=False)],
        exception_handlers=dict.fromkeys((TracelakeError, OSError, HTTPException), site.refusal),
    )


def serve(lake: Lake, port: int, language: str = "en", *, announce: Callable[[str], None] = print) -> None:
    """Until it is interrupted. Port 0 is any free one; `announce` gets the address once requests are taken."""
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise UsageError(f"cannot listen on port {port}: {error.strerror}. Choose another with --port") from None
    config = uvicorn.Config(
        application(lake, language),
        headers=_HEADERS,
        server_header=False,
        proxy_headers=False,
        ws="none",
        log_level="warning",
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
    with listener:
        announce(f"http://{LOOPBACK}:{listener.getsockname()[1]}/")
        uvicorn.Server(config).run([listener])
