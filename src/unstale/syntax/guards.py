"""Where code allows for a name's absence: version and feature tests, handlers, and expected failures."""

import re
from functools import cache

from msgspec import Struct

from unstale.syntax import kinds
from unstale.syntax.tree import Node, Tree, callee_name, end, first, parts, peeled, start, text
from unstale.syntax.values import Chain

_TEST = (
    r"(?<![cC]on)version|Version|(?<!CON)VERSION|[sS]em[vV]er|\b(?:has|get)attr\b|\bfind_spec\b|\bdir\("
    r"|\bsignature\(|_(?:available|AVAILABLE|installed|INSTALLED)\b|\b_?HA(?:S|VE)_[A-Z]|\bPY\d"
    r"|[A-Za-z]_[vV]\d|[a-z]V\d|(?i:_(?:[gl][te]e?|under|above)_?\d)|\b[A-Z][A-Z_]+_\d+(?:_\d+)*\b"
    r"|(?i:(?:\b|_)(?:major|ver)\b)"
    r"|\b(?:sys|process|os)\.platform\b|\bos\.name\b|\bplatform\.system\b|\bWINDOWS\b|(?i:\bis_?windows\b)"
)
_SCRIPT_TEST = r"""\btypeof\s*\(*[\w$]+(?: as \w+\))?\??\.|["'`]\s+in\s|\bhasOwn|\bReflect\.has\b"""
_ABSENCE = r"\b(?:Attribute|Import|ModuleNotFound|Type)Error\b"
_EXPECTED = r"raises|assertRaises\w*|assert_raises\w*|throws|throwsAsync|rejects"
_EXPECTED_AFTER = r"toThrow\w*|rejects"
_EXCUSED = r"(?://|/\*)[\s*/]*@ts-(?:expect-error|ignore)"
_LEAVES = r"(?:return|continue|break)\b|[\w.]*\b(?:skip|skipTest)\("
_WORD = r"(?<![\w$])[A-Za-z_$][\w$]*"
_SWITCH = r"(?:not )?(?:\w+\.)*(?!TYPE_CHECKING|MYPY)[A-Z][A-Z\d_]+"
"""A Python constant as a whole condition, which another file may have set from a version."""
_FLAG = r"(?:is|has)[A-Z]"
_MAX_TEST = 1000
"""The characters of a condition that are read."""
_CALLS = ("call", "call_expression")
_EXPECTING = ("aises", "throws", "rejects", "suppress", "expect")
"""Part of the name of every function that expects a failure."""
_CHOICES = ("binary_expression", "ternary_expression", "if_statement")
_GUARDING = (
    kinds.BLOCKS
    | kinds.BRANCHES
    | {"boolean_operator", "binary_expression", "match_statement", "switch_statement", "try_statement"}
    | {"with_statement", "decorated_definition"}
)


class Guard(Struct, frozen=True):
    imports: bool = False
    steps: bool = False
    fallback: str = ""
    """A receiver whose members stand in for one that was found missing, as `a` in `a.b ?? a.c`."""


_NONE, _ALL = Guard(), Guard(imports=True, steps=True)


def is_tested(tree: Tree, node: Node) -> bool:
    """Whether JavaScript only asks if this value exists, or has a fallback for it."""
    parent = tree.parent(node)
    while (kind := parent.kind()) in kinds.PEELED:
        node, parent = parent, tree.parent(parent)
    if kind == "call_expression":
        return parent.field("function") == node and "?." in map(Node.kind, parent.children())
    if kind == "unary_expression":
        return text(parent.field("operator")) in ("!", "typeof")
    if kind == "binary_expression":
        operator = text(parent.field("operator"))
        if operator in ("&&", "||", "??"):
            return parent.field("left") == node or _is_condition(tree, parent)
        return operator in ("==", "!=", "===", "!==") and any(
            p.kind() in kinds.NOTHING for p in parts(parent)
        )
    return kind in kinds.BRANCHES and parent.field("condition") == node


def is_read_as_a_flag(tree: Tree, node: Node, chain: Chain) -> bool:
    """Whether a test of it asks for its truth and not its existence, as `if (result.isLoading)` does."""
    operator = text(tree.parent(node).field("operator"))
    return not chain.is_static and operator in ("", "!", "&&") and bool(re.match(_FLAG, chain.shape[-1]))


def _is_condition(tree: Tree, node: Node) -> bool:
    for outer in tree.ancestors(node):
        if outer.kind() not in ("binary_expression", "parenthesized_expression", "unary_expression"):
            return outer.field("condition") == node
        node = outer
    return False


