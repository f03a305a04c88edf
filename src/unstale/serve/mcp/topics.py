"""Finds the facts about a topic, with SQLite's FTS5."""

import re
import sqlite3
import threading
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

from unstale.advise.window import Statement
from unstale.advise.wording import sentence

MOST_HITS = 5

_COLUMNS = {"names": 4.0, "prose": 2.0, "code": 0.7}
_QUOTING, _BARE = 0.7, 0.45
_LEAST_SHARE = 0.25
_LEAST_COVERED = 0.2
"""Of the topic's words. One common word in a long sentence is chance."""
_MOST_WORDS = 40
_WORD = re.compile(r"[^\W_]+")
_HUMPS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_EMPTY = re.compile(
    "a|an|the|of|to|in|on|at|by|for|from|into|with|and|or|as|is|are|be|it|its|this|that|i|my|we|you|"
    "how|what|when|which|why|do|does|can|should|use|using|want|need|s|t"
)


class Topics:
    def __init__(self, statements: Sequence[Statement]) -> None:
        self._statements, self._lock = statements, threading.Lock()
        self._database = sqlite3.connect(":memory:", check_same_thread=False)
        self._database.execute(
            f"CREATE VIRTUAL TABLE facts USING fts5({', '.join(_COLUMNS)}, tokenize = 'porter unicode61')"
        )
        self._database.executemany("INSERT INTO facts VALUES (?, ?, ?)", map(_row, statements))

    def search(self, topic: str, package: str) -> list[Statement]:
        """Best first, without those that fit far worse than the best. Two words in a row count again."""
        words = _words(topic)[:_MOST_WORDS]
        telling = {word for word in words if not _EMPTY.fullmatch(word) and word != package.lower()}
        telling = telling or set(words)
        phrases = {" ".join(pair) for pair in pairwise(words) if telling.issuperset(pair)}
        scores: dict[int, float] = defaultdict(float)
        covered: dict[int, float] = defaultdict(float)
        for term in sorted(telling | phrases):
            for row, score in self._matching(term):
                scores[row] += score
                covered[row] += (term in telling) / len(telling)
        scored = [
            (score * covered[row] ** 0.5 * _trust(self._statements[row - 1]), self._statements[row - 1])
            for row, score in scores.items()
            if covered[row] >= _LEAST_COVERED
        ]
        scored.sort(key=lambda pair: (-pair[0], pair[1].fact.id))
        return [one for score, one in scored[:MOST_HITS] if score >= _LEAST_SHARE * scored[0][0]]

    def _matching(self, term: str) -> list[tuple[int, float]]:
        """A term holds only letters, digits and spaces, and in quotes even NOT or NEAR is no operator."""
        query = "SELECT rowid, -bm25(facts, ?, ?, ?) FROM facts WHERE facts MATCH ?"
        with self._lock:
            return self._database.execute(query, (*_COLUMNS.values(), f'"{term}"')).fetchall()


def _trust(statement: Statement) -> float:
    """BM25 rewards a short text, but a mined fact says less than a curated one, and a bare name least."""
    fact = statement.fact
    if not fact.mined:
        return 1
    return _QUOTING if fact.replacement or " says " in fact.says else _BARE


def _row(statement: Statement) -> list[str]:
    fact = statement.fact
    names = (fact.api, *fact.symbols, "" if fact.mined else fact.id)
    prose = (sentence(statement), fact.gist, fact.says * (statement.stance == "lacks"))
    return [
        " ".join(_words(" ".join(texts))) for texts in (names, prose, (fact.stale, fact.current, fact.error))
    ]


def _words(text: str) -> list[str]:
    """`toJSONSchema` is that word, and also `to`, `json` and `schema`."""
    found = []
    for word in _WORD.findall(text):
        humps = _HUMPS.findall(word) if word.isascii() else []
        found += [word, *humps] if len(humps) > 1 else [word]
    return [word.lower() for word in found]
