"""Look-up, diff, classification and replacement, on surfaces that are written out here."""

import pytest

from unstale.surface.change import classify, has_come
from unstale.surface.diff import nominate
from unstale.surface.lookup import Index
from unstale.surface.moves import namesake
from unstale.surface.replacement import what_instead
from unstale.surface.subject import Subject
from unstale.surface.symbol import Parameter, Surface, Symbol, Trial

MODULE, VALUE, FUNCTION = Symbol("module"), Symbol("value"), Symbol("function")


def index(symbols):
    return Index(Surface({"p:": MODULE, **symbols}, ("p",)))


def python(*names):
    return Symbol("function", parameters=tuple(map(Parameter, names)))


def script(*names, keys=""):
    """A JavaScript function whose last parameter has the keys."""
    placed = [Parameter(name, "position", required=True) for name in names]
    keyed = [Parameter(key, "keyword", of=len(names) - 1) for key in keys.split()]
    return Symbol("function", parameters=(*placed, *keyed))


LIBRARY = index(
    {
        "p:": Symbol("module", withheld=("post",)),
        "p:Base": Symbol("class", withheld=("inner",), bases=("#dict",)),
        "p:Base.close": python("force"),
        "p:Client": Symbol("class", bases=("p:Base",)),
        "p:Loose": Symbol("class", open=True),
        "p:Session": Symbol("alias", target="p:Client"),
        "p:make": Symbol("function", gives=("p:Client",)),
        "p:shared": Symbol("value", gives=("p:Client",)),
        "p:Loop": Symbol("class", bases=("p:Loop",)),
        "#dict": Symbol("class"),
        "#dict.keys": FUNCTION,
    }
)


@pytest.mark.parametrize(
    ("subject", "present"),
    [
        ("p:Session.close", True),
        ("p:Session.close(force)", True),
        ("p:Session.close(gently)", False),
        ("p:Client.keys", True),
        ("p:Client.nothing", False),
        ("p:make().close", True),
        ("p:make().nothing", False),
        ("p:nothing", False),
        ("q:", False),
        ("p:Loose.anything", None),
        ("p:Loop.anything", None),
        ("p:post", None),
        ("p:Session.inner", None),
        ("p:make().inner", None),
        ("p:shared.inner", None),
    ],
)
def test_lookup(subject, present):
    assert LIBRARY.trial(Subject.of(subject)).present is present


DERIVED = {"p:A": Symbol("class", bases=("#B",)), "#B": Symbol("class")}
UNION = {"p:Any": Symbol("type", bases=("p:One",)), "p:One": Symbol("type")}


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ({"p:a": VALUE}, {"p:b": VALUE}, ["p:a", "p:b"]),
        ({"p.sub:": MODULE, "p.sub:a": VALUE}, {}, ["p.sub:"]),
        ({"p:post": FUNCTION}, {"p:": Symbol("module", withheld=("post",))}, []),
        ({"p:": Symbol("module", withheld=("post",))}, {"p:post": FUNCTION}, []),
        ({**DERIVED, "#B.a": VALUE, "#B.f": python("x")}, {**DERIVED, "#B.b": VALUE, "#B.f": python()}, []),
        ({**DERIVED, "p:A.a": VALUE}, {**DERIVED, "#B.a": VALUE}, []),
        ({**UNION, "p:One.a": VALUE}, {**UNION, "p:One.a": Symbol("value", deprecated="")}, ["p:One.a"]),
        ({"p:f": script("o", keys="a b")}, {"p:f": script("o", keys="a c")}, ["p:f(b)", "p:f(c)"]),
        ({"p:f": script("o", keys="a b c d e f")}, {"p:f": script("o", keys="a b")}, []),
        ({"p:f": script("text")}, {"p:f": script("token", keys="raw text")}, []),
        ({"p:f": script("text")}, {"p:f": script("text", "o", keys="raw")}, ["p:f(raw)"]),
    ],
)
def test_diff(old, new, expected):
    assert sorted(map(str, nominate(index(old), index(new)))) == expected


def trial(side):
    return Trial(True, symbol=side) if isinstance(side, Symbol) else Trial(side)


STUB = Symbol("function", throws="f was removed")


@pytest.mark.parametrize(
    ("old", "new", "kind"),
    [
        (FUNCTION, False, "removed"),
        (False, FUNCTION, "added"),
        (FUNCTION, None, None),
        (None, FUNCTION, None),
        (FUNCTION, STUB, "now-throws"),
        (False, STUB, None),
        (STUB, False, None),
        (FUNCTION, Symbol("function", deprecated=""), "deprecated"),
        (Symbol("function", asynchronous=False), Symbol("function", asynchronous=True), "now-async"),
        (FUNCTION, Symbol("function", asynchronous=True), None),
        (python("a", "b"), python("b", "a"), "reordered"),
        (python("a", "b"), python("a", "b", "c"), None),
        (script("a", "...rest"), script("a", "b", "...rest"), None),
        (script("key|options"), script("options", "key"), None),
        (script("key|options", "options"), script("options"), "reordered"),
    ],
)
def test_classify(old, new, kind):
    assert classify(Subject.of("p:f"), trial(old), trial(new)) == kind


