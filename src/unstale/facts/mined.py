"""A change found by mining, as it is recorded, and the fact that it makes for one pinned version."""

import re
from collections import Counter

from msgspec import Struct
from msgspec.structs import replace

from unstale.base.text import quoted
from unstale.ecosystems.package import Package
from unstale.facts.fact import Evidence, Fact, Kind, Severity, Span
from unstale.ladder.dating import Between, Exact
from unstale.surface.change import ChangeKind
from unstale.surface.subject import Subject

_KINDS: dict[ChangeKind, Kind] = {
    "removed": "removed",
    "added": "added",
    "deprecated": "deprecated",
    "now-throws": "now-throws",
    "now-async": "behavior-changed",
    "now-sync": "behavior-changed",
    "reordered": "stricter",
}


class Change(Struct, frozen=True, kw_only=True, omit_defaults=True):
    subject: str
    kind: ChangeKind
    when: Exact | Between
    evidence: Evidence
    weight: float
    runs: bool = False
    narrowed: bool = False
    """Whether `when` is as close as bisection could bring it."""
    replacement: str | None = None
    note: str = ""
    """The package's own words: a deprecation note or an error, or what an addition does."""
    namesake: str | None = None
    """For a removed npm export, another module that has the name."""
    parameters: tuple[str, ...] = ()
    """For `reordered`, those that go by position now."""
    habit: bool = False
    """Whether it came before the model's measured boundary."""

    def __post_init__(self) -> None:
        Subject.of(self.subject)
        Subject.of(self.replacement or self.subject)
        if self.namesake:
            Subject.of(f"{self.namesake}:")

    @property
    def id(self) -> str:
        return f"{self.kind}:{self.subject}"


class Mined(Struct, frozen=True, kw_only=True):
    """What mining found between a boundary and a pinned version."""

    version: str
    boundary: str | None
    """None for a package that had no release on the day on which the window starts."""
    is_cut: bool = False
    """Whether the boundary is a later release than was asked for, since none before it could be read."""
    ahead: bool = True
    """Whether the pinned version is the later of the two."""
    ran: bool = True
    """False where no sandbox held, so that all was only read."""
    imports: tuple[str, ...] = ()
    changes: tuple[Change, ...] = ()


def mined_facts(package: Package, mined: Mined) -> list[Fact]:
    """A word that changed in many places, or a class that went async, weighs less with each repeat."""
    facts = sorted(
        (_fact(package, change, mined) for change in mined.changes), key=lambda f: (-f.weight, f.id)
    )
    said: Counter[tuple[object, ...]] = Counter()
    for place, fact in enumerate(facts):
        is_of_a_class = fact.kind == "behavior-changed" and fact.owner
        said[word := (fact.kind, fact.owner if is_of_a_class else fact.symbols)] += 1
        facts[place] = replace(fact, weight=fact.weight / said[word])
    return facts


def title(package: Package, subject: Subject, beside: Subject | None = None) -> str:
    """As Markdown. JavaScript names its module where that is not the package, nor that of `beside`."""
    code = quoted(subject.code(package.ecosystem))
    if package.ecosystem == "pypi" or not subject.names:
        return code
    if subject.names == ("default",) and not subject.keyword:
        return f"the default export of {quoted(subject.module)}"
    is_plain = subject.module == package.name and (not beside or beside.module == subject.module)
    return code if is_plain else f"{code} from {quoted(subject.module)}"


