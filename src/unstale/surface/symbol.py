"""A rung's public API as plain records: what the readers in `npm/` and `pypi/` print.

A symbol's **path** is `module:` for a module, `module:name` for an export, and
`module:name.member` below that: `numpy.linalg:`, `pandas:DataFrame.append`,
`better-auth/plugins:admin`. The module is spelled as code imports it. In JavaScript the default
export, or `module.exports` itself, is `default`.

A **subject** is a path, or a path and one keyword or option key: `httpx:Client(proxies)`.

A type that cannot be imported, but that a public symbol returns or holds, has a path that starts
with `#`: `#ZodSafeParseError`, or `#create()` for the nameless type that `create` returns.
"""

from typing import Literal

from msgspec import Struct

SymbolKind = Literal["module", "class", "function", "value", "type", "alias"]
"""`function` includes methods, and `value` properties. A `type` does not exist at run time."""


class Parameter(Struct, frozen=True, omit_defaults=True):
    name: str
    passed: Literal["either", "position", "keyword"] = "either"
    """A JavaScript parameter goes by `position`, and a key of an options object by `keyword`."""
    required: bool = False
    of: int = 0
    """For an option key, the position of the argument that holds it."""
    deprecated: str | None = None


class Symbol(Struct, frozen=True, omit_defaults=True):
    kind: SymbolKind
    target: str = ""
    """For an alias, the path under which the same thing is described: its shortest public one."""
    ran: bool = False
    """Whether it was reached in a real import, and not only read from source or declarations."""
    deprecated: str | None = None
    """The note or the warning, which may be empty."""
    warns: bool = False
    """Whether the deprecation was seen as a real warning."""
    throws: str | None = None
    """The message of a name that survives only as a stub that raises."""
    parameters: tuple[Parameter, ...] | None = None
    """Of a function or a class's constructor, over all overloads, without `self`. None if unknown."""
    any_keyword: bool = False
    """Whether it may take keywords that are not listed: `**kwargs`, or an open options type."""
    asynchronous: bool | None = None
    """Whether a call gives something to await. None if unknown, or if it depends."""
    gives: tuple[str, ...] = ()
    """The paths of the types that a call returns (once awaited), or that a value has."""
    bases: tuple[str, ...] = ()
    """Paths whose members it has too. One with a `#` is a third party's or the standard library's."""
    open: bool = False
    """Whether it may have members that are not listed, so that a missing one proves nothing."""
    withheld: tuple[str, ...] = ()
    """Members that are not listed but may be there: internal, undeclared, or a third party's."""
    typed_apart: bool = False
    """For a module, whether its declarations come from `@types`, which has releases of its own."""
    declared_public: bool = False
    """Whether the package itself names it as API: in `__all__`, a stub's re-export or `exports`."""
    summary: str = ""
    """The first sentence of an export's documentation, at most 100 characters."""


class Surface(Struct, frozen=True):
    symbols: dict[str, Symbol]
    """By path. Every public module is listed; one that was not read is `open`."""
    roots: tuple[str, ...] = ()
    """The top-level modules, the main one first."""


class Trial(Struct, frozen=True, omit_defaults=True):
    """One subject, tried on one rung as a user's code would try it."""

    present: bool | None
    """None where it cannot be told, as when its module needs an optional dependency."""
    ran: bool = False
    """Whether the answer comes from running the package."""
    error: str = ""
    """What the attempt raised, which often names the replacement."""
    symbol: Symbol | None = None
    """What was found, never an alias. For a keyword, the function, with the keyword's own deprecation."""
    accepted: bool = False
    """Whether a keyword that is not listed is taken all the same: by a real call, or a third party's type.
    For an absent Python export, whether type checkers take it."""


class Request(Struct, frozen=True, kw_only=True):
    """What a reader finds in `request.json`. It prints a `Surface`, or a `Trial` for each subject."""

    package: str
    folder: str = ""
    """The rung, given only when the reader runs with no sandbox. It must then run nothing from it."""
    modules: tuple[str, ...] = ()
    """Modules to read however large the package is."""
    subjects: tuple[str, ...] | None = None
    declarations: bool = True
    """False where running alone answers every subject, which is much faster."""
