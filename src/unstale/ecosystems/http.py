"""Asking a registry, with its failures turned into messages that hold no credential."""

import ssl
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache

import httpx

from unstale import __version__
from unstale.base.errors import UNREACHABLE, Unfinished
from unstale.base.text import host_of, one_line, without_credentials

_TIMEOUT = httpx.Timeout(60, connect=10)
_ATTEMPTS = 3


@cache
def _client(ca_file: str | None, proxy: str | None) -> httpx.Client:
    verify = ssl.create_default_context(cafile=ca_file) if ca_file else True
    headers = {"User-Agent": f"unstale/{__version__}"}
    return httpx.Client(verify=verify, proxy=proxy, timeout=_TIMEOUT, follow_redirects=True, headers=headers)


@contextmanager
def request(
    url: str, headers: Mapping[str, str], ca_file: str | None = None, proxy: str | None = None
) -> Iterator[httpx.Response | None]:
    """The response, with its body still to be read, or None if the registry has no such thing."""
    where = host_of(url, with_port=True) or "an address that is not valid"
    try:
        for attempts_left in reversed(range(_ATTEMPTS)):
            with _client(ca_file, proxy).stream("GET", url, headers=headers) as response:
                status = response.status_code
                if status >= 500 and attempts_left:
                    continue
                if status in (401, 403):
                    raise Unfinished(
                        f"The registry at {where} refused access ({status}). Check your credentials."
                    )
                if not response.is_success and status != 404:
                    raise Unfinished(f"The registry at {where} answered {status}. Try again later.")
                yield response if response.is_success else None
                return
    except (httpx.HTTPError, httpx.InvalidURL, ssl.SSLError, UnicodeError) as error:
        # The complaint about a header that cannot be sent quotes it, token and all.
        is_own = isinstance(error, httpx.LocalProtocolError | httpx.InvalidURL | UnicodeError)
        said = "its address or credential cannot be sent" if is_own else str(error)
        cause = one_line(without_credentials(said)) or "no answer"
        raise Unfinished(
            f"{UNREACHABLE} at {where}: {cause}. "
            "Check the network and your client's configuration, or pass --offline to use what is cached."
        ) from None
