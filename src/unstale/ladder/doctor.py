"""Tries each thing that running releases depends on, and says what would mend it."""

from collections.abc import Callable, Iterator

from msgspec import Struct

from unstale.base.errors import Unfinished, UnstaleError
from unstale.ecosystems.package import Package
from unstale.ladder.rig import Rig
from unstale.ladder.snippet import TY, TYPESCRIPT


class Checkup(Struct, frozen=True):
    name: str
    ok: bool
    detail: str


def examine(rig: Rig) -> Iterator[Checkup]:
    yield _attempt("sandbox", lambda: f"{rig.backend().name} held against its self-test")
    yield _attempt("cache", lambda: _cache(rig))
    yield _attempt("node", rig.toolchain("npm").runtime)
    yield _attempt("python", _pythons)
    if not rig.offline:
        yield _attempt("npm registry", lambda: _registry(rig, TYPESCRIPT[0]))
        yield _attempt("python index", lambda: _registry(rig, TY[0]))


def _attempt(name: str, attempt: Callable[[], str]) -> Checkup:
    try:
        return Checkup(name, True, attempt())
    except (UnstaleError, OSError) as error:
        return Checkup(name, False, str(error))


def _cache(rig: Rig) -> str:
    folder = rig.store.temporary().parent
    rig.memo.put("doctor", True)
    if rig.memo.fault:
        raise Unfinished(f"Results are not kept in {rig.memo.path}: {rig.memo.fault}.")
    return f"{folder} is writable"


def _pythons() -> str:
    from unstale.ecosystems.pypi.interpreters import other_interpreters, own_interpreter

    others = ", ".join(python.version for python in other_interpreters())
    return f"{own_interpreter().version}; for releases that need another: {others or 'none is installed'}"


def _registry(rig: Rig, package: Package) -> str:
    releases = rig.toolchain(package.ecosystem).releases(package)
    dated = any(release.time for release in releases)
    return (
        "answers, with release dates"
        if dated
        else "answers, but with no release dates: name ranges with --from"
    )
