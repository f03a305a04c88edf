"""The hook's words. They state facts, because a client may take an order from a hook for an injection."""

from collections.abc import Sequence

from unstale.base.errors import NOT_CACHED
from unstale.base.text import count, own_line, plain, quoted
from unstale.check.finding import Cause, Finding, Skip

_SHORT_LINES = 3
_SHORT_CHARACTERS = 200
_NAMED_PACKAGES = 8


def short_replacement(cause: Cause) -> list[str]:
    """The lines of a curated fact's current code, if it is brief. A mined one is in the message already."""
    code = plain(cause.replacement or "").strip("\n").rstrip() if cause.fact else ""
    lines = [line for line in code.expandtabs(4).splitlines() if line.strip()]
    return lines if len(lines) <= _SHORT_LINES and len(code) <= _SHORT_CHARACTERS else []


def context(findings: Sequence[Finding], held_back: int, unchecked: Sequence[Skip]) -> str:
    """Every part is bounded, so the whole stays below the clients' limit of 10,000 characters."""
    lines = ["unstale checked the edited lines against this project's pinned versions:"] * bool(findings)
    lines += [_finding(finding) for finding in findings]
    if held_back:
        lines.append(f"`unstale check` lists {count(held_back, 'more finding')} on these lines.")
    uncached = [skip for skip in unchecked if NOT_CACHED in skip.reason]
    if uncached:
        lines.append(
            f"unstale did not check {_packages(uncached)}: the hook never installs, and the cache does not "
            "have what it needs. Running `unstale check` or `unstale sync` once, with a network, adds it."
        )
    if others := [skip for skip in unchecked if skip not in uncached]:
        reasons = {skip.reason for skip in others}
        why = f": {quoted(others[0].reason, 200)}." if len(reasons) == 1 else ". `unstale check` says why."
        lines.append(f"unstale cannot check {_packages(others)}{why}")
    return "\n".join(lines)


def _finding(finding: Finding) -> str:
    path = finding.path if len(finding.path) <= 200 else "…" + finding.path[-200:]
    place = quoted(f"{path}:{finding.line}", 220)
    if finding.cell:
        place += " (cell {}, line {})".format(*finding.cell)
    first = 0 if len(finding.source) <= 120 else max(finding.column - 41, 0)
    source = quoted("…" * bool(first) + finding.source[first:], 120)
    current = " ".join(quoted(line, _SHORT_CHARACTERS) for line in short_replacement(finding.cause))
    line = f"- {finding.level} at {place}, in {source}: {own_line(finding.cause.message, 700)}"
    return f"{line} For example: {current}" if current else line


def _packages(skips: Sequence[Skip]) -> str:
    names = [quoted(f"{skip.package} {skip.version or ''}", 80) for skip in skips[:_NAMED_PACKAGES]]
    return ", ".join(names) + (f" and {len(skips) - len(names)} more" if len(skips) > len(names) else "")
