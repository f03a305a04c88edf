"""The change behind an error: from recorded error texts, histories, or the line that it points at."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from unstale.base.errors import BadInput
from unstale.base.files import read_bytes
from unstale.base.text import plain
from unstale.check.causes import curated_cause
from unstale.check.checker import Checker
from unstale.check.clues import Clue, clues, frames
from unstale.check.finding import Cause
from unstale.check.trace import traced
from unstale.check.workspaces import locked_folder
from unstale.ecosystems.imports import import_root
from unstale.ecosystems.package import Package
from unstale.facts.fact import Fact
from unstale.facts.knowledge import Knowledge
from unstale.project.naming import dependencies_here
from unstale.project.pins import Pin, is_in_step, pin_all, tied_pins
from unstale.project.usage import scan_usage
from unstale.project.walk import up_to
from unstale.syntax.rules import is_code

_Places = list[tuple[Path, int]]

MAX_CHARACTERS = 2**20
_MOST_CLUES, _MOST_FRAMES, _FEW_PINS = 20, 5, 8
_TELLING_LENGTH = 20
_SAID_OF_ANYTHING = re.compile(r"reading '|is not (?:a \w+|iterable|defined)|has no attribute|Assertion")


def explain_text(
    checker: Checker, text: str, suspect: Package | None, folder: Path | None = None
) -> list[Cause]:
    """`folder` is where the question is asked, which may be a project of its own inside the root."""
    return explain_against(checker, text, pins_to_try(checker, suspect, folder), folder)


def explain_against(
    checker: Checker, text: str, pins: Sequence[Pin], folder: Path | None = None
) -> list[Cause]:
    if not text.strip():
        raise BadInput("There is no text to explain. Pass the error as an argument, or pipe it in.")
    # A build log may be huge; its errors stand at its end.
    text, knowledge = plain(text[-MAX_CHARACTERS:]).replace("\\\\", "/"), checker.knowledge
    places = _own_frames(checker.root, folder or Path.cwd(), text)
    tied = [
        pin for pin in tied_pins(knowledge.corpus, pins, checker.settings.ignore) if is_in_step(pin, pins)
    ]
    found = [
        curated_cause(pin, fact)
        for pin in (*pins, *tied)
        for fact in knowledge.curated(pin.package)
        if _fits(fact, pin, text)
    ]
    code = "\n".join(read_bytes(path).decode(errors="replace") for path in dict(places) if is_code(path.name))
    found = [cause for cause in found if not _is_elsewhere(checker, cause, text, code)]
    for clue in clues(text)[:_MOST_CLUES]:
        word = clue.name or clue.keyword or re.split(r"[./]", clue.module or "")[-1]
        if not any(word in re.findall(r"[\w$]+", f"{cause.symbol} {cause.message}") for cause in found):
            found += traced(knowledge, _suspects(checker, pins, clue, text), clue, text, code)
    return list(dict.fromkeys(found or _at_frames(checker, places)))


def pins_to_try(checker: Checker, suspect: Package | None, folder: Path | None = None) -> list[Pin]:
    """With no project, the corpus's packages at their newest: a name in an error may be private."""
    knowledge, pins = checker.knowledge, _pins_at(checker, folder or checker.root)
    if suspect:
        own = [pin for pin in pins if pin.package == suspect]
        ladder = None if own else knowledge.audited_ladder(suspect) or knowledge.ladder(suspect)
        return [Pin(suspect, ladder.newest(), ())] if ladder else own
    ladders = (knowledge.audited_ladder(library.package) for library in knowledge.corpus.libraries)
    return pins or [
        Pin(ladder.package, _last_measured(knowledge, ladder.package), ()) for ladder in ladders if ladder
    ]


