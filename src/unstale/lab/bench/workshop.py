"""A project that pins only the tested release, in which `sync`, `check` and `explain` run as for a user."""

import json
import threading
from pathlib import Path

from unstale.advise.plan import Plan, Planner
from unstale.advise.records import RecordedSettings
from unstale.base.errors import BadInput
from unstale.base.text import own_line
from unstale.check.checker import Checker
from unstale.check.explain import explain_text
from unstale.check.finding import Finding
from unstale.check.sources import SourceFile
from unstale.check.wording import context
from unstale.ecosystems.package import Package
from unstale.facts.knowledge import Knowledge
from unstale.project.read import read_project
from unstale.project.settings import Settings

_MOST_SAID = 8


class Workshop:
    """It has no source files, so nothing in it is chosen for the tasks."""

    def __init__(self, knowledge: Knowledge, root: Path, package: Package, version: str) -> None:
        self._knowledge, self._root = knowledge, root
        (root / ".git").mkdir(parents=True)
        if package.ecosystem == "npm":
            (root / "package.json").write_text(json.dumps({"dependencies": {package.name: version}}))
        else:
            (root / "requirements.txt").write_text(f"{package.name}=={version}\n")
        self._checker, self._lock = Checker(knowledge, root, Settings()), threading.Lock()

    def sync(self, settings: RecordedSettings) -> Plan:
        return Planner(self._knowledge, read_project(self._root), Settings(), None).plan(settings)

    def check(self, name: str, code: str) -> list[Finding]:
        try:
            file = SourceFile(self._root / name, name, code)
        except BadInput:
            return []
        with self._lock:
            return list(self._checker.check_sources([file]).findings)

    def advice(self, findings: list[Finding], error: str) -> str:
        """The hook's words for the findings, then what `explain` adds about the error."""
        with self._lock:
            causes = explain_text(self._checker, error, None) if error.strip() else []
        said = {finding.cause.message for finding in findings}
        lines = [f"- {own_line(cause.message, 700)}" for cause in causes if cause.message not in said]
        parts = [context(findings[:_MOST_SAID], len(findings[_MOST_SAID:]), ())]
        parts += ["unstale explain names the change behind the error:", *lines[:_MOST_SAID]] if lines else []
        return "\n".join(filter(None, parts))