@pytest.mark.parametrize(
    ("kind", "rung", "after", "expected"),
    [
        ("removed", STUB, False, True),
        ("added", STUB, FUNCTION, False),
        ("removed", None, False, None),
        ("reordered", script("first|options", "last", "legacy|options"), script("options"), False),
        ("reordered", script("options"), script("options"), True),
        ("reordered", script("options"), None, None),
        ("reordered", Symbol("function", parameters=(), any_keyword=True), python("a"), None),
    ],
)
def test_has_come(kind, rung, after, expected):
    assert has_come(kind, trial(rung), trial(after)) is expected


@pytest.mark.parametrize(
    ("note", "replacement", "is_quoted"),
    [
        ("Use `deleteOne` instead.", "p:deleteOne", True),
        ("Use `deleteOne` instead, or one of the bulk helpers.", "p:deleteOne", True),
        ("remove was renamed to p.deleteOne", "p:deleteOne", True),
        ("use deleteOne, deleteMany or bulkWrite", None, True),
        ("Use 'deleteOne' or 'deleteMany' instead.", None, True),
        ("Use `deleteOne` with `SomeRule` instead.", None, True),
        ("Call it on a client instead. Example: from p import deleteOne", None, True),
        ("Use `deleteAged` instead.", None, True),
        ("Use `deleteGone` instead.", None, False),
        ("Do not use `deleteOne` here.", None, False),
        ("Use `deleteOne<T>['key']` instead.", None, True),
        ("Use `deleteOne: 'all'` instead.", None, True),
        ("use `deleteOne` followed by `.save()` instead.", None, True),
        ("Use `deleteOne` instead, in conjunction with a call to `head`.", None, True),
        ("It was renamed to `deleteOne`. The default behavior has changed.", None, True),
        ("Use the `deleteOne` option with `force` instead.", None, True),
        ("Use deleteOne=Mode.ALL instead.", None, True),
    ],
)
def test_replacement_from_a_note(note, replacement, is_quoted):
    kept = {"p:deleteOne": FUNCTION, "p:deleteAged": Symbol("function", deprecated="")}
    old = index({**kept, "p:remove": FUNCTION, "p:deleteGone": FUNCTION})
    found, advice = what_instead(Subject.of("p:remove"), [note], old, index(kept))
    assert (found and str(found), bool(advice)) == (replacement, is_quoted)


@pytest.mark.parametrize(
    ("module", "there", "moved"),
    [("p.io", python("a", "b"), True), ("p.io", python("x"), False), ("p.legacy", python("a", "b"), False)],
)
def test_a_move_needs_the_same_thing(module, there, moved):
    old, new = index({"p:f": python("a", "b")}), index({f"{module}:": MODULE, f"{module}:f": there})
    assert what_instead(Subject.of("p:f"), [], old, new)[0] == (Subject(module, ("f",)) if moved else None)


def test_a_quotation_does_not_end_at_an_abbreviation():
    note = "Use a task instead (e.g. `chat`). It is faster."
    assert (
        what_instead(Subject.of("p:post"), [note], LIBRARY, LIBRARY)[1] == "Use a task instead (e.g. `chat`)"
    )


def test_a_special_build_is_no_new_home():
    shared = {f"{module}:{name}": FUNCTION for module in ("p", "p/profiling") for name in "abcde"}
    others = {"p/profiling:": MODULE, "p/profiling:mount": FUNCTION, "p/client:": MODULE, **shared}
    old = index(
        {**others, "p:mount": Symbol("alias", target="p/profiling:mount"), "p/client:mount": FUNCTION}
    )
    new, subject = index({**others, "p/client:mount": FUNCTION}), Subject.of("p:mount")
    assert (what_instead(subject, [], old, new)[0], namesake(subject, new)) == (None, "p/client")


def test_an_inherited_member_goes_by_its_own_class():
    classes = {"p:And": Symbol("class", bases=("p:Parser",)), "p:Parser": Symbol("class")}
    old, new = (index({**classes, "p:Parser.run": Symbol("function", deprecated=d)}) for d in (None, ""))
    assert nominate(old, new) == [Subject.of("p:Parser.run")]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (Symbol("type"), FUNCTION),
        (python("upper"), python("lower", "upper")),
        (Symbol("function", asynchronous=False), Symbol("function", asynchronous=True)),
    ],
)
def test_advice_for_another_sort_of_thing_is_only_quoted(old, new):
    sides = index({"p:old": old}), index({"p:next": new})
    assert what_instead(Subject.of("p:old"), ["Use `next` instead"], *sides) == (None, "Use `next` instead")


def test_a_name_that_every_module_defines_has_not_moved():
    homes = {
        path: symbol
        for m in "ab"
        for path, symbol in {f"p.{m}:": MODULE, f"p.{m}:setup": python("app")}.items()
    }
    old, new, subject = index({"p:setup": python("app")}), index(homes), Subject.of("p:setup")
    assert (what_instead(subject, [], old, new)[0], namesake(subject, new)) == (None, None)
