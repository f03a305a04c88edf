"""Which version an answer is for, and where that version came from."""

from collections.abc import Iterable

from unstale.base.errors import BadInput, Unfinished
from unstale.base.text import one_line
from unstale.ecosystems.package import Package
from unstale.ecosystems.release import Ladder
from unstale.ecosystems.versions import as_typed
from unstale.facts.knowledge import Knowledge
from unstale.project.dependency import Dependency
from unstale.project.naming import pinned_here, resolve_package
from unstale.project.pins import Pin, pin_all
from unstale.serve.mcp.answers import Basis, Target
from unstale.serve.mcp.call import Call
from unstale.serve.mcp.desk import Desk

_WORDS: dict[Basis, str] = {
    "argument": "as asked",
    "lockfile": "from {file}",
    "installed": "as installed, from {file}",
    "manifest": "from {file}",
    "range": "not locked: the newest known release that {file} allows",
    "newest": "the newest known release: this project does not have the package",
}
_MOST_OTHERS = 6


def package_named(call: Call, text: str) -> Package:
    if ":" in text:
        return Package.parse(text)
    in_corpus = (library.package for library in call.knowledge.corpus.libraries)
    return call.kept(("package", text), lambda: resolve_package(text, call.place.home, in_corpus))


def resolve(call: Call, name: str, version: str) -> tuple[Pin, Target]:
    """The version that is asked for, else the project's, else the newest."""
    package = package_named(call, name)
    try:
        asked = as_typed(package.ecosystem, version.strip() or None)
    except BadInput as error:
        raise BadInput(f"{error} Without `version`, the project's own is used.") from None
    pin = call.kept(("pin", package, asked), lambda: call.run(_choose, package, asked))
    return pin, target_of(call, pin, is_asked=bool(asked))


def resolve_if_named(call: Call, name: str, version: str) -> tuple[Pin, Target] | None:
    if version.strip() and not name.strip():
        raise BadInput("`version` needs `package`, to say whose version it is.")
    return resolve(call, name, version) if name.strip() else None


def target_of(call: Call, pin: Pin, is_asked: bool = False) -> Target:
    own = [found for found in call.dependencies if found.package == pin.package]
    others = list(dict.fromkeys(_named(found) for found in own if found.version not in (None, pin.version)))
    others[_MOST_OTHERS:] = [f"{len(others) - _MOST_OTHERS} more"] * (len(others) > _MOST_OTHERS)
    first = None if is_asked else next(iter(pin.dependencies), None)
    basis: Basis = "argument" if is_asked else "newest"
    if first:
        basis = "range" if pin.is_guessed else first.origin
    file = one_line(first.file) if first else ""
    return Target(package=str(pin.package), version=pin.version, basis=basis, file=file, others=tuple(others))


def heading(target: Target) -> str:
    line = f"For {target.package} {target.version} ({_WORDS[target.basis].format(file=target.file)})."
    if target.others:
        has = "has" if target.basis == "argument" else "also has"
        line += f" The project {has} {', '.join(target.others)}; `version` chooses."
    return line


def as_text(targets: Iterable[Target], body: Iterable[str], notes: Iterable[str]) -> str:
    return "\n".join([*map(heading, targets), *body, *(f"Note: {note}" for note in notes)])


def shipped_ladder(knowledge: Knowledge, package: Package) -> Ladder | None:
    stored = knowledge.stored(package)
    return knowledge.audited_ladder(package) or (stored.ladder if stored else None)


def _choose(desk: Desk, package: Package, asked: str | None) -> Pin:
    knowledge, own = desk.knowledge, pinned_here(desk.place.home, package)
    if own and not asked:
        pins, skipped = pin_all(knowledge, own[:1], (), ())
        if not pins:
            reason = skipped[0].reason if skipped else "it holds only types"
            raise Unfinished(f"The project's version of {package} cannot be used: {reason}. Pass `version`.")
        return pins[0]
    ladder = shipped_ladder(knowledge, package)
    if not ladder or (asked and not ladder.find(asked)):
        try:
            ladder = knowledge.ladder(package, asked, registry=own[0].registry if own else None)
        except Unfinished as error:
            if not ladder:
                raise
            raise Unfinished(
                f"The corpus, which ends at {ladder.newest()}, has no {asked}. {error}"
            ) from None
    return Pin(package, ladder.release(asked).version if asked else ladder.newest(), tuple(own[:1]))


def _named(dependency: Dependency) -> str:
    alias = f" as {dependency.alias}" * bool(dependency.alias)
    return one_line(
        f"{dependency.version}{alias}" + f" in {dependency.workspace}" * (dependency.workspace != ".")
    )
