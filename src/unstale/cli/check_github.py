"""A check's report in the two forms that GitHub shows beside the code: SARIF and workflow annotations."""

import os
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

from unstale import __version__
from unstale.base.text import one_line
from unstale.check.finding import Cause, Finding, Report
from unstale.check.wording import short_replacement
from unstale.cli.check_text import skipped_name
from unstale.project.walk import repository_top

_SCHEMA = "https://raw.githubusercontent.com/oasis-tcs/sarif-spec/master/Schemata/sarif-schema-2.1.0.json"
_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def annotations(report: Report) -> Iterator[str]:
    """Errors first, because GitHub shows only a step's first few."""
    top = _top()
    for finding in sorted(report.findings, key=lambda finding: finding.level):
        properties: dict[str, object] = {"file": _within(top, finding).as_posix(), "line": finding.line}
        if not finding.cell:
            properties |= {"col": finding.column, "endColumn": finding.column + finding.length - 1}
        properties["title"] = f"unstale: {_title(finding.cause)}"
        listed = ",".join(f"{key}={str(value).translate(_IN_PROPERTY)}" for key, value in properties.items())
        yield f"::{finding.level} {listed}::{_message(finding).translate(_IN_MESSAGE)}"


def sarif(report: Report) -> dict[str, object]:
    """It has no fingerprints: the `upload-sarif` action adds its own, and warns about any others."""
    top, rules = _top(), {_rule_id(finding.cause): finding for finding in report.findings}
    notes = [
        {"level": "note", "message": {"text": f"Skipped {skipped_name(skip)}: {one_line(skip.reason, 400)}"}}
        for skip in report.skipped
    ]
    driver = {"name": "unstale", "version": __version__, "rules": [_rule(f) for f in rules.values()]}
    run = {
        "tool": {"driver": driver},
        "columnKind": "unicodeCodePoints",
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notes}],
        "results": [_result(top, finding) for finding in report.findings],
    }
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}


def _rule(finding: Finding) -> dict[str, object]:
    cause = finding.cause
    current = f"\n\nExample:\n{cause.replacement}" if cause.replacement else ""
    return {
        "id": _rule_id(cause),
        "shortDescription": {"text": _title(cause)},
        "fullDescription": {"text": one_line(cause.message, 1000)},
        "help": {"text": cause.message + current},
        "defaultConfiguration": {"level": finding.level},
        "properties": {"tags": [cause.kind]},
    }


def _result(top: Path, finding: Finding) -> dict[str, object]:
    """A notebook's columns count within a cell, so they would point at the wrong place in the file."""
    path, region = _within(top, finding), {"startLine": finding.line, "endLine": finding.line}
    if not finding.cell:
        region |= {"startColumn": finding.column, "endColumn": finding.column + finding.length}
    uri = path.as_uri() if path.is_absolute() else quote(os.fsencode(path.as_posix()))
    return {
        "ruleId": _rule_id(finding.cause),
        "level": finding.level,
        "message": {"text": _message(finding)},
        "locations": [{"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}],
    }


def _rule_id(cause: Cause) -> str:
    """Without a version, so that an alert outlives an upgrade."""
    return f"{cause.package}/{cause.fact or cause.symbol}"


def _title(cause: Cause) -> str:
    return one_line(f"{cause.symbol} ({cause.package.name}, {cause.kind})", 200)


def _message(finding: Finding) -> str:
    cell = "Cell {}, line {}: ".format(*finding.cell) if finding.cell else ""
    current = short_replacement(finding.cause)
    return "\n".join([cell + one_line(finding.cause.message, 1000), *["Example:"] * bool(current), *current])


def _top() -> Path:
    return repository_top(Path.cwd()) or Path.cwd()


def _within(top: Path, finding: Finding) -> Path:
    """GitHub counts paths from the top of the repository, wherever the step runs."""
    path = Path.cwd() / finding.path
    return path.relative_to(top) if path.is_relative_to(top) else path
