"""Who may ask a server: anyone with its token, or without one, this machine's own programs."""

import hashlib
import hmac
import ipaddress
import os
from typing import Any
from urllib.parse import urlsplit

from flap.errors import InputError

TOKEN = "FLAP_SERVE_TOKEN"
_SHORTEST_TOKEN = 16


def token_digest(is_needed: bool) -> bytes | None:
    """Only this goes to the cluster, where others could read it."""
    token = os.environ.get(TOKEN, "").strip()
    if not token and not is_needed:
        return None
    if len(token) < _SHORTEST_TOKEN or not (token.isascii() and token.isprintable()):
        raise InputError(
            f"a server that other machines can reach needs a token of {_SHORTEST_TOKEN} or more"
            f" ASCII characters: export {TOKEN}=$(openssl rand -hex 32)"
        )
    return hashlib.sha256(token.encode()).digest()


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


def refusal(request: Any, digest: bytes | None) -> tuple[int, str] | None:
    """The status and the reason, unless the request may pass."""
    headers = request.headers
    if digest:
        scheme, _, token = headers.get("authorization", "").partition(" ")
        given = hashlib.sha256(token.strip().encode()).digest()
        if scheme.lower() == "bearer" and hmac.compare_digest(given, digest):
            return None
        return 401, "this server needs its token, as `Authorization: Bearer TOKEN`"
    # Any web page can have a browser post to loopback, or give a name of its own to that address.
    host, origin = headers.get("host", ""), headers.get("origin")
    try:
        is_local = is_loopback(urlsplit(f"//{host}").hostname)
    except ValueError:
        is_local = False
    if is_local and is_loopback(request.client.host) and origin in (None, f"http://{host}"):
        return None
    return 403, f"without {TOKEN}, this server answers only at localhost, and no other site's page"
