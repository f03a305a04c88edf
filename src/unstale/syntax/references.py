"""Finds how a Python, JavaScript or TypeScript file reaches into the modules that it imports.

The search starts at each import and moves outwards: to the uses of the name that it binds, along
each use's chain, and on to the names that the chain is stored in or gives a type to.
"""

import re
from collections import defaultdict
from collections.abc import Callable
from pathlib import PurePosixPath

from unstale.syntax import kinds
from unstale.syntax.annotations import cast_type, quoted_name
from unstale.syntax.collect import Ending, collect
from unstale.syntax.evaluate import Evaluator
from unstale.syntax.grammars import COMPONENTS, GRAMMARS
from unstale.syntax.guards import Guards, is_read_as_a_flag, is_tested
from unstale.syntax.imports import Imports
from unstale.syntax.reference import Call, Member, Parsed, Reference
from unstale.syntax.scopes import binder_of
from unstale.syntax.skim import likely_modules
from unstale.syntax.tree import Node, Tree, operand, parts, peeled, text
from unstale.syntax.values import Chain, Unset

_GRAMMARS = {
    **{suffix: name for suffix, name in GRAMMARS.items() if name in ("python", "typescript", "tsx")},
    ".pyi": "python",
}
SUFFIXES = frozenset({*_GRAMMARS, *COMPONENTS})
"""The endings of the files that are read."""

_MAX_LINE = 30_000
"""The longest line of code. A longer one of data, with few dots and brackets, does no harm."""
_COMPUTING = ("template_substitution", "interpolation", "not_operator", "assert_statement")
_QUOTABLE = re.compile(r"[\w.\[\], |]{1,200}")
_WORD = re.compile(r"\w+")


def references(name: str, source: str, wanted: Callable[[str], bool]) -> Parsed:
    """Each wanted import, and every longest chain from one, by import and then by position.

    A file whose ending is not in `SUFFIXES`, or that names no wanted module, is not parsed. Nor is a minified
    one, which counts as broken at its first long line: the parser's cost grows with the length of a line.
    """
    suffix = PurePosixPath(name).suffix.lower()
    if suffix not in SUFFIXES:
        return Parsed(())
    if not any(map(wanted, sorted(likely_modules(source, _GRAMMARS.get(suffix) == "python")))):
        return Parsed(())
    if line := _minified_at(source):
        return Parsed((), line)
    if suffix in COMPONENTS:
        from unstale.syntax.components import script_source

        tree = Tree(*script_source(suffix, source))
    else:
        tree = Tree(source, _GRAMMARS[suffix])
    guards = Guards(tree)
    imports = Imports(tree, guards, wanted)
    if not imports.chains and not imports.calls:
        return Parsed((), tree.broken_at)
    values = Evaluator(tree, guards, imports)
    search = _Search(tree, values)
    search.run(imports)
    called = {chain.path for chain in values.chains if isinstance(chain.step, Call)} if search.read else set()
    found = collect(tree, values, imports.chains, search.endings, search.tested | (search.read & called))
    return Parsed(tuple(sorted((each for each in found if wanted(each.module)), key=_order)), tree.broken_at)


