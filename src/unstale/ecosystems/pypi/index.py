"""Reads a project's page from a simple index (PEP 691, or PEP 503 for one that has only HTML)."""

import base64
import netrc
import os
import re
from contextlib import suppress
from urllib.parse import urlsplit

import msgspec

from unstale.base.errors import BadInput, Unfinished
from unstale.ecosystems.http import request
from unstale.ecosystems.package import Package
from unstale.ecosystems.pypi.config import IndexConfig, public_index
from unstale.ecosystems.release import Release
from unstale.ecosystems.versions import is_version, order

_ACCEPT = "application/vnd.pypi.simple.v1+json, text/html;q=0.1"
_WHEEL = re.compile(r"[^-]+-([^-]+)-(?:\d[^-]*-)?([^-]+-[^-]+-[^-]+)\.whl")
_SDIST = r"(?i){}-(\d[^-]*)\.(?:tar\.gz|tar\.bz2|zip)"


class _File(msgspec.Struct, rename="kebab"):
    filename: str
    hashes: dict[str, str] = {}
    requires_python: str | None = None
    upload_time: str | None = None
    yanked: bool | str | None = False
    size: int | None = None


class _Page(msgspec.Struct):
    files: list[_File]


def list_releases(config: IndexConfig, package: Package) -> list[Release]:
    for index in config.indexes(package):
        if files := _files(f"{(index or public_index()).rstrip('/')}/{package.name}/", config):
            return _releases(package, files)
    raise BadInput(f"Your Python index has no package named {package.name}. Check the spelling.")


def _files(url: str, config: IndexConfig) -> list[_File]:
    with request(url, {"Accept": _ACCEPT, **_netrc_headers(url)}, config.ca_file) as response:
        if response is None:
            return []
        body, kind = response.read(), response.headers.get("content-type", "")
    if "json" in kind:
        try:
            return msgspec.json.decode(body, type=_Page).files
        except msgspec.DecodeError as error:
            raise Unfinished(f"Your Python index gave an unreadable answer: {error}.") from None
    from pypi_simple import RepositoryPage

    return [
        _File(
            link.text,
            {"sha256": link.url.partition("#")[2]},
            requires_python=link.get_str_attrib("data-requires-python"),
            upload_time=link.get_str_attrib("data-upload-time"),
            yanked="data-yanked" in link.attrs,
        )
        for link in RepositoryPage.from_html(body).links
    ]


def _netrc_headers(url: str) -> dict[str, str]:
    with suppress(OSError, netrc.NetrcParseError):
        if entry := netrc.netrc(os.environ.get("NETRC")).authenticators(urlsplit(url).hostname or ""):
            return {"Authorization": "Basic " + base64.b64encode(f"{entry[0]}:{entry[2]}".encode()).decode()}
    return {}


def _releases(package: Package, files: list[_File]) -> list[Release]:
    """An old archive's version may have hyphens: `selenium-2.0-dev-9429.tar.gz` is not release 9429."""
    sdist = re.compile(_SDIST.format(package.name.replace("-", "[-_.]+")))
    groups: dict[object, tuple[str, list[_File]]] = {}
    for file in files:
        match = _WHEEL.fullmatch(file.filename) or sdist.fullmatch(file.filename)
        if match and is_version("pypi", match[1]):
            groups.setdefault(order("pypi", match[1]), (match[1], []))[1].append(file)
    return [_release(version, group) for version, group in groups.values()]


def _release(version: str, files: list[_File]) -> Release:
    first = min(files, key=lambda file: (file.upload_time or "", file.filename))
    return Release(
        version,
        first.upload_time,
        yanked=all(file.yanked for file in files),
        needs=first.requires_python or "",
        digest=first.hashes.get("sha256", "")[:40],
        wheels=tuple(match[2] for file in files if (match := _WHEEL.fullmatch(file.filename))),
        size=max((file.size or 0 for file in files if file.filename.endswith(".whl")), default=0),
    )
