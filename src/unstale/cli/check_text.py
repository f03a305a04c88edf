"""A check's report for a person at a terminal."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from unstale.base.text import count, one_line, plain
from unstale.check.finding import Finding, Report, Skip
from unstale.check.wording import short_replacement
from unstale.cli.terminal import Terminal

_WIDTH = 100
_LEAD = 40
_NAMED = 5


def text(report: Report, terminal: Terminal) -> str:
    parts = ["\n".join(_finding(finding, terminal)) for finding in report.findings]
    if report.fixed:
        parts.append("\n".join(_fixed(finding, terminal) for finding in report.fixed))
    return "\n\n".join([*parts, summary(report)])


def summary(report: Report) -> str:
    levels = [finding.level for finding in report.findings]
    counts = [count(levels.count(level), level) for level in ("error", "warning") if level in levels]
    sentences = [f"{' and '.join(counts) or 'No findings'} in {count(report.files, 'file')}."]
    if fixable := sum(finding.edit is not None for finding in report.findings):
        sentences.append(f"--fix mends {fixable:,}.")
    if report.fixed:
        sentences.append(f"Fixed {len(report.fixed):,}.")
    if packages := {skip.package for skip in report.skipped if skip.package}:
        sentences.append(f"{count(len(packages), 'package')} not checked.")
    return " ".join(sentences)


def skipped(skips: Sequence[Skip]) -> Iterator[str]:
    """One line for each reason."""
    by_reason: dict[str, list[str]] = defaultdict(list)
    for skip in skips:
        by_reason[one_line(skip.reason, 400).rstrip(".")].append(skipped_name(skip))
    for reason, names in by_reason.items():
        more = f" and {len(names) - _NAMED:,} more" if len(names) > _NAMED else ""
        yield f"Skipped {', '.join(names[:_NAMED])}{more}: {reason}."


def skipped_name(skip: Skip) -> str:
    return one_line(" ".join(filter(None, (skip.path, skip.package, skip.version)))) or "a step"


def excerpt(finding: Finding) -> tuple[str, str]:
    """The source line, cut around the name if it is long, and a marker that lines up under the name."""
    source, start = finding.source, finding.column - 1
    end = start + min(finding.length, _WIDTH - _LEAD)
    indent = min(len(source) - len(source.lstrip()), start)
    first = indent if len(source) - indent <= _WIDTH else max(indent, start - _LEAD)
    lead = "…" * (first > indent) + source[first:start]
    before, through, whole = (
        plain(lead + source[start:stop]).expandtabs(4) for stop in (start, end, first + _WIDTH)
    )
    marker = " " * _columns(before) + "^" * max(_columns(through) - _columns(before), 1)
    return whole.rstrip() + "…" * (len(source) > first + _WIDTH), marker


def _finding(finding: Finding, terminal: Terminal) -> Iterator[str]:
    colour = "red" if finding.level == "error" else "yellow"
    yield _headline(finding, terminal.paint(finding.level, colour), terminal)
    label = "cell {}, line {}".format(*finding.cell) if finding.cell else str(finding.line)
    blank = " " * len(label)
    if finding.source.strip():
        line, marker = excerpt(finding)
        yield f"  {terminal.paint(f'{label} |', 'dim')} {line}"
        yield f"  {terminal.paint(f'{blank} |', 'dim')} {terminal.paint(marker, colour)}"
    for number, line in enumerate(short_replacement(finding.cause)):
        yield f"  {blank} {'          ' if number else '= Example:'} {line}"
    if finding.edit:
        yield f"  {blank} = --fix mends this."


def _fixed(finding: Finding, terminal: Terminal) -> str:
    return _headline(finding, terminal.paint("fixed", "green"), terminal)


def _headline(finding: Finding, level: str, terminal: Terminal) -> str:
    path = plain(finding.path).replace("\n", " ")
    place = terminal.paint(f"{path}:{finding.line}:{finding.column}", "bold")
    return f"{place}: {level}: {one_line(finding.cause.message, 1000)}"


def _columns(text: str) -> int:
    """On a terminal an accent takes no room, and an ideograph takes two columns."""
    import unicodedata

    return sum(
        1 + (unicodedata.east_asian_width(char) in "WF") for char in text if not unicodedata.combining(char)
    )
