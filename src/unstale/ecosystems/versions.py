"""Version order and ranges, by each ecosystem's own rules."""

import re
from functools import cache
from typing import Any

from unstale.base.errors import BadInput
from unstale.ecosystems.package import Ecosystem

_SEMVER = r"(?a)v?(\d{1,16})\.(\d{1,16})\.(\d{1,16})(?:-([0-9A-Za-z.-]{1,200}))?(?:\+[0-9A-Za-z.-]{1,200})?"


@cache
def order(ecosystem: Ecosystem, version: str) -> Any:
    """A sort key. Two spellings of one version (`2.0` and `2.0.0` on PyPI) have equal keys."""
    if ecosystem == "pypi":
        from packaging.version import Version

        try:
            return Version(version)
        except ValueError:
            raise BadInput(f"{version!r} is not a PyPI version, such as 2.4.0.") from None
    match = re.fullmatch(_SEMVER, version)
    if not match:
        raise BadInput(f"{version!r} is not an npm version, such as 4.3.0.")
    tags = match[4].split(".") if match[4] else []
    ranks = tuple((0, int(tag), "") if tag.isdigit() else (1, 0, tag) for tag in tags)
    return (int(match[1]), int(match[2]), int(match[3]), not tags, ranks)


def is_version(ecosystem: Ecosystem, text: str) -> bool:
    try:
        order(ecosystem, text)
    except BadInput:
        return False
    return True


def as_typed(ecosystem: Ecosystem, text: str | None) -> str | None:
    """A version as a user gives it: `v4.3` is 4.3.0."""
    if text is None:
        return None
    version = text.strip().lstrip("vV=")
    if ecosystem == "npm" and re.fullmatch(r"\d+(\.\d+)?", version):
        version += ".0" * (2 - version.count("."))
    order(ecosystem, version)
    return version


def is_stable(ecosystem: Ecosystem, version: str) -> bool:
    key = order(ecosystem, version)
    return not key.is_prerelease if ecosystem == "pypi" else bool(key[3])


def numbers(ecosystem: Ecosystem, version: str) -> tuple[int, int, int]:
    """Major, minor and patch."""
    key = order(ecosystem, version)
    return (key.major, key.minor, key.micro) if ecosystem == "pypi" else (key[0], key[1], key[2])


def same_series(ecosystem: Ecosystem, one: str, other: str) -> bool:
    """Whether two versions share the part that a breaking release raises: `4.x`, or `0.27.x`."""
    first, second = numbers(ecosystem, one), numbers(ecosystem, other)
    return first[0] == second[0] and (first[0] > 0 or first[1] == second[1])


def satisfies(ecosystem: Ecosystem, version: str, wanted: str) -> bool:
    """Whether the version is in an npm range or a PEP 440 specifier set. An empty one allows all."""
    if ecosystem == "npm":
        import nodesemver

        if nodesemver.valid_range(wanted, loose=True) is None:
            raise BadInput(f"{wanted!r} is not an npm version range, such as '>=4 <5'.")
        return bool(nodesemver.satisfies(version, wanted, loose=True))
    from packaging.specifiers import SpecifierSet

    try:
        return SpecifierSet(wanted).contains(version, prereleases=True)
    except ValueError:
        raise BadInput(f"{wanted!r} is not a PyPI version range, such as '>=2,<3'.") from None
