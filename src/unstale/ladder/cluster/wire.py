"""What the client and a worker say to each other: MessagePack, with no path, setting or credential in it."""

import platform
from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Any, TypeVar

from msgspec import Struct

from unstale.ecosystems.package import Ecosystem
from unstale.ladder.rig import Rig

T = TypeVar("T")

RungName = tuple[str, str]
"""A package and a version. With other companions, it installs from the same downloads."""


class Offer(Struct, frozen=True):
    """What a worker can do."""

    runtimes: Mapping[Ecosystem, str]
    rungs: tuple[RungName, ...]


class Answered(Struct, frozen=True, tag=True):
    answer: bytes


class Raised(Struct, frozen=True, tag=True):
    """An error that is about the release or the request, and would be the same on any machine."""

    kind: str
    message: str


class Faulted(Struct, frozen=True, tag=True):
    """The worker's own cache or registry stood in the way. Another worker may do better."""

    reason: str


class Forgotten(Struct, frozen=True, tag=True):
    """The worker does not know this client: it was restarted, say, and must be greeted anew."""


Reply = Answered | Raised | Faulted | Forgotten


def class_name(value: object) -> str:
    return f"{type(value).__module__}:{type(value).__name__}"


def class_named(name: str, base: type[T]) -> type[T]:
    """Errands and their errors are also defined in the packages above this one."""
    found: Any = resolve_name(name) if name.startswith("unstale.") else None
    if not (isinstance(found, type) and issubclass(found, base)):
        raise TypeError(f"{name} is no {base.__name__}")
    return found


def runtime(rig: Rig, ecosystem: Ecosystem) -> str:
    """All about a machine that can change an ecosystem's results. Raises `Unfinished` without Node."""
    if ecosystem == "npm":
        name = rig.toolchain(ecosystem).runtime()
    else:
        from unstale.ecosystems.pypi.interpreters import other_interpreters, own_interpreter

        others = ", ".join(f"3.{python.minor}" for python in other_interpreters())
        name = f"Python {own_interpreter().version}" + (f" (and {others})" if others else "")
    return f"{name} on {platform.system()} {platform.machine()}"
