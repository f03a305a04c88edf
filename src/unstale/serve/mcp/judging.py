"""What `check_code` and `explain_error` share: a checker for one call, and a cause as an answer gives it."""

from pathlib import Path
from typing import Any

from unstale.base.text import own_line, plain, quoted
from unstale.check.checker import Checker
from unstale.check.finding import Cause
from unstale.check.workspaces import Pinned, Workspaces
from unstale.ecosystems.package import Ecosystem
from unstale.project.dependency import Dependency
from unstale.project.pins import Pin
from unstale.serve.mcp.answers import Match, Target
from unstale.serve.mcp.desk import Desk

_LONGEST_EXAMPLE = 600


class _WithChosen(Workspaces):
    """The project's versions, with the one that a call names in front of them."""

    def __init__(self, desk: Desk, pin: Pin) -> None:
        super().__init__(desk.knowledge, desk.place.settings)
        self._home = desk.place.home
        named = Dependency(package=pin.package, version=pin.version, origin="lockfile", file="")
        self._chosen = Pin(pin.package, pin.version, pin.dependencies or (named,))

    def _around(self, folder: Path, ecosystem: Ecosystem) -> list[tuple[Path, Pinned]]:
        around = super()._around(folder, ecosystem)
        if ecosystem != self._chosen.package.ecosystem:
            return around
        return [(around[0][0] if around else self._home, Pinned((self._chosen,))), *around]


def checker_at(desk: Desk, chosen: Pin | None = None) -> Checker:
    workspaces = _WithChosen(desk, chosen) if chosen else None
    return Checker(desk.knowledge, desk.place.root, desk.place.settings, workspaces, desk.detector)


def cause_keys(cause: Cause, targets: list[Target]) -> dict[str, Any]:
    """The fields of a `Match`. A message must not say that the project has a version that a call chose."""
    is_chosen = any(t.package == str(cause.package) and t.basis in ("argument", "newest") for t in targets)
    message = cause.message.replace("; this project has ", "; this is for ") if is_chosen else cause.message
    replacement = plain(cause.replacement or "").strip()
    return {
        "package": str(cause.package),
        "symbol": cause.symbol,
        "kind": cause.kind,
        "message": own_line(message, 700),
        "release": str(cause.when or ""),
        "replacement": replacement if len(replacement) <= _LONGEST_EXAMPLE else "",
    }


def told(match: Match) -> str:
    """A mined replacement is in the message already. A curated one is code, and follows it."""
    if not match.replacement or quoted(match.replacement.partition(" from ")[0]) in match.message:
        return match.message
    return "\n".join([match.message, *(f"    {line}" for line in match.replacement.splitlines())])
