"""The functions that every front calls. Each imports what it needs, so that none pays for another."""

from unstale.api.curate import audit, bisect, fact_schema, lint_facts, mine, new_fact
from unstale.api.machine import cache, doctor
from unstale.api.project import changes, check, checker_for, explain, remove, sync, when

__all__ = [
    "audit",
    "bisect",
    "cache",
    "changes",
    "check",
    "checker_for",
    "doctor",
    "explain",
    "fact_schema",
    "lint_facts",
    "mine",
    "new_fact",
    "remove",
    "sync",
    "when",
]