def _pins_at(checker: Checker, folder: Path) -> list[Pin]:
    """The whole project's. Where the folder's own workspace has a package, only that version counts."""
    top = locked_folder(folder, checker.root)
    near = checker.pins_below(folder, top) if folder != top else []
    named = {pin.package for pin in near}
    others = [dependency for dependency in dependencies_here(top) if dependency.package not in named]
    return near + pin_all(checker.knowledge, others, checker.settings.ignore, ())[0]


def _last_measured(knowledge: Knowledge, package: Package) -> str:
    ladder = knowledge.audited_ladder(package)
    assert ladder
    lasts = (span.last for fact in knowledge.curated(package) for span in fact.holds)
    return max(lasts, key=ladder.key, default=ladder.newest())


def _fits(fact: Fact, pin: Pin, text: str) -> bool:
    """Where the recorded error names the API, or could be anyone's, the text has to name it too."""

    # Some symbols only say which projects meet the change; an error names the API, or the form that failed.
    names = [name for name in fact.symbols if name in fact.api or name in fact.error] or fact.symbols

    def names_it(words: str) -> bool:
        return any(re.search(rf"(?<![\w$]){re.escape(name)}(?![\w$])", words) for name in names)

    said = [part for part in fact.fails_with if part in text]
    if not said or fact.stance(pin.version) != "holds":
        return False
    is_telling = any(len(part) >= _TELLING_LENGTH and not _SAID_OF_ANYTHING.search(part) for part in said)
    return names_it(text) or (is_telling and not names_it(fact.error))


def _suspects(checker: Checker, pins: Sequence[Pin], clue: Clue, text: str) -> list[Pin]:
    """The package that the clue or the text names; else those whose importers use the clue's word."""
    knowledge, ecosystem = checker.knowledge, clue.ecosystem
    pins = [pin for pin in pins if pin.package.ecosystem == ecosystem]
    roots = {
        pin: {import_root(ecosystem, name).lower() for name in knowledge.imports(pin.package)} for pin in pins
    }
    if clue.module:
        return [pin for pin in pins if import_root(ecosystem, clue.module).lower() in roots[pin]]
    spoken = set(re.findall(r"@[\w.-]+/[\w.-]+|[\w-]+", text.lower()))
    if named := [pin for pin in pins if roots[pin] & spoken]:
        return named
    if not any(pin.dependencies for pin in pins):
        return [pin for pin in pins if len(pins) == 1 or knowledge.stored(pin.package)]
    usage, word = scan_usage(checker.root, checker.settings.exclude), clue.name or clue.keyword or ""
    using = [pin for pin in pins if usage.of(ecosystem, knowledge.imports(pin.package)).mentions(word)]
    return using or (pins if len(pins) <= _FEW_PINS else [])


def _own_frames(root: Path, folder: Path, text: str) -> _Places:
    """A tool prints paths from where it ran, which is taken to be the nearest folder that has the file."""
    places, bases = [], up_to(folder, root) or [root]
    for name, line in frames(text):
        with suppress(OSError, ValueError):
            path = next(((base / name).resolve() for base in bases if (base / name).is_file()), None)
            if (
                path
                and path.is_relative_to(root)
                and {"node_modules", "site-packages"}.isdisjoint(path.parts)
            ):
                places.append((path, line))
    return places[:_MOST_FRAMES]


def _is_elsewhere(checker: Checker, cause: Cause, text: str, code: str) -> bool:
    """Whether the error points at code that, like the error itself, never names the package."""
    names = checker.knowledge.imports(cause.package)
    return bool(code) and not any(name in text or name in code for name in names)


def _at_frames(checker: Checker, places: _Places) -> Iterator[Cause]:
    """An error that names no API may still point at a line of the project that `check` finds fault with."""
    for path, line in places:
        for finding in checker.check(checker.files([path])).findings:
            # A result that was not awaited fails where it is used, some lines further on.
            is_late = finding.cause.kind == "behavior-changed" and 0 < line - finding.line < 10
            if finding.level == "error" and (finding.line == line or is_late):
                yield finding.cause
