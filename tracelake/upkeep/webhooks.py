"""Posting a message to a chat robot, or to any receiver of JSON."""

import hmac
import json
import re
import time
import urllib.request
from base64 import b64encode
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.parse import unquote_to_bytes, urlencode, urlsplit

from tracelake.errors import TracelakeError, UsageError
from tracelake.privacy import without_homes

# By the path, which stays the same behind a company's gateway.
_PATHS = {
    "slack": r"^/services/T\w+/B\w+/",
    "feishu": r"/open-apis/bot/v2/hook/",
    "wecom": r"/cgi-bin/webhook/send",
    "dingtalk": r"/robot/send",
}
FORMATS = ("json", *_PATHS)
_TIMEOUT_SECONDS = 10
# WeCom's limit, which is the lowest.
_TEXT_BYTES = 2048
_REPLY_BYTES = 1 << 16


class NotTakenError(TracelakeError):
    """Its message never holds the address, whose path is a secret as much as its password."""


class UnreachedError(NotTakenError):
    """No other message would be taken now either."""


@dataclass(frozen=True)
class Webhook:
    url: str = field(repr=False)
    # None goes by the address.
    format: str | None = None
    # For a Feishu or DingTalk robot that checks signatures.
    secret: str | None = field(default=None, repr=False)

    def check(self) -> None:
        if not self.url.startswith(("http://", "https://")):
            raise UsageError("a webhook's URL must start with http:// or https://")
        if self.format not in (None, *FORMATS):
            raise UsageError(f"a webhook's format is one of {', '.join(FORMATS)}, not {self.format}")

    def post(self, text: str, fields: Mapping[str, Any]) -> None:
        """Chat robots get the text and any `url`; others get all the fields too."""
        try:
            self.check()
            request = self._request(text, fields)
            with urllib.request.build_opener(_NoRedirects).open(request, timeout=_TIMEOUT_SECONDS) as response:
                reply = response.read(_REPLY_BYTES)
        except UsageError as error:
            raise UnreachedError(str(error)) from None
        except HTTPError as error:
            kind = UnreachedError if error.code == 429 or error.code > 500 else NotTakenError
            raise kind(f"it answered with status {error.code}") from None
        except (OSError, ValueError, HTTPException) as error:
            # The libraries' messages quote the address.
            cause = getattr(error, "reason", error)
            raise UnreachedError(type(cause if isinstance(cause, Exception) else error).__name__) from None
        if refusal := _refusal(reply):
            raise NotTakenError(f"it refused the message with {refusal}")

    def _request(self, text: str, fields: Mapping[str, Any]) -> urllib.request.Request:
        address, now = urlsplit(self.url), int(time.time())
        form = self.format or next((name for name, path in _PATHS.items() if re.search(path, address.path)), "json")
        body = _body(form, text, fields)
        if self.secret and form == "feishu":
            body |= {"timestamp": str(now), "sign": _signed(f"{now}\n{self.secret}", "")}
        if self.secret and form == "dingtalk":
            signature = {"timestamp": now * 1000, "sign": _signed(self.secret, f"{now * 1000}\n{self.secret}")}
            address = address._replace(query=f"{address.query}&{urlencode(signature)}")
        login, _, host = address.netloc.rpartition("@")
        headers = {"Content-Type": "application/json"}
        if login:
            pair = unquote_to_bytes(login if ":" in login else f"{login}:")
            headers["Authorization"] = f"Basic {b64encode(pair).decode()}"
        content = without_homes(json.dumps(body, ensure_ascii=False)).encode()
        return urllib.request.Request(address._replace(netloc=host).geturl(), content, headers)


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """urllib would follow one with a GET, and a login page would pass for the receiver."""

    def redirect_request(self, *_: Any, **__: Any) -> None:
        return None


def _body(form: str, text: str, fields: Mapping[str, Any]) -> dict[str, Any]:
    if form == "json":
        return {**fields, "text": text}
    # Names from a dump must not become mentions or links.
    if form == "slack":
        text = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    text = text.replace("<", "<\N{ZERO WIDTH SPACE}")
    link = f"\n{fields['url']}" if fields.get("url") else ""
    # A robot can be set to take only messages with a keyword.
    text = f"[tracelake] {text}".encode()[: _TEXT_BYTES - len(link.encode())].decode(errors="ignore") + link
    if form == "slack":
        return {**fields, "text": text}
    if form == "feishu":
        return {"msg_type": "text", "content": {"text": text}}
    return {"msgtype": "text", "text": {"content": text}}


def _signed(key: str, message: str) -> str:
    return b64encode(hmac.digest(key.encode(), message.encode(), "sha256")).decode()


def _refusal(reply: bytes) -> str | None:
    """Chat services refuse inside an HTTP 200. Other receivers say `code: 1` or `code: 200` for success."""
    with suppress(ValueError, TypeError, AttributeError, RecursionError):
        answer = json.loads(reply)
        if denied := next((key for key in ("ok", "success") if answer.get(key) is False), None):
            return f"{denied}: false"
        if code := int(answer.get("errcode") or 0):
            return f"errcode {code}"
        if not 0 <= (code := int(answer.get("code") or answer.get("StatusCode") or 0)) < 400:
            return f"code {code}"
    return None
