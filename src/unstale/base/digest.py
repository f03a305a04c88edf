"""A short, stable name for any value that JSON can hold."""

from typing import Any

import msgspec


def digest(*parts: Any) -> str:
    import hashlib

    return hashlib.sha256(msgspec.json.encode(parts, order="deterministic")).hexdigest()[:32]