def _minified_at(source: str) -> int | None:
    lines = enumerate(source.replace("\r\n", "\n").replace("\r", "\n").split("\n"), 1)
    long = ((number, line) for number, line in lines if len(line) > _MAX_LINE)
    return next(
        (number for number, line in long if line.count("(") + line.count(".") > _MAX_LINE // 10), None
    )


def _order(reference: Reference) -> tuple[int, int, int]:
    places = (step.place.start for step in reference.steps if isinstance(step, Member))
    return reference.place.start, max(places, default=0), len(reference.steps)


class _Search:
    def __init__(self, tree: Tree, values: Evaluator) -> None:
        self._tree, self._values = tree, values
        self._names: list[str] = []
        self._seen: set[str | Node] = set()
        self.endings: dict[Chain, set[Ending]] = defaultdict(set)
        self.tested: set[str] = set()
        self.read: set[str] = set()
        """The paths of flags in conditions. Only a call of one shows that its existence was the question."""

    def run(self, imports: Imports) -> None:
        tree, values = self._tree, self._values
        self._follow(*(node.text() for node, chain in imports.bound.items() if chain))
        for call in imports.calls:
            self._trace(call)
        strings = self._strings_by_word()
        for name in self._names:
            for literal in map(tree.parent, strings.get(name, ())):
                if self._is_annotation(literal, name) and values.quoted(literal):
                    self._spread(literal)
            for node in tree.names.get(name, ()):
                parent = tree.parent(node)
                if (fields := kinds.MEMBERS.get(kind := parent.kind())) and parent.field(fields[1]) == node:
                    self._trace(parent)
                elif node in imports.bound or (kind in kinds.LABELLED and parent.field("name") == node):
                    continue
                elif name == "super" and tree.python:
                    self._trace(parent)
                elif binder_of(tree, node):
                    values.bound(node)
                else:
                    self._trace(node)

    def _strings_by_word(self) -> dict[str, list[Node]]:
        """The contents that could be a type's name, under each of their words."""
        found = defaultdict(list)
        for content in self._tree.nodes["string_content"]:
            if _QUOTABLE.fullmatch(spelled := content.text()):
                for word in set(_WORD.findall(spelled)):
                    found[word].append(content)
        return found

    def _is_annotation(self, literal: Node, head: str) -> bool:
        """Whether the string stands for a type whose dotted name starts with `head`."""
        outer = self._tree.parent(literal)
        if outer.kind() in ("subscript", "argument_list"):
            outer = self._tree.parent(outer)
        name = quoted_name(literal) if outer.kind() == "type" or cast_type(outer) == literal else None
        return name is not None and name[0].partition(".")[0] == head

    def _follow(self, *names: str) -> None:
        for name in names:
            if name not in self._seen:
                self._seen.add(name)
                self._names.append(name)

    def _trace(self, node: Node) -> None:
        """Climbs from an expression to the end of its chain."""
        tree, values = self._tree, self._values
        value, is_spread = values.value(node), False
        while value is not None and not isinstance(value, Unset) and node not in self._seen:
            self._seen.add(node)
            parent = tree.parent(node)
            if (
                isinstance(value, Chain)
                and isinstance(value.step, Member)
                and not tree.python
                and is_tested(tree, node)
            ):
                (self.read if is_read_as_a_flag(tree, node, value) else self.tested).add(value.path)
            kind, inner = parent.kind(), operand(parent)
            is_operand = inner is not None and inner == node
            is_misread = kind == "list_splat" and tree.parent(parent).kind() in ("attribute", "call")
            is_spread |= is_misread
            if kind in kinds.ASSIGNMENTS or not (is_misread or is_operand):
                self._spread(node)
                ending = "unpacked" if is_spread else _ending(node, parent)
                if ending and isinstance(value, Chain):
                    self.endings[value].add(ending)
                if not is_operand:
                    return
            node, value = parent, values.value(parent)

    def _spread(self, node: Node) -> None:
        """Follows the names that may get this value or type. Following one too many does no harm."""
        for outer in self._tree.ancestors(node):
            kind = outer.kind()
            if kind in kinds.CARRIERS:
                continue
            if kind in kinds.CLASSES:
                self._follow("self", "cls", "this", "super")
            if kind == "binary_expression" and text(outer.field("operator")) == "instanceof":
                self._follow(text(outer.field("left")))
            if cast_type(outer):
                self._trace(outer)
            elif kind in kinds.BINDERS or kind in kinds.FIELDS or kind == "as_pattern":
                holder = self._tree.parent(outer) if kind in kinds.ANONYMOUS else outer
                targets = (holder.field(field) for field in ("left", "name", "pattern", "alias"))
                self._follow_targets(next(filter(None, targets), holder.child(0)))
            return

    def _follow_targets(self, target: Node | None) -> None:
        pending = [target] if target else []
        while pending:
            kind = (node := pending.pop()).kind()
            if kind in kinds.NAMES:
                self._follow(node.text())
            elif kind in kinds.MEMBERS:
                self._follow(text(node.field(kinds.MEMBERS[kind][1])))
            elif kind in kinds.PATTERNS or kind == "as_pattern_target":
                field = kinds.PATTERNS.get(kind)
                pending += node.field_children(field) if field else parts(node)
                if field:
                    self._values.bound(node.field(field) or node)


def _needs_its_value(call: Node, parent: Node) -> bool:
    """Whether it stands where a promise or a coroutine makes no sense."""
    if (kind := parent.kind()) in ("if_statement", "ternary_expression"):
        return parent.field("condition") == call
    is_operand = kind in ("binary_expression", "unary_expression")
    return kind in _COMPUTING or (is_operand and text(parent.field("operator")) in ("+", "!"))


def _ending(node: Node, parent: Node) -> Ending | None:
    kind, own_kind = parent.kind(), node.kind()
    if own_kind == "shorthand_property_identifier" or (kind == "pair" and parent.field("value") == node):
        return "property"
    if kind in kinds.SPREADS or (kind in kinds.UNPACKERS and parent.field(kinds.UNPACKERS[kind]) == node):
        return "unpacked"
    if _needs_its_value(node, parent) and (peeled(node) or node).kind() in ("call", "call_expression"):
        return "tested"
    if own_kind == "call" and kind == "expression_statement":
        return "dropped"
    binder = kinds.BINDERS.get(kind)
    target = parent.field(binder.target) if binder and binder.value and binder.target else None
    return "unpacked" if target and target.kind() in kinds.SEQUENCE_PATTERNS else None
