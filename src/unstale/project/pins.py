"""A project's dependencies, grouped into the package versions that there may be advice about."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase

from msgspec import Struct
from msgspec.structs import replace

from unstale.base.errors import BadInput, UnstaleError
from unstale.ecosystems.package import Package
from unstale.ecosystems.release import Ladder
from unstale.ecosystems.versions import is_version, satisfies
from unstale.facts.corpus import Corpus
from unstale.facts.knowledge import Knowledge
from unstale.project.dependency import Dependency


class Pin(Struct, frozen=True):
    package: Package
    version: str
    dependencies: tuple[Dependency, ...]

    @property
    def workspaces(self) -> tuple[str, ...]:
        return tuple(sorted({dependency.workspace for dependency in self.dependencies}))

    @property
    def aliases(self) -> tuple[str, ...]:
        return tuple(sorted({dependency.alias for dependency in self.dependencies if dependency.alias}))

    @property
    def registry(self) -> str | None:
        return next((dependency.registry for dependency in self.dependencies if dependency.registry), None)

    @property
    def is_guessed(self) -> bool:
        """Whether the version is only the newest that a manifest's range allows."""
        exact = (self.version, f"=={self.version}", f"={self.version}")
        return all(found.origin == "manifest" and found.range not in exact for found in self.dependencies)

    @property
    def dev(self) -> bool:
        return all(dependency.dev for dependency in self.dependencies)


class Skipped(Struct, frozen=True):
    package: Package
    version: str | None
    reason: str


def pin_all(
    knowledge: Knowledge,
    dependencies: Iterable[Dependency],
    ignore: Sequence[str],
    earlier: Iterable[tuple[str, str]],
) -> tuple[list[Pin], list[Skipped]]:
    """`earlier` holds the versions last used, which a range keeps for as long as it allows them."""
    pinned, ranged, skipped = [], [], []
    for dependency in dependencies:
        package = dependency.package
        if (
            _ignored(package, ignore)
            or dependency.source == "workspace"
            or package.name.startswith("@types/")
        ):
            continue
        if dependency.source != "registry":
            skipped.append(Skipped(package, dependency.version, f"it is a {dependency.source} dependency"))
        elif version := dependency.version or _allowed(
            dependency, (v for p, v in earlier if p == str(package))
        ):
            pinned.append(replace(dependency, version=version))
        else:
            ranged.append(dependency)
    for found in knowledge.each(
        lambda dependency: _resolve(knowledge, dependency), ranged, "resolving ranges"
    ):
        pinned += [found] if isinstance(found, Dependency) else []
        skipped += [found] if isinstance(found, Skipped) else []
    groups: dict[tuple[Package, str], list[Dependency]] = defaultdict(list)
    for dependency in pinned:
        groups[dependency.package, dependency.version or ""].append(dependency)
    return [Pin(*key, tuple(groups[key])) for key in sorted(groups)], list(dict.fromkeys(skipped))


def tied_pins(corpus: Corpus, pins: Sequence[Pin], ignore: Sequence[str]) -> list[Pin]:
    """The libraries whose version follows from another package's, as prisma's does from @prisma/client's.

    A library says so by listing that package in `imports`, and in `with` at its own `{version}`. Each pin
    keeps that package's dependencies.
    """
    plain = [pin for pin in pins if pin.package.ecosystem == "npm" and pin.dependencies and not pin.aliases]
    tied = []
    for library in corpus.libraries:
        if library.package.ecosystem == "npm" and not _ignored(library.package, ignore):
            # A library that cannot be read is reported only to the projects that pin it.
            with suppress(BadInput):
                tied += [
                    replace(p, package=library.package) for p in plain if library.moves_with(p.package.name)
                ]
    return tied


def is_in_step(tied: Pin, pins: Iterable[Pin]) -> bool:
    """Whether nothing says otherwise: a pin of the library itself, or another version in the same scope."""
    scope = tied.dependencies[0].package.name.partition("/")[0]
    return not any(
        pin.package == tied.package
        or (pin.package.name.partition("/")[0] == scope and pin.version != tied.version)
        for pin in pins
    )


def _ignored(package: Package, patterns: Sequence[str]) -> bool:
    spelled = (pattern.lower() for pattern in patterns)
    if package.ecosystem == "pypi":
        spelled = (pattern.replace("_", "-").replace(".", "-") for pattern in spelled)
    return any(
        fnmatchcase(name.lower(), pattern) for pattern in spelled for name in (package.name, str(package))
    )


def _allowed(dependency: Dependency, versions: Iterable[str]) -> str | None:
    ecosystem, wanted = dependency.package.ecosystem, "" if dependency.range == "latest" else dependency.range
    try:
        return next(
            (v for v in versions if is_version(ecosystem, v) and satisfies(ecosystem, v, wanted)), None
        )
    except BadInput:
        return None


def _resolve(knowledge: Knowledge, dependency: Dependency) -> Dependency | Skipped:
    """The newest release that the range allows, which is what an install would give."""

    def newest(ladder: Ladder | None) -> str | None:
        releases = reversed(ladder.releases) if ladder else ()
        return _allowed(dependency, (release.version for release in releases if not release.yanked))

    package = dependency.package
    try:
        version = newest(knowledge.audited_ladder(package))
        version = version or newest(knowledge.ladder(package, registry=dependency.registry))
    except UnstaleError as error:
        return Skipped(package, None, str(error))
    return (
        replace(dependency, version=version)
        if version
        else Skipped(package, None, "no release is in its range")
    )
