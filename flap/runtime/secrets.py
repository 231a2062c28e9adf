"""Keys that travel with a submitted job.

Ray keeps a job's environment in its records, and shows it to whoever lists jobs. So the keys go
there encrypted with the cluster's token, which both ends have already.
"""

import base64
import hmac
import json
import logging
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

SEALED = "FLAP_SEALED_KEYS"
log = logging.getLogger(__name__)


def ray_token() -> str | None:
    """From where Ray itself looks for it."""
    token = os.environ.get("RAY_AUTH_TOKEN", "")
    with suppress(OSError, RuntimeError):
        file = os.environ.get("RAY_AUTH_TOKEN_PATH") or Path.home() / ".ray" / "auth_token"
        token = token or Path(file).read_text()
    return token.strip() or None


def seal_secrets(secrets: Mapping[str, str], token: str) -> dict[str, str]:
    """The environment variable that holds them."""
    return {SEALED: _cipher(token).encrypt(json.dumps(dict(secrets)).encode()).decode()}


def open_secrets() -> None:
    """Put a submitted job's keys in this process's environment."""
    if not (sealed := os.environ.get(SEALED)):
        return
    from cryptography.fernet import InvalidToken

    try:
        os.environ.update(json.loads(_cipher(ray_token() or "").decrypt(sealed)))
    except InvalidToken:
        log.warning("This node has another Ray token, so it can't read the keys sent with the job.")


def _cipher(token: str) -> Any:
    from cryptography.fernet import Fernet

    return Fernet(base64.urlsafe_b64encode(hmac.digest(token.encode(), b"flap keys", "sha256")))
