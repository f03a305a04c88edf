"""What a file does that puts an object's members in doubt: defining, patching and narrowing."""

import re
from collections import defaultdict
from collections.abc import Iterator

from unstale.syntax import kinds
from unstale.syntax.arguments import key_of
from unstale.syntax.tree import Node, Tree, callee_name, first, parts, peeled, string, text

ANY = "*"
"""Stands for a member whose name is computed."""

_SETTERS = (
    "setattr",
    "delattr",
    "__setattr__",
    "object",
    "defineProperty",
    "spyOn",
    "stub",
    "replaceProperty",
)
_AUGMENTATIONS = ("property_signature", "method_signature", "function_signature", "variable_declarator")
_MODULE_MOCKS = ("mock", "doMock", "unstable_mockModule")
_MERGERS = ("assign", "defineProperties", "multiple")
_NARROWS = re.compile(
    r"isinstance|issubclass|type|assertIsInstance|_?is_\w+|(?:is|assert|assertIs)[A-Z]\w*(?<!Equal)(?<!Equals)"
)


def calls_to(tree: Tree, name: str) -> Iterator[Node]:
    for node in tree.names.get(name, ()):
        call = tree.parent(node)
        if call.kind() in kinds.MEMBERS:
            call = tree.parent(call)
        if call.kind() in kinds.CALLS and callee_name(call) == name:
            yield call


def written_members(tree: Tree) -> dict[str, list[tuple[Node, Node]]]:
    """By a member's name: each receiver on which it is assigned, patched or deleted, and where."""
    found: dict[str, list[tuple[Node, Node]]] = defaultdict(list)
    writers = ("assignment", "assignment_expression", "augmented_assignment_expression")
    targets = [node.field("left") for kind in writers for node in tree.nodes[kind]]
    targets += map(first, tree.nodes["delete_statement"])
    targets += [first(node) for node in tree.nodes["unary_expression"] if text(node.child(0)) == "delete"]
    targets += tree.nodes["as_pattern_target"]
    while targets:
        if not (target := targets.pop()):
            continue
        kind, name = target.kind(), None
        if kind in kinds.PATTERNS or kind == "as_pattern_target":
            targets += parts(target)
        elif kind in kinds.MEMBERS:
            name = text(target.field(kinds.MEMBERS[kind][1]))
        elif kind == "subscript_expression":
            name = string(target.field("index")) or ANY
        if name and (receiver := peeled(target.field("object"))):
            found[name].append((receiver, target))
    for setter in (*_SETTERS, *_MERGERS):
        for call in calls_to(tree, setter):
            given = parts(call.field("arguments"))
            if len(given) > 1 and (receiver := peeled(given[0])):
                for name in _merged(given[1:]) if setter in _MERGERS else [string(given[1]) or ANY]:
                    found[name].append((receiver, call))
    return found


def _merged(sources: list[Node]) -> Iterator[str]:
    for source in sources:
        for entry in parts(source) if source.kind() == "object" else [source]:
            key = key_of(entry) if entry.kind() != "identifier" else None
            yield string(key) or text(key) or ANY


def patched_paths(tree: Tree) -> set[str]:
    """Members that are patched by their dotted name, or added by a module's mock or `declare module`."""
    calls = (call for name in ("patch", "setattr", "delattr") for call in calls_to(tree, name))
    paths = {path for call in calls if (path := string(first(call.field("arguments"))))}
    for call in (call for name in _MODULE_MOCKS for call in calls_to(tree, name)):
        given = parts(call.field("arguments"))
        if len(given) > 1 and (mocked := string(given[0])):
            paths.add(f"{mocked}.{ANY}")
    for declaration in tree.nodes["ambient_declaration"]:
        if (block := first(declaration)) and (module := string(block.field("name"))):
            declared = block.find_all(any=[{"kind": kind} for kind in _AUGMENTATIONS])
            names = (node.field("name") for node in declared)
            paths.update(f"{module}.{name.text()}" for name in names if name)
    return paths


def narrowed(tree: Tree) -> Iterator[Node]:
    """The expressions whose type is tested, and that may afterwards be used as another."""
    guards = {name for name in tree.names if _NARROWS.fullmatch(name)}
    for marker in (
        *tree.nodes["type_predicate"],
        *tree.names.get("TypeGuard", ()),
        *tree.names.get("TypeIs", ()),
    ):
        if function := next(
            (node for node in tree.ancestors(marker) if node.kind() in kinds.FUNCTIONS), None
        ):
            guards.add(text(function.field("name") or tree.parent(function).field("name")))
    found = [first(statement) for statement in tree.nodes["match_statement"]]
    for name in guards:
        for call in calls_to(tree, name):
            subject, callee = first(call.field("arguments")), call.field("function")
            found.append(subject if subject or tree.python or not callee else callee.field("object"))
    if tree.has_instanceof:
        tests = tree.nodes["binary_expression"]
        found += [test.field("left") for test in tests if text(test.field("operator")) == "instanceof"]
    for node in map(peeled, found):
        if node and (subject := node.field("name") if node.kind() == "named_expression" else node):
            yield subject


def instance_test(tree: Tree, use: Node) -> Node | None:
    """The nearest `name instanceof T` that is the whole condition of a branch which holds this use."""
    if not tree.has_instanceof:
        return None
    inner = use
    for outer in tree.ancestors(use):
        if outer.kind() in ("if_statement", "ternary_expression") and outer.field("consequence") == inner:
            test = peeled(outer.field("condition"))
            if (
                test
                and text(test.field("operator")) == "instanceof"
                and text(test.field("left")) == use.text()
            ):
                return test
        inner = outer
    return None
