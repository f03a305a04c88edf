"""Runs a package's real releases, and tells a coding agent what is true for a lockfile.

docs/api.md describes the public names, and `__init__.pyi` gives their types. Each is loaded on
first use, since every command imports this file.
"""

from importlib import import_module

__version__ = "0.1.0"

_HOMES = {
    "api.public": "bisect changes check explain when",
    "api.results": "Changes Event Explanation Fact Finding Flip Life Match Observation Profile Report Skip",
    "base.errors": "BadInput Refused Unfinished UnstaleError",
}
__all__ = " ".join(_HOMES.values()).split()

# Python binds a subpackage to its name here only when it first loads it. Loading the empty `check`
# package now leaves that name to the function, whatever is imported later.
import_module("unstale.check")
globals().pop("check", None)


def __getattr__(name: str) -> object:
    for home, names in _HOMES.items():
        if name in names.split():
            return getattr(import_module(f"unstale.{home}"), name)
    raise AttributeError(f"module 'unstale' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
