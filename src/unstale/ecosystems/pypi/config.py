"""Which indexes to ask, from the user's uv and pip configuration. uv's default index wins over pip's."""

import configparser
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote

import platformdirs
from msgspec import Struct

from unstale.base.errors import BadInput
from unstale.base.files import read_text, read_toml
from unstale.base.text import without_credentials
from unstale.ecosystems.package import Package


class IndexConfig(Struct, frozen=True):
    default: str | None = None
    """None stands for the public index."""
    extra: tuple[str, ...] = ()
    """Asked first, in order, so that a private name is never sent on to the default."""
    pinned: dict[str, str] = {}
    """Packages that `[tool.uv.sources]` ties to one index."""
    ca_file: str | None = None

    def indexes(self, package: Package) -> tuple[str | None, ...]:
        pinned = self.pinned.get(package.name)
        return (pinned,) if pinned else (*self.extra, self.default)


def public_index() -> str:
    from pypi_simple import PYPI_SIMPLE_ENDPOINT

    return PYPI_SIMPLE_ENDPOINT


def read_config(project: Path) -> IndexConfig:
    env = os.environ
    default = env.get("UV_DEFAULT_INDEX") or env.get("UV_INDEX_URL")
    listed = f"{env.get('UV_INDEX', '')} {env.get('UV_EXTRA_INDEX_URL', '')}".split()
    extra = [
        _named(*match.groups()) for text in listed if (match := re.fullmatch(r"(?:([\w-]+)=)?(.+)", text))
    ]
    pinned: dict[str, str] = {}
    for path, settings in _uv_settings(project):
        try:
            named = {}
            for index in settings.get("index", []):
                named[index.get("name")] = url = _named(index.get("name"), index["url"])
                if index.get("default"):
                    default = default or url
                elif not index.get("explicit"):
                    extra.append(url)
            for table in (settings, settings.get("pip", {})):
                default = default or table.get("index-url")
                extra += table.get("extra-index-url", [])
            for name, sources in settings.get("sources", {}).items():
                for source in sources if isinstance(sources, list) else [sources]:
                    if source.get("index") and source["index"] in named:
                        pinned.setdefault(Package.named("pypi", name).name, named[source["index"]])
        except (AttributeError, KeyError, TypeError):
            raise BadInput(f"The index settings in {path} are not in uv's format.") from None
    pip = _pip_settings()
    default = default or pip.get("index-url")
    extra += pip.get("extra-index-url", "").split()
    if default and not default.startswith("http"):
        raise BadInput(
            f"The index {without_credentials(default)} is not served over HTTP, which unstale needs."
        )
    # A local wheelhouse holds a few builds of a package and no dates, so it cannot give a ladder.
    served = tuple(url for url in dict.fromkeys(extra) if url.startswith("http"))
    return IndexConfig(default, served, pinned, env.get("SSL_CERT_FILE") or pip.get("cert"))


def _named(name: str | None, url: str) -> str:
    """The address with the credentials that uv would take from `UV_INDEX_<NAME>_…`."""
    stem = re.sub(r"\W", "_", name or "").upper()
    user, password = (os.environ.get(f"UV_INDEX_{stem}_{part}", "") for part in ("USERNAME", "PASSWORD"))
    if not name or not (user or password):
        return url
    return without_credentials(url).replace(
        "://", f"://{quote(user, safe='')}:{quote(password, safe='')}@", 1
    )


def _uv_settings(project: Path) -> Iterator[tuple[Path, dict[str, Any]]]:
    """Nearest first."""
    home = Path(os.environ.get("APPDATA") or os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    near = [folder / name for folder in (project, *project.parents) for name in ("uv.toml", "pyproject.toml")]
    chosen = [Path(path)] if (path := os.environ.get("UV_CONFIG_FILE")) else []
    for file in chosen or [*near, home / "uv" / "uv.toml", Path("/etc/uv/uv.toml")]:
        if file.is_file():
            settings = read_toml(file, dict[str, Any])
            yield file, settings.get("tool", {}).get("uv", {}) if file.name == "pyproject.toml" else settings


def _pip_settings() -> dict[str, str]:
    name = "pip.ini" if sys.platform == "win32" else "pip.conf"
    shared = platformdirs.site_config_dir("pip", appauthor=False, multipath=True).split(os.pathsep)
    own = platformdirs.user_config_dir("pip", appauthor=False, roaming=True)
    home = [Path.home() / ".pip", Path.home() / ".config" / "pip", Path(own)]
    folders = [*shared, "/etc", *map(str, home), os.environ.get("VIRTUAL_ENV", sys.prefix)]
    chosen = os.environ.get("PIP_CONFIG_FILE", "")
    files = [] if chosen == os.devnull else [*(Path(folder, name) for folder in folders), Path(chosen)]
    parser = configparser.RawConfigParser(strict=False)
    for file in filter(Path.is_file, files):
        try:
            parser.read_string(read_text(file))
        except configparser.Error:
            raise BadInput(f"Cannot read {file}: it is not in pip's INI format.") from None
    found = [item for section in ("global", "install") if section in parser for item in parser.items(section)]
    found += [(key[4:], value) for key, value in os.environ.items() if key.startswith("PIP_") and value]
    return {key.lower().replace("_", "-"): value for key, value in found}