class Guards:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._guards = {tree.root: _NONE}
        may_expect = any(part in tree.source for part in _EXPECTING)
        self._guarding = _GUARDING.union(_CALLS) if may_expect else _GUARDING
        self._flags: dict[str, bool] = {}
        self._from = cache(self._guarded_from)
        marks = () if tree.python or "@ts-" not in tree.source else re.finditer(_EXCUSED, tree.source)
        self._excused = {tree.line(mark.start()) + 1 for mark in marks}

    def at(self, node: Node) -> Guard:
        if self._excused and self._tree.line(start(node)) in self._excused:
            return _ALL
        return self._tree.inherited(node, self._guards, self._enter)

    def _enter(self, outer: Guard, parent: Node, child: Node) -> Guard:
        if outer is _ALL or (kind := parent.kind()) not in self._guarding:
            return outer
        if kind == "try_statement":
            return _ALL if self._handles_absence(parent, child) else Guard(True, outer.steps, outer.fallback)
        if (offset := self._from(parent, kind)) is not None and start(child) >= offset:
            return _ALL
        if kind == "if_statement" and re.fullmatch(_SWITCH, self._excerpt(parent.field("condition"))):
            outer = Guard(True, outer.steps, outer.fallback)
        receiver = self._fallback(parent, child) if kind in _CHOICES and not self._tree.python else ""
        return Guard(outer.imports, outer.steps, receiver) if receiver else outer

    def _guarded_from(self, node: Node, kind: str) -> int | None:
        """The offset from which the parts of this construct are guarded."""
        if kind in _CALLS:
            arguments = node.field("arguments") if self._expects_failure(node) else None
            return start(arguments) if arguments else None
        if kind in kinds.BLOCKS:
            exits = (part for part in node.children() if part.kind() == "if_statement" and self._leaves(part))
            return next((end(each) for each in exits if self._is_test(each.field("condition"))), None)
        if kind == "if_statement":
            clauses = [node, *node.field_children("alternative")]
            return next((start(each) for each in clauses if self._is_test(each.field("condition"))), None)
        if kind == "with_statement":
            managers = [item.field("value") for item in parts(first(node))]
            calls = [first(each) if each.kind() == "as_pattern" else each for each in managers if each]
            found = any(call and self._expects_failure(call) for call in calls)
        elif kind == "decorated_definition":
            marks = [(mark, mark.text()) for mark in parts(node)[:-1]]
            found = any(("skip" in words or "xfail" in words) and self._is_test(m) for m, words in marks)
        elif kind in ("boolean_operator", "binary_expression"):
            is_logical = text(node.field("operator")) in ("and", "or", "&&", "||")
            found = is_logical and self._is_test(node.field("left"))
        elif kind == "conditional_expression":
            found = any(map(self._is_test, parts(node)[1:2]))
        else:
            found = self._is_test(node.field("condition") or first(node))
        return 0 if found else None

    def _expects_failure(self, call: Node) -> bool:
        name = callee_name(call)
        if name == "suppress":
            return bool(re.search(_ABSENCE, call.text()))
        if name == "expect":
            return bool(re.fullmatch(_EXPECTED_AFTER, text(self._tree.parent(call).field("property"))))
        return bool(re.fullmatch(_EXPECTED, name))

    def _handles_absence(self, statement: Node, child: Node) -> bool:
        """A lone statement without a call can fail in no other way, whatever its handler names."""
        handlers = [part for part in parts(statement) if part.kind() == "except_clause"]
        if not handlers or child.kind() == "finally_clause":
            return False
        body = parts(statement.field("body"))
        if len(body) == 1 and body[0].kind() == "expression_statement" and not body[0].find(kind="call"):
            return not body[0].find(kind="subscript")
        asked = [child] if child in handlers else handlers
        return any(re.search(_ABSENCE, text(name)) for each in asked for name in each.field_children("value"))

    def _fallback(self, parent: Node, child: Node) -> str:
        """The receiver of the member that this is the alternative to."""
        if parent.kind() == "binary_expression":
            is_second = text(parent.field("operator")) in ("??", "||") and parent.field("right") == child
            tested = peeled(parent.field("left")) if is_second else None
        else:
            tested = peeled(parent.field("condition")) if parent.field("alternative") == child else None
            if tested and tested.text() not in self._excerpt(parent.field("consequence")):
                return ""
        return text(tested.field("object")) if tested and tested.kind() == "member_expression" else ""

    def _leaves(self, branch: Node) -> bool:
        """Whether an `if` ends by leaving. Raising at the top of a file only states a need."""
        last = branch.field("consequence")
        if last and last.kind() in kinds.BLOCKS:
            last = next(reversed(parts(last)), None)
        if last and last.kind() in ("raise_statement", "throw_statement"):
            return self._tree.parent(branch) != self._tree.root
        return bool(re.match(_LEAVES, self._excerpt(last)))

    def _excerpt(self, node: Node | None) -> str:
        if not node:
            return ""
        stop = end(node)
        return self._tree.source[max(start(node), stop - _MAX_TEST) : stop]

    def _is_test(self, condition: Node | None) -> bool:
        words = self._excerpt(condition)
        return self._mentions_test(words) or any(map(self._is_flag, re.findall(_WORD, words)))

    def _mentions_test(self, words: str) -> bool:
        return bool(re.search(_TEST, words) or (not self._tree.python and re.search(_SCRIPT_TEST, words)))

    def _is_flag(self, name: str) -> bool:
        """Whether a variable of this name holds the outcome of a test, or of trying an import."""
        if name not in self._flags:
            self._flags[name] = any(map(self._sets_flag, self._tree.names.get(name, ())))
        return self._flags[name]

    def _sets_flag(self, name: Node) -> bool:
        parent = self._tree.parent(name)
        binder = kinds.BINDERS.get(parent.kind())
        if not binder or not binder.value or not (value := parent.field(binder.value)) or value == name:
            return False
        if value.kind() in ("true", "false"):
            clause = self._tree.parent(self._tree.parent(self._tree.parent(parent)))
            return clause.kind() == "except_clause" and bool(re.search(_ABSENCE, text(clause.field("value"))))
        is_check = value.kind() in kinds.CHECKS or callee_name(value) in ("hasattr", "satisfies", "gte", "lt")
        return is_check and self._mentions_test(self._excerpt(value))
