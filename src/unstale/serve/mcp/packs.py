"""Packs as resources. An address with no version follows the project's lockfile."""

from collections.abc import Iterator
from urllib.parse import quote, unquote

from unstale.advise.pack import build_pack
from unstale.base.errors import BadInput
from unstale.base.text import quoted
from unstale.ecosystems.package import Package
from unstale.serve.mcp.call import Call
from unstale.serve.mcp.mining import pack_for
from unstale.serve.mcp.targets import as_text, resolve
from unstale.serve.mcp.tools import PACKS


def list_packs(call: Call) -> Iterator[tuple[str, str]]:
    """Each address with its name: the project's packages, then the rest of the corpus. Nothing is mined."""
    versions: dict[Package, set[str]] = {}
    for found in call.dependencies:
        if found.source == "registry" and not found.package.name.startswith("@types/"):
            versions.setdefault(found.package, set()).update(filter(None, [found.version]))
    for library in call.knowledge.corpus.libraries:
        versions.setdefault(library.package, set())
    for package, pinned in versions.items():
        address = f"{PACKS}/{package.ecosystem}/{quote(package.name, safe='')}"
        if len(pinned) > 1:
            yield from ((f"{address}/{quote(one, safe='')}", f"{package} {one}") for one in sorted(pinned))
        else:
            yield address, " ".join([str(package), *pinned])


def read_pack(call: Call, address: str) -> str:
    ecosystem, *parts = unquote(address.removeprefix(f"{PACKS}/")).split("/")
    cut = 2 if parts and parts[0].startswith("@") else 1
    if not address.startswith(f"{PACKS}/") or not cut <= len(parts) <= cut + 1:
        raise BadInput(f"{quoted(address)} is not a pack. Write {PACKS}/npm/zod, or add /VERSION to that.")
    pin, target = resolve(call, f"{ecosystem}:{'/'.join(parts[:cut])}", "".join(parts[cut:]))
    pack = pack_for(call, pin)
    return as_text([target], ["", build_pack(pack.advice)[0]], pack.notes)
