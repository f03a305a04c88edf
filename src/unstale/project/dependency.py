"""The records that every lockfile and manifest reader produces."""

from pathlib import Path
from typing import Literal

from msgspec import Struct

from unstale.ecosystems.package import Package

Origin = Literal["lockfile", "installed", "manifest"]
Source = Literal["registry", "git", "path", "workspace", "url"]


class Dependency(Struct, frozen=True, kw_only=True):
    """One direct dependency of one workspace, at one version."""

    package: Package
    version: str | None
    """The exact version. None where only `range` is known, or the source has no version."""
    range: str = ""
    """What the manifest allows, as an npm range or PEP 440 specifiers. Empty allows anything."""
    workspace: str = "."
    """The folder that declares it, relative to the project, with forward slashes."""
    origin: Origin
    file: str
    """Where the version was read, relative to the project, with forward slashes."""
    alias: str | None = None
    """The name that code imports, where it is not the package's own (`"zod3": "npm:zod@3"`)."""
    dev: bool = False
    source: Source = "registry"
    registry: str | None = None
    """The index or download address that the project records for it, without credentials.

    Where a requirements file leaves open which of its indexes that is, all of them, with spaces between.
    """
    patched: bool = False


class Project(Struct, frozen=True):
    root: Path
    dependencies: tuple[Dependency, ...]
    notes: tuple[str, ...] = ()
    """Things the user should know about how it was read, such as a lockfile that was passed over."""
