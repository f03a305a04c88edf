"""How source code reaches into an imported module: a chain of steps, with variables followed.

    df = pd.DataFrame(rows)      module `pandas`: Member DataFrame, Call
    df.append(other)             module `pandas`: Member DataFrame, Call, Member append, Call

Chains that pass through one variable share their first steps, places included. Nothing here knows
what a package contains.
"""

from typing import Literal

from msgspec import Struct


class Place(Struct, frozen=True, order=True, array_like=True):
    """A name in the source. `line` and `column` count characters from 1; `start` and `end` from 0."""

    line: int
    column: int
    start: int
    end: int


class _Step(Struct, frozen=True, tag=True, array_like=True):
    pass


class Member(_Step, frozen=True):
    """An attribute, a property, a destructured key, or a name in an import statement."""

    name: str
    place: Place
    form: Literal["access", "import", "import-as", "other"] = "access"
    """How it is written: `a.name`; imported under its own name; imported under another; or in some
    other way, such as a default import or a destructuring, where `place` cannot simply be renamed."""
    guarded: bool = False
    """Whether the code allows for its absence."""


class Argument(Struct, frozen=True, array_like=True):
    place: Place
    position: int | None = None
    """None for a Python keyword. A key of an object literal has the position of that literal."""
    keyword: str | None = None
    """A Python keyword, or a top-level key of an object literal; `place` is then that name's."""
    literal: str | None = None
    """The value, if it is a short string, number, boolean or null, as JSON."""
    shorthand: bool = False
    """Whether the key is also the name of the variable that gives its value: `{ limit }`."""


class Call(_Step, frozen=True, cache_hash=True):
    """A call, a `new`, a decorator's application with arguments, or a JSX element with its attributes."""

    place: Place
    """Of the name that is called, as it is written at the call."""
    arguments: tuple[Argument, ...] = ()
    """Each positional argument, an object literal included, and then each keyword or key."""
    spread: bool = False
    """Whether `*args`, `**kwargs` or `...` may add more."""
    guarded: bool = False


class Await(_Step, frozen=True):
    pass


class Typed(_Step, frozen=True):
    """A value that is known only to be of this class or type, or of one derived from it.

    It comes from an annotation, a cast, `with … as`, or a class of the file that extends it. A
    member that the file's own class defines gives no step.
    """


Step = Member | Call | Await | Typed


class Reference(Struct, frozen=True, cache_hash=True):
    module: str
    """As imported: `numpy.linalg`, `next/config`. Never a relative one."""
    place: Place
    """Of the module's name in the import, without quotes."""
    steps: tuple[Step, ...] = ()
    guarded: bool = False
    """Whether the import itself may fail or be skipped, which excuses the whole chain."""
    sole: bool = False
    """Whether its import statement brings in this one name alone, so that the module may be changed."""
    ending: Literal["other", "unpacked", "property", "tested", "dropped"] = "other"
    """What is done with the last value: iterated, indexed or spread; or put in an object literal. A
    call's result may also be `tested` or computed with at once, or in Python be `dropped`."""


class Parsed(Struct, frozen=True):
    references: tuple[Reference, ...]
    broken_at: int | None = None
    """The first line that does not parse. References may then be missing, but none is wrong."""
