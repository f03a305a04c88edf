"""The one type that an annotation names, once optionality and other wrappers are taken off."""

import re

from unstale.syntax import kinds
from unstale.syntax.tree import Node, first, parts, string, text

_TRANSPARENT = ("Optional", "Annotated", "ClassVar", "Final", "Readonly", "NonNullable")
_SHELLS = ("type", "type_annotation", "parenthesized_type", "parenthesized_expression")
_QUOTED = (
    r"\s*(?:None\s*\|\s*)?(?P<open>(?:\w+\.)?Optional\[)?(?P<name>[^\W\d]\w*(?:\.\w+)*)"
    r"(?:\[[\w., ]*\])?(?(open)\])(?:\s*\|\s*None)?\s*"
)


def cast_type(node: Node) -> Node | None:
    kind = node.kind()
    if kind == "as_expression":
        return next(iter(parts(node)[1:]), None)
    if kind == "type_assertion":
        return first(first(node))
    is_cast = kind == "call" and text(node.field("function")) in ("cast", "typing.cast", "t.cast")
    return first(node.field("arguments")) if is_cast else None


def generic_parts(node: Node | None) -> tuple[Node | None, list[Node]]:
    """`A` and its arguments, for `A[B]` and `A<B>`."""
    if node and node.kind() == "subscript":
        return node.field("value"), node.field_children("subscript")
    if node and node.kind() == "generic_type":
        return first(node), parts(parts(node)[-1])
    return node, []


def named_type(node: Node | None) -> Node | None:
    """A name, a generic or a string; None for a union of several types."""
    while node:
        kind = node.kind()
        head, arguments = generic_parts(node)
        wrapper = text(head).rpartition(".")[2] if arguments else ""
        if kind in _SHELLS:
            node = first(node)
        elif wrapper in _TRANSPARENT:
            node = arguments[0]
        elif wrapper == "Union" or kind in ("union_type", "binary_operator"):
            node = _only(arguments or parts(node))
        else:
            break
    return node


def quoted_name(node: Node) -> tuple[str, int] | None:
    """The dotted name in a string annotation, and how far into the string's content it starts."""
    content = string(node)
    found = re.fullmatch(_QUOTED, content) if content and len(content) < 200 else None
    return (found["name"], found.start("name")) if found else None


def _only(options: list[Node]) -> Node | None:
    left = [option for option in options if not _is_nothing(option)]
    return left[0] if len(left) == 1 else None


def _is_nothing(option: Node) -> bool:
    inner = first(option) if option.kind() in ("type", "literal_type") else option
    return bool(inner and inner.kind() in kinds.NOTHING)
