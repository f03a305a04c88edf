"""What the ladder needs from an ecosystem, and the pieces that npm and PyPI share."""

import re
import subprocess
from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Protocol

from msgspec import Struct

from unstale.base.errors import SETBACK, Unfinished
from unstale.base.text import one_line
from unstale.ecosystems.package import Ecosystem, Package
from unstale.ecosystems.release import Release

INSTALL_SECONDS = 900

_SETBACK = re.compile(
    r"Hash mismatch|IntegrityCheckFailed|\bE(?:INTEGRITY|CONN\w+|TIMEDOUT|AI_AGAIN|NOSPC|DQUOT|FBIG)\b"
    r"|Connection(?:Closed|Refused)|\bTimeout\b|timed out|network timeout|error sending request"
    r"|error decoding response|Request failed after|No ?[Ss]pace ?[Ll]eft|quota exceeded|File too large"
    r"|(?: - |\(|code E)(?:401|408|429|5\d\d)\b"
)
"""How uv, bun and npm say that the network, the registry or the disk failed them."""


class CannotInstall(Unfinished):
    """One release did not install. Its rung is unmeasured, and the others go on."""


class Setback(CannotInstall):
    """The release is not to blame, so nothing may be concluded from it, or kept."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason if SETBACK in reason else f"{reason.rstrip('.')} ({SETBACK})")


class Companion(Struct, frozen=True, order=True):
    """A package installed beside the one under test."""

    package: Package
    range: str = ""
    extras: tuple[str, ...] = ()


class Order(Struct, frozen=True):
    """One rung to install."""

    package: Package
    release: Release
    companions: tuple[Companion, ...] = ()
    as_of: datetime | None = None
    """Nothing published later is installed. None where the index gives no dates."""


class Installed(Struct, frozen=True):
    resolved: tuple[str, ...]
    """Every package in the rung, with its version."""
    runtime: str
    program: str = ""
    """The interpreter that the rung was built for (PyPI only)."""


class Launch(Struct, frozen=True):
    command: tuple[str, ...]
    readable: tuple[Path, ...]
    env: Mapping[str, str]


class Toolchain(Protocol):
    def registry(self, package: Package) -> str:
        """Names the configured registry for cache keys, without credentials."""

    def serves(self, package: Package, address: str) -> bool:
        """Whether an address from a lockfile is a registry that may be asked about this package."""

    def releases(self, package: Package) -> list[Release]: ...

    def runtime(self) -> str:
        """Identifies the Node or Python that runs snippets here."""

    def bare_runtime(self) -> tuple[str, ...]:
        """The command that starts it with no rung and no installed package in sight."""

    def unfit(self, release: Release) -> str | None:
        """Why the runtime may not be able to run this release."""

    def prepare(self) -> None:
        """Fetches the installer, where it is not at hand."""

    def install(self, order: Order, folder: Path, downloads: Path) -> Installed: ...

    def launch(self, command: Sequence[str], rung: Path, installed: Installed, scratch: Path) -> Launch:
        """Make the rung importable from the scratch folder, and find the command's program."""


def toolchain(ecosystem: Ecosystem, project: Path, tools: Path) -> Toolchain:
    """`project` is where client configuration is looked for; `tools` keeps a fetched installer."""
    if ecosystem == "npm":
        from unstale.ecosystems.npm.toolchain import Npm

        return Npm(project, tools)
    from unstale.ecosystems.pypi.toolchain import PyPI

    return PyPI(project)


def run_installer(command: Sequence[str], folder: Path, env: Mapping[str, str]) -> None:
    try:
        result = subprocess.run(
            command,
            cwd=folder,
            env=env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=INSTALL_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise Setback(f"the install took more than {INSTALL_SECONDS} s") from None
    except OSError as error:
        raise _broken(command, f"did not start: {error.strerror}") from None
    if result.returncode < 0:
        raise _broken(command, f"was ended by signal {-result.returncode}")
    if result.returncode:
        said = (result.stderr or result.stdout).decode(errors="replace")
        said = said[max(said.find("error"), 0) :][:20_000]
        # The reason may be stored and shared, and some registries put the token in the path or the query.
        reason = one_line(re.sub(r"https?://[^\s)]+", _file_alone, said), 400)
        raise Setback(one_line(reason, 300)) if _SETBACK.search(said) else CannotInstall(reason)


def _file_alone(address: re.Match[str]) -> str:
    name = re.split(r"[?#]", address[0])[0].rpartition("/")[2]
    return f"<registry>/{name}" if name.endswith((".whl", ".tgz")) else "<registry>"


def _broken(command: Sequence[str], how: str) -> Setback:
    return Setback(f"{Path(command[0]).name} {how}. If that repeats, run `unstale cache clear`")
