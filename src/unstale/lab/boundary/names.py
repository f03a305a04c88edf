"""The names in a history that can date a model's knowledge: each came in one release, and stayed."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from unstale.surface.history import StoredSource
from unstale.surface.prominence import prominences
from unstale.surface.subject import Subject
from unstale.surface.symbol import Symbol

MOST_RELEASES, MOST_A_RELEASE = 40, 5
_OBSCURE = 0.06
_FEWEST_RELEASES = 6
_MOST_WEIGHED = 400
_A_REWRITE = 200
"""So many new names that the release is worth asking about, however obscure its best ones seem."""


def spelling(word: str) -> str:
    """`toJSONSchema`, `to_json_schema` and `ToJsonSchema` are one word to a memory.

    Digits are dropped, since `DeprecatedSince212` can be guessed from `DeprecatedSince211`.
    """
    return re.sub(r"[\d_$]+", "", word.lower())


def words_of(path: str, symbol: Symbol) -> Iterator[str]:
    yield path.rstrip(":").replace(":", ".").replace("/", ".").rpartition(".")[2].strip("#()")
    yield from (parameter.name for parameter in symbol.parameters or ())


def first_seen(source: StoredSource) -> dict[str, int]:
    """Where on the ladder each word first names anything at all."""
    first: dict[str, int] = {}
    for path, steps in source.history.symbols.items():
        for position, symbol in steps:
            for word in map(spelling, words_of(path, symbol)) if symbol else ():
                first[word] = min(position, first.get(word, position))
    return first


def new_names(source: StoredSource, first: dict[str, int], span: Iterable[str]) -> dict[str, list[Subject]]:
    """The best known names of each release in `span`, for the releases that have the most to ask about."""
    versions = [release.version for release in source.ladder.releases]
    readable = [version for version in versions if source.covers(version)]
    inside, index = set(span) - {readable[0]}, source.index(readable[-1])
    found: dict[str, list[Subject]] = defaultdict(list)
    for position, subject in _additions(source, first):
        if versions[position] in inside:
            found[versions[position]].append(subject)
    weighed = [s for subjects in found.values() for s in sorted(subjects, key=_length)[:_MOST_WEIGHED]]
    present = [s for s in weighed if index.trial(s).symbol]
    weights = prominences(source.ladder.package.ecosystem, present, index, source.history.mentions)
    best = {
        version: _best(source, version, readable[readable.index(version) - 1], subjects, weights)
        for version, subjects in found.items()
    }
    plain = {
        v: kept
        for v, subjects in best.items()
        if (kept := [s for s in subjects if weights[s] >= _OBSCURE or len(found[v]) >= _A_REWRITE])
    }
    best = (
        plain if len(plain) >= _FEWEST_RELEASES else {v: subjects for v, subjects in best.items() if subjects}
    )
    richest = sorted(best, key=lambda version: (-sum(weights[s] for s in best[version]), version))
    return {version: best[version] for version in sorted(richest[:MOST_RELEASES], key=source.ladder.key)}


def _additions(source: StoredSource, first: dict[str, int]) -> Iterator[tuple[int, Subject]]:
    """A member of a new class is left out: it can be guessed from the class."""
    symbols = source.history.symbols
    for path, steps in symbols.items():
        subject = Subject.parse(path)
        if not subject or not subject.names or not _stays(steps):
            continue
        born = steps[0][0]
        holder = symbols.get(subject.parent.path)
        is_apart = len(subject.names) == 1 or (holder and holder[0][0] < born)
        if first.get(spelling(subject.leaf)) == born and is_apart:
            yield born, subject
        keywords = [
            (position, {p.name for p in symbol.parameters or () if p.passed != "position"})
            for position, symbol in steps
            if symbol
        ]
        for name in sorted(keywords[-1][1] - keywords[0][1]):
            since = first[spelling(name)]
            stays = all((name in names) == (position >= since) for position, names in keywords)
            if stays and since in dict(keywords) and (keyed := Subject.parse(f"{path}({name})")):
                yield since, keyed


def _stays(steps: list[tuple[int, Symbol | None]]) -> bool:
    """A gap of one rung is a broken release, not a removal."""
    present = {position for position, symbol in steps if symbol}
    return all(symbol or position + 1 in present for position, symbol in steps)


def _best(
    source: StoredSource, version: str, before: str, subjects: list[Subject], weights: dict[Subject, float]
) -> list[Subject]:
    """One of `xor` and `ZodXor`, since either gives away the other."""
    chosen: list[Subject] = []
    for subject in sorted((s for s in subjects if s in weights), key=lambda s: (-weights[s], _length(s))):
        word = spelling(subject.leaf)
        is_echo = any(word in spelling(other.leaf) or spelling(other.leaf) in word for other in chosen)
        if len(word) < 3 or is_echo or subject.leaf[0] in "_$":
            continue
        old, new = (source.trials(at, [subject], False)[subject] for at in (before, version))
        # A name also seems new when it stops being internal, and a keyword when a signature is first written.
        is_unread = not subject.keyword and not source.index(before).members(f"{subject.module}:")[0]
        was_absent = (old.present is False and not old.accepted) or is_unread
        if new.present and was_absent and _is_offered(source, version, subject):
            chosen.append(subject)
        if len(chosen) == MOST_A_RELEASE:
            break
    return chosen


def _is_offered(source: StoredSource, version: str, subject: Subject) -> bool:
    """A Python module also holds whatever it imports."""
    index = source.index(version)
    if not (symbol := index.trial(subject).symbol) or symbol.deprecated is not None:
        return False
    is_own = (
        symbol.summary and symbol.kind != "module" and index.canonical(subject.path).endswith(subject.leaf)
    )
    return bool(source.ladder.package.ecosystem == "npm" or subject.owner or symbol.declared_public or is_own)


def _length(subject: Subject) -> tuple[int, str]:
    return len(str(subject)), str(subject)
