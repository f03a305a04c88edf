"""Joining one workspace's declarations with the best evidence of their versions."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial
from pathlib import Path

from msgspec.structs import replace

from unstale.base.errors import BadInput
from unstale.base.text import quoted, without_credentials
from unstale.ecosystems.package import Ecosystem, Package
from unstale.ecosystems.versions import is_version, order, satisfies
from unstale.project.dependency import Dependency, Origin
from unstale.project.records import Pin, Tree, Wanted
from unstale.project.workspaces import relative

MAX_NAMED = 5
_PASSWORD_WITH_SLASH = re.compile(r"(?<=://)[^/@:\[ ]*+:(?!\d+[/ ])(?:(?!://)[^@]){1,2000}+@")


def resolve(
    ecosystem: Ecosystem, tree: Tree, root: Path, top: Path, folder: Path, declared: Sequence[Wanted]
) -> tuple[list[Dependency], list[str]]:
    """The dependencies of the workspace `folder`, and notes about them."""
    groups: dict[str, list[Wanted]] = {}
    for wanted in sorted(declared, key=lambda wanted: wanted.dev):
        groups.setdefault(wanted.key, []).append(wanted)
    shown = cache(partial(relative, start=root))
    locked = _locked(ecosystem, tree, relative(folder, top), groups)
    found, notes, lacking = [], [], set()
    for key, group in groups.items():
        try:
            alias = Package.named(ecosystem, key).name
            evidence = list(_evidence(ecosystem, tree, folder, group, locked.get(key, ())))
            packages = [Package.named(ecosystem, pin.name) for *_, pin in evidence]
        except BadInput:
            notes.append(f"{shown(group[0].file)}: {quoted(key)} names no valid package, and was left out.")
            continue
        for package, (origin, file, wanted, pin) in zip(packages, evidence, strict=True):
            source = wanted.pin.source if pin.source == "registry" else pin.source
            if origin != "lockfile" and source == "registry" and not (wanted.peer or wanted.conditional):
                lacking.add(alias)
            address = pin.registry or wanted.pin.registry
            if not address and source == "registry":
                address = tree.registry(folder, pin)
            found.append(
                Dependency(
                    package=package,
                    version=_version(ecosystem, pin.version),
                    range=wanted.range,
                    workspace=shown(folder),
                    origin=origin,
                    file=shown(file),
                    alias=alias if alias != package.name else None,
                    dev=wanted.dev,
                    source=source,
                    registry=_public_part(address) if address else None,
                    patched=pin.patched or wanted.pin.patched or tree.patched(folder, wanted, pin),
                )
            )
    if lacking and tree.lock and tree.lock.path != top:
        more = f" and {len(lacking) - MAX_NAMED} more" if len(lacking) > MAX_NAMED else ""
        notes.append(
            f"{shown(tree.lock.path)} has no version of {', '.join(sorted(lacking)[:MAX_NAMED])}{more} "
            f"that {shown(declared[0].file)} allows. Lock the project again."
        )
    return found, notes


def _locked(
    ecosystem: Ecosystem, tree: Tree, workspace: str, groups: Mapping[str, Sequence[Wanted]]
) -> dict[str, Sequence[Pin]]:
    """What the lockfile has for each name, less what the manifest has moved away from since.

    A declaration that the lockfile repeats unchanged needs no check, which spares loading a range parser.
    """
    lock = tree.lock
    if lock is None:
        return {}
    found: dict[str, Sequence[Pin]] = {
        key: [pin for one in {one.spec: one for one in group}.values() for pin in lock.find(workspace, one)]
        for key, group in groups.items()
    }
    if not lock.can_lag:
        return found

    def asked(wanted: Wanted) -> tuple[str, str, frozenset[str]]:
        return wanted.key, wanted.pin.name, frozenset(wanted.range.split(","))

    recorded = set(map(asked, lock.declared(workspace) if lock.workspaces else ()))
    return {
        key: pins
        for key, pins in found.items()
        if key in tree.overridden
        or any(asked(wanted) in recorded for wanted in groups[key])
        or any(_allows(ecosystem, wanted, pin) for wanted in groups[key] for pin in pins)
    }


def _evidence(
    ecosystem: Ecosystem, tree: Tree, folder: Path, group: Sequence[Wanted], pins: Sequence[Pin]
) -> Iterator[tuple[Origin, Path, Wanted, Pin]]:
    """`group` holds the declarations of one name, those for production first."""
    if tree.lock and pins:
        for wanted, pin in _paired(ecosystem, group, pins):
            yield "lockfile", pin.file or tree.lock.path, wanted, pin
    elif installed := tree.installed(folder, group[0]):
        for wanted, pin in _paired(ecosystem, group, [installed]):
            yield "installed", pin.file or wanted.file, wanted, pin
    else:
        always = [wanted for wanted in group if not wanted.conditional]
        exact = [replace(wanted, dev=always[0].dev) for wanted in always if wanted.pin.version]
        distinct: dict[str, Wanted] = {}
        for wanted in [*(exact or always[:1]), *(wanted for wanted in group if wanted.conditional)]:
            distinct.setdefault(wanted.pin.version or wanted.range, wanted)
        yield from (("manifest", wanted.file, wanted, wanted.pin) for wanted in distinct.values())


def _paired(ecosystem: Ecosystem, group: Sequence[Wanted], pins: Sequence[Pin]) -> list[tuple[Wanted, Pin]]:
    """Each version once, with the first declaration that allows it. Forks that none allows are dropped."""
    if len(group) == len(pins) == 1:
        return [(group[0], pins[0])]
    distinct: dict[object, Pin] = {}
    for pin in pins:
        version = _version(ecosystem, pin.version)
        distinct.setdefault((version and order(ecosystem, version), pin.source), pin)
    pairs = [
        (wanted, pin)
        for pin in distinct.values()
        if (wanted := next((wanted for wanted in group if _allows(ecosystem, wanted, pin)), None))
    ]
    return pairs or [(group[0], pin) for pin in distinct.values()]


def _allows(ecosystem: Ecosystem, wanted: Wanted, pin: Pin) -> bool:
    version = _version(ecosystem, pin.version)
    try:
        return not version or not wanted.range or satisfies(ecosystem, version, wanted.range)
    except BadInput:
        return True


def _version(ecosystem: Ecosystem, text: str | None) -> str | None:
    version = (text or "").strip().removeprefix("v")
    return version if len(version) <= 256 and is_version(ecosystem, version) else None


def _public_part(address: str) -> str:
    """Tokens travel in the user part and in the query."""
    address = _PASSWORD_WITH_SLASH.sub("", without_credentials(address.strip()))
    return re.sub(r"[?#]\S*", "", address)