def _fact(package: Package, change: Change, mined: Mined) -> Fact:
    subject, ecosystem = Subject.of(change.subject), package.ecosystem
    replacement = Subject.of(change.replacement) if change.replacement else None
    is_move = (
        replacement is not None
        and replacement.names == subject.names
        and replacement.module != subject.module
    )
    here = (Span(mined.version, mined.version),)
    quotes = bool(change.note) and not replacement and change.kind != "added"
    return Fact(
        id=change.id,
        package=package,
        api=subject.code(ecosystem),
        title=title(package, subject),
        kind="moved" if change.kind == "removed" and is_move and subject.names else _KINDS[change.kind],
        severity=_severity(package, change, subject),
        evidence=change.evidence,
        when=change.when,
        says=_says(package, change, subject, replacement, is_move),
        says_before=_says_before(package, change, subject),
        brief=_brief(package, change, subject, replacement),
        replacement=replacement.code(ecosystem) if replacement else None,
        holds=here if mined.ahead else (),
        lacks=() if mined.ahead else here,
        symbols=(subject.leaf,),
        owner=subject.owner,
        module=subject.module,
        weight=change.weight * (2 if replacement else 1.5 if quotes else 1),
        quotes=quotes,
        mined=True,
    )


def _brief(package: Package, change: Change, subject: Subject, replacement: Subject | None) -> str:
    if change.kind not in ("removed", "deprecated"):
        return ""
    if not replacement and change.namesake:
        return ""
    if not replacement:
        # Of express, "Removed: `query`" would be read as being about `req.query`.
        is_a_word = (
            package.ecosystem == "npm" and re.fullmatch("[a-z]+", subject.code("npm")) and subject.names
        )
        return "the export " * bool(is_a_word and subject.leaf != "default") + title(package, subject)
    if (replacement.module, replacement.owner) == (subject.module, subject.owner) and subject.names:
        return f"{title(package, replacement)} for {quoted(subject.leaf)}"
    return f"{title(package, replacement, subject)} for {title(package, subject, replacement)}"


def _severity(package: Package, change: Change, subject: Subject) -> Severity:
    if change.kind in ("added", "deprecated"):
        return "S3"
    is_ignored = subject.keyword and package.ecosystem == "npm"
    return "S2" if is_ignored or (change.kind == "now-sync" and package.ecosystem == "npm") else "S1"


def _says(
    package: Package, change: Change, subject: Subject, replacement: Subject | None, is_move: bool
) -> str:
    name = title(package, subject, replacement)
    if change.kind == "added":
        return _sentence(
            f"{name} is new" + (f"; its documentation says {quoted(change.note)}" * bool(change.note))
        )
    if change.kind == "now-async":
        return _sentence(f"{name} is asynchronous now, so its result has to be awaited")
    if change.kind == "now-sync":
        return _sentence(f"{name} gives its result directly, and is no longer asynchronous")
    if change.kind == "reordered":
        listed = ", ".join(change.parameters[:6]) + ", …" * (len(change.parameters) > 6)
        takes = f"by position {quoted(listed)}, in that order" if listed else "keyword arguments only"
        return _sentence(
            f"{name} takes {takes}"
            if len(change.parameters) != 1
            else f"{name} takes only {quoted(listed)} by position"
        )
    state = {"removed": "removed", "deprecated": "deprecated", "now-throws": "only a stub that throws"}[
        change.kind
    ]
    if replacement and is_move and subject.names and change.kind == "removed":
        homes = quoted(replacement.module), quoted(subject.module)
        return (
            f"{quoted('.'.join(subject.names))} is imported from {homes[0]}, and no longer from {homes[1]}."
        )
    if replacement:
        return _sentence(f"{title(package, replacement, subject)} replaces {name}, which is {state}")
    advice = f"; the package says {quoted(change.note)}" * bool(change.note)
    if change.namesake:
        homes = quoted(change.namesake), quoted(subject.module)
        return f"{homes[0]} exports {quoted(subject.leaf)}, and {homes[1]} no longer does{advice}."
    return _sentence(f"{name} is {state}{advice}")


def _says_before(package: Package, change: Change, subject: Subject) -> str:
    if change.kind not in ("now-async", "now-sync"):
        return ""
    return _sentence(
        f"{title(package, subject)} is {'not yet' if change.kind == 'now-async' else 'still'} asynchronous"
    )


def _sentence(text: str) -> str:
    return re.sub("^the", "The", text) + "."
