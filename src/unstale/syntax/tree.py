"""A parsed file, indexed in one pass so that later work starts from a name and never visits every node."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any, TypeVar

from ast_grep_py import SgNode as Node
from ast_grep_py import SgRoot

from unstale.syntax import kinds
from unstale.syntax.reference import Place

__all__ = [
    "Node",
    "Tree",
    "callee_name",
    "end",
    "first",
    "operand",
    "parts",
    "peeled",
    "start",
    "string",
    "text",
]

T = TypeVar("T")

_SLOW_DEPTH = 150
_ASIDES = ("comment", "line_continuation")
_BARE_AMPERSAND = r"(?<!&)&(?![&=]|#?\w+;)"
_TAG_TYPES = r"(?<=[\w)])<(?=\s*[{A-Z])(?:=>|[^<>`$]|\$(?!\{)|<[^<>`]{0,200}+>){1,2000}+>(?=`)"


def start(node: Node) -> int:
    return node.range().start.index


def end(node: Node) -> int:
    return node.range().end.index


def text(node: Node | None) -> str:
    return node.text() if node else ""


def parts(node: Node | None) -> list[Node]:
    """The named children, without comments."""
    return [child for child in node.named_children() if child.kind() not in _ASIDES] if node else []


def first(node: Node | None) -> Node | None:
    for child in node.named_children() if node else ():
        if child.kind() not in _ASIDES:
            return child
    return None


def peeled(node: Node | None) -> Node | None:
    """The expression inside any parentheses, assertions and casts."""
    while node and (kind := node.kind()) in kinds.PEELED:
        node = parts(node)[-1] if kind == "type_assertion" else first(node)
    return node


def operand(node: Node) -> Node | None:
    """The part whose value an expression builds on."""
    kind = node.kind()
    if kind in kinds.MEMBERS:
        return node.field(kinds.MEMBERS[kind][0])
    if field := kinds.CALLS.get(kind) or kinds.ASSIGNMENTS.get(kind):
        return node.field(field)
    return first(node) if kind in kinds.WRAPPERS or kind in kinds.AWAITS or kind == "as_expression" else None


def string(node: Node | None) -> str | None:
    """The content of a string literal that has no escape and no substitution."""
    if not node or node.kind() not in kinds.STRINGS:
        return None
    content = ""
    for part in node.named_children():
        if (kind := part.kind()) in ("string_content", "string_fragment") and not parts(part):
            content += part.text()
        elif kind not in ("string_start", "string_end", *_ASIDES):
            return None
    return content


def callee_name(call: Node) -> str:
    """`c` for both `c()` and `a.b.c()`."""
    callee = call.field("function")
    if callee and (fields := kinds.MEMBERS.get(callee.kind())):
        return text(callee.field(fields[1]))
    return callee.text() if callee and callee.kind() == "identifier" else ""


def _readable(source: str) -> str:
    """A lone CR ends a line, and the parser takes no surrogate."""
    source = re.sub(r"\r(?!\n)", "\n", source) if "\r" in source else source
    is_whole = source.encode(errors="ignore").decode() == source
    return source if is_whole else re.sub(r"[\ud800-\udfff]", "_", source)


def _parsed(source: str, grammar: str) -> Node:
    """The grammar refuses a bare `&` in JSX text. A `|` parses wherever that does, and moves no offset.

    It also refuses type arguments on a template's tag, as styled-components has them, so they are blanked.
    """
    if grammar != "python" and ">`" in source:
        source = re.sub(_TAG_TYPES, lambda found: re.sub(r"[^\n]", " ", found[0]), source)
    root = SgRoot(source, grammar).root()
    if grammar == "tsx" and re.search(_BARE_AMPERSAND, source) and root.find(kind="ERROR"):
        mended = SgRoot(re.sub(_BARE_AMPERSAND, "|", source), grammar).root()
        return root if mended.find(kind="ERROR") else mended
    return root


class _Parents(dict[Node, Node]):
    """Tree-sitter finds a parent by descending from the root, so all that it passes on the way is kept."""

    def __init__(self, root: Node) -> None:
        super().__init__({root: root})
        self._root = root

    def __missing__(self, node: Node) -> Node:
        line = node.ancestors()
        if len(line) > _SLOW_DEPTH:
            self._record_all()
        for child, parent in pairwise((node, *line)):
            if child in self:
                break
            self[child] = parent
        return self.setdefault(node, self._root)

    def _record_all(self) -> None:
        """In a deep tree, descending anew for each node would be quadratic."""
        pending = [self._root]
        while pending:
            node = pending.pop()
            children = node.children()
            self.update(dict.fromkeys(children, node))
            pending += children


class Tree:
    def __init__(self, source: str, grammar: str) -> None:
        self.source = _readable(source)
        self.python = grammar == "python"
        self.has_instanceof = not self.python and "instanceof" in source
        self.root = _parsed(self.source, grammar)
        self.names: dict[str, list[Node]] = defaultdict(list)
        self.nodes: dict[str, list[Node]] = defaultdict(list)
        """By kind, for the kinds that are indexed and are no names."""
        self.parent = _Parents(self.root).__getitem__
        """The root is its own parent."""
        self._lines = [0, *(found.end() for found in re.finditer("\n", self.source))]
        indexed = kinds.PYTHON_INDEXED if self.python else kinds.SCRIPT_INDEXED
        rules: Any = [{"kind": kind} for kind in (*indexed, "ERROR")]
        for node in self.root.find_all(any=rules):
            kind = node.kind()
            (self.names[node.text()] if kind in kinds.NAMES else self.nodes[kind]).append(node)
        supplied = [node for node in self.root.find_all(regex=r"\A\z") if node != self.root]
        faults = self.nodes["ERROR"] + [node for node in supplied if node.kind() != "block"]
        self.broken_at = self.line(min(map(start, faults))) if faults else None
        self._broken = self._regions(faults)

    def line(self, offset: int) -> int:
        return bisect_right(self._lines, offset)

    def span(self, begin: int, stop: int) -> Place:
        line = bisect_right(self._lines, begin)
        return Place(line, begin - self._lines[line - 1] + 1, begin, stop)

    def place(self, node: Node) -> Place:
        where = node.range()
        return self.span(where.start.index, where.end.index)

    def ancestors(self, node: Node) -> Iterator[Node]:
        """From the parent outwards, and no further than any real code is nested."""
        for _ in range(_SLOW_DEPTH):
            if node == self.root:
                return
            yield (node := self.parent(node))

    def inherited(self, node: Node, known: dict[Node, T], step: Callable[[T, Node, Node], T]) -> T:
        """What `step(outer value, parent, child)` hands down from the root, which `known` must hold."""
        path = []
        while (value := known.get(node)) is None:
            path.append(node)
            node = self.parent(node)
        for child in reversed(path):
            value = known[child] = step(value, node, child)
            node = child
        return value

    def is_broken(self, offset: int) -> bool:
        return bisect_right(self._broken, offset) % 2 == 1

    def _regions(self, faults: list[Node]) -> list[int]:
        """Alternate starts and ends of the code whose structure cannot be trusted.

        That is the outermost function around a fault, or else its top-level statement, and the
        indented statements that recovery has spilled after it.
        """
        edges: list[int] = []
        for fault in sorted(faults, key=start):
            if edges and start(fault) < edges[-1]:
                continue
            around = [fault, *fault.ancestors()[:-1]]
            functions = (node for node in reversed(around) if node.kind() in kinds.FUNCTIONS)
            region = next(functions, around[-1])
            begin, stop, indent = start(region), end(region), self.place(region).column
            following = region.next()
            while following and self.place(following).column > indent:
                stop, following = end(following), following.next()
            edges += [max([begin, *edges[-1:]]), stop]
        return edges
