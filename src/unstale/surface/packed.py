"""A surface packed into pages, so that a check reads and decodes only the symbols that its file touches."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import cache

from msgspec import Raw, Struct, msgpack

from unstale.surface.lookup import Index, split_path
from unstale.surface.symbol import Surface, Symbol

PAGE_BYTES = 2**14

Page = dict[str, tuple[int, Raw]]
"""By holder: its rank in the surface's own order, and its members' symbols by path."""

_GROUP, _SYMBOL = msgpack.Decoder(dict[str, Raw]), msgpack.Decoder(Symbol)


class Packed(Struct, frozen=True):
    firsts: tuple[str, ...]
    """The first holder on each page. They are sorted, which keeps a module's classes together."""
    roots: tuple[str, ...]


def pack(index: Index) -> tuple[Packed, list[Page]]:
    groups: dict[str, dict[str, Symbol]] = defaultdict(dict)
    for path, symbol in index.symbols.items():
        groups[_group_of(path)][path] = symbol
    pages: list[Page] = []
    room = 0
    for holder, rank in sorted((holder, rank) for rank, holder in enumerate(groups)):
        members = msgpack.encode(groups[holder])
        if len(members) > room:
            pages.append({})
            room = PAGE_BYTES
        pages[-1][holder], room = (rank, Raw(members)), room - len(members)
    return Packed(tuple(next(iter(page)) for page in pages), index.roots), pages


def _group_of(path: str) -> str:
    """Modules and hidden types have no holder, and may be thousands, so each is a group of its own."""
    return split_path(path)[0] or f"{path} "


class PackedIndex(Index):
    def __init__(self, packed: Packed, page: Callable[[int], Page]) -> None:
        super().__init__(Surface({}, packed.roots))
        self.symbols = self._packed = _Symbols(packed.firsts, page)

    def _own(self, path: str) -> dict[str, str]:
        return {member[len(path) :].lstrip("."): member for member in self._packed.group(path)}


class _Symbols(Mapping[str, Symbol]):
    def __init__(self, firsts: tuple[str, ...], page: Callable[[int], Page]) -> None:
        self._firsts, self._page = firsts, cache(page)
        self.group, self._symbol = cache(self._read_group), cache(self._read_symbol)

    def _read_group(self, holder: str) -> dict[str, Raw]:
        pages = bisect_right(self._firsts, holder)
        found = self._page(pages - 1).get(holder) if pages else None
        return _GROUP.decode(found[1]) if found else {}

    def _read_symbol(self, path: str) -> Symbol | None:
        raw = self.group(_group_of(path)).get(path)
        return _SYMBOL.decode(raw) if raw else None

    def __getitem__(self, path: str) -> Symbol:
        if not (symbol := self._symbol(path)):
            raise KeyError(path)
        return symbol

    def __contains__(self, path: object) -> bool:
        return self._symbol(path) is not None

    def __iter__(self) -> Iterator[str]:
        pages = map(self._page, range(len(self._firsts)))
        ranks = {holder: rank for page in pages for holder, (rank, _) in page.items()}
        return (path for holder in sorted(ranks, key=ranks.__getitem__) for path in self.group(holder))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __bool__(self) -> bool:
        return bool(self._firsts)
