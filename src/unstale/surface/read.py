"""Runs an ecosystem's reader on a rung: for its whole surface, or to try a few subjects."""

from collections.abc import Sequence
from functools import cache
from importlib import import_module, resources
from typing import Protocol, TypeVar, cast

import msgspec

from unstale.base.digest import digest
from unstale.ecosystems.package import Ecosystem, Package
from unstale.ecosystems.release import Release
from unstale.ecosystems.toolchain import Order, Setback
from unstale.ladder.errand import Errand
from unstale.ladder.output import error_text
from unstale.ladder.rig import Rig
from unstale.ladder.snippet import Snippet, Tool
from unstale.sandbox.job import Limits, Stopped
from unstale.surface.source import Hopeless, Unreadable
from unstale.surface.symbol import Request, Surface, Trial

T = TypeVar("T")

_LIMITS = Limits(seconds=120, output_bytes=64 * 2**20)


class Reader(Protocol):
    """What `surface.npm` and `surface.pypi` provide. The files in `reader/` are copied to `_reader/`."""

    def command(self, request: Request) -> tuple[tuple[str, ...], Tool | None]: ...

    def order(self, rig: Rig, package: Package, release: Release, companions: Sequence[str]) -> Order:
        """The rung to read, with whatever else that needs, such as `@types/…`."""


class _Reading(Errand[Surface], frozen=True):
    request: Request

    answer = Surface
    is_repeated = True

    def do(self, rig: Rig) -> Surface:
        return _ask(rig, self.package, self.release, self.companions, self.request, Surface)


class _Trying(Errand[dict[str, Trial]], frozen=True):
    request: Request

    answer = dict[str, Trial]

    def do(self, rig: Rig) -> dict[str, Trial]:
        return _ask(rig, self.package, self.release, self.companions, self.request, dict[str, Trial])


def read_surface(
    rig: Rig, package: Package, release: Release, modules: Sequence[str] = (), companions: Sequence[str] = ()
) -> Surface:
    request = Request(package=package.name, modules=tuple(sorted(modules)))
    return rig.send(_Reading(package, release, tuple(companions), request))


def try_subjects(
    rig: Rig,
    package: Package,
    release: Release,
    subjects: Sequence[str],
    declarations: bool = True,
    companions: Sequence[str] = (),
) -> dict[str, Trial]:
    request = Request(package=package.name, subjects=tuple(sorted(subjects)), declarations=declarations)
    return rig.send(_Trying(package, release, tuple(companions), request))


def _ask(
    rig: Rig, package: Package, release: Release, companions: Sequence[str], request: Request, shape: type[T]
) -> T:
    reader = cast(Reader, import_module(f"unstale.surface.{package.ecosystem}"))
    files, files_digest = _reader_files(package.ecosystem)
    asked = rig.key(rig.order(package, release, companions))
    runtime = rig.toolchain(package.ecosystem).runtime()
    key = digest("surface", files_digest, asked, runtime, request, rig.confines())
    if (cached := rig.memo.get(key, shape)) is not None:
        return cached
    order = reader.order(rig, package, release, companions)
    if not rig.confines():
        request = msgspec.structs.replace(request, folder=str(rig.store.rungs_dir / rig.key(order)))
    command, tool = reader.command(request)
    given = {**files, "request.json": msgspec.json.encode(request).decode()}
    snippet = Snippet(files=given, command=command, tool=tool, limits=_LIMITS, warm=True)
    result = rig.run(snippet, order) if rig.confines() else rig.run_own_code(snippet, order)
    if isinstance(result, Stopped):
        raise Unreadable(f"reading {release.version} {result.reason}")
    try:
        answer = msgspec.json.decode(result.stdout.rstrip().rpartition("\n")[2], type=shape)
    except msgspec.DecodeError as error:
        why = error_text(result.stderr) if result.status else str(error)
        if "No space left" in why or "ENOSPC" in why:
            raise Setback(f"{release.version} could not be read: {why}") from None
        raise Hopeless(
            f"{release.version} could not be read: {why or f'exit status {result.status}'}"
        ) from None
    rig.memo.put(key, answer)
    return answer


@cache
def _reader_files(ecosystem: Ecosystem) -> tuple[dict[str, str], str]:
    folder = resources.files(f"unstale.surface.{ecosystem}") / "reader"
    files = {
        f"_reader/{file.name}": file.read_text(encoding="utf-8")
        for file in folder.iterdir()
        if file.is_file()
    }
    return files, digest(files)
