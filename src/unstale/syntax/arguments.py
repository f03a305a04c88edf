"""The arguments of a call or a JSX element: positions, keywords, option keys and short literal values."""

import re

import msgspec

from unstale.syntax import kinds
from unstale.syntax.reference import Argument, Call, Place
from unstale.syntax.tree import Node, Tree, first, parts, peeled, string

_MAX_LITERAL = 80
_CONSTANTS = {"true": "true", "false": "false", "none": "null", "null": "null"}
_NUMBERS = ("integer", "float", "number", "unary_operator", "unary_expression")
_JSON_NUMBER = r"-?(?:0|[1-9]\d{0,20})(?:\.\d{1,20})?(?:[eE][-+]?\d{1,2})?"


def call_step(tree: Tree, call: Node, guarded: bool) -> Call:
    """Positions after a spread are unknown, so those arguments are left out."""
    if call.kind().startswith("jsx"):
        return _element(tree, call, guarded)
    listed = call.field("arguments")
    if (form := listed.kind() if listed else "") == "template_string":
        return Call(_callee(tree, call), (), True, guarded)
    given = [listed] if listed and form == "generator_expression" else parts(listed)
    positional: list[Argument] = []
    named: list[Argument] = []
    shifted = spread = False
    for node in given:
        kind = node.kind()
        if kind in kinds.SPREADS:
            shifted = True
        elif kind == "keyword_argument" and (name := node.field("name")):
            named.append(Argument(tree.place(name), None, name.text(), _literal(node.field("value"))))
        elif not shifted:
            inner = first(node) if kind in kinds.WRAPPERS else node
            for entry in parts(inner) if inner and inner.kind() == "object" else ():
                if key := key_of(entry):
                    value = _literal(entry.field("value"))
                    word, is_short = (
                        string(key) or key.text(),
                        entry.kind() == "shorthand_property_identifier",
                    )
                    named.append(Argument(tree.place(key), len(positional), word, value, is_short))
                else:
                    spread = True
            positional.append(Argument(tree.place(node), len(positional), None, _literal(node)))
    return Call(_callee(tree, call), (*positional, *named), shifted or spread, guarded)


def _callee(tree: Tree, call: Node) -> Place:
    called = call.field("function") or call.field("constructor") or call.field("name") or call
    return tree.place(called.field("property") or called.field("attribute") or called)


def key_of(entry: Node) -> Node | None:
    """The name of an entry in an object literal, unless it is computed or spread."""
    key = entry.field("key") or entry.field("name") or entry
    return key if key.kind() in kinds.NAMES or string(key) else None


def _element(tree: Tree, element: Node, guarded: bool) -> Call:
    """As the call that it compiles to: one object literal, with the attributes as its keys."""
    arguments = [Argument(tree.place(element.field("name") or element), 0)]
    spread = False
    for attribute in element.field_children("attribute"):
        if attribute.kind() == "jsx_attribute":
            name, *values = parts(attribute)
            given = [first(value) if value.kind() == "jsx_expression" else value for value in values]
            arguments.append(
                Argument(tree.place(name), 0, name.text(), _literal(given[0]) if given else "true")
            )
        else:
            spread = True
    return Call(_callee(tree, element), tuple(arguments), spread, guarded)


def _literal(node: Node | None) -> str | None:
    if not (node := peeled(node)):
        return None
    kind = node.kind()
    if kind in _NUMBERS:
        return node.text() if re.fullmatch(_JSON_NUMBER, node.text()) else None
    if kind in kinds.STRINGS and (content := string(node)) is not None:
        is_bytes = "b" in node.text()[:2].lower().partition('"')[0].partition("'")[0].partition("`")[0]
        return None if is_bytes or len(content) > _MAX_LITERAL else msgspec.json.encode(content).decode()
    return _CONSTANTS.get(kind)
