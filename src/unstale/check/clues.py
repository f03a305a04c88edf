"""What an error message says is missing, in the words of Python, Node, bundlers and type checkers."""

import re
from collections.abc import Iterator

from msgspec import Struct

from unstale.ecosystems.package import Ecosystem


class Clue(Struct, frozen=True):
    ecosystem: Ecosystem
    module: str | None = None
    owner: str | None = None
    """A class, a type or a function, as the message names it. In JavaScript it may be a variable."""
    name: str | None = None
    keyword: str | None = None


# In these forms, ' stands for any quotation mark and {x} for a name.
_FORMS: dict[Ecosystem, tuple[str, ...]] = {
    "pypi": (
        "No module named '{module}'",
        "cannot import name '{name}' from '{module}'",
        "[Mm]odule '?{module}'? has no (?:attribute|member) '?{name}",
        "No {module} attribute {name}",
        "'{name}' is not a known attribute of module '{module}'",
        "(?:Import|imported module|for module named) '{module}'",
        "'{owner}' (?:object )?has no attribute '{name}'",
        "attribute '{name}' for class '{owner}",
        r"{owner}\(\) got an unexpected keyword argument '{keyword}'",
        "Unexpected keyword argument '{keyword}' for '{owner}'",
        "(?:No parameter named|Argument) '{keyword}'",
        "Module has no attribute '{name}'",
        "'{name}' is unknown import symbol",
        r"(?:Error|Warning): .{0,80}?'(?:{owner}\.)?{name}(?:\(\))?'.{0,60}"
        r"\b(?:removed|renamed|moved|deprecated)",
        r"Error: {name} (?:is deprecated and )?(?:was|has been) removed",
        r"You tried to access {module}\.{name},",
    ),
    "npm": (
        "module '{module}' does not provide an export named '{name}'",
        "Named export '{name}' not found. The requested module '{module}'",
        "(?:Cannot find module|Can't resolve|Could not resolve|Failed to resolve import) '{module}'",
        r"subpath '\.(?P<subpath>/[\w./-]+)' is not defined by 'exports' in "
        r"\S*node_modules/{module}/package\.json",
        r"Missing '\.(?P<subpath>/[\w./-]+)' specifier in '{module}' package",
        "''?{module}'?' has no exported member (?:named )?'{name}'",
        r"'{name}'(?: \(imported as '\w+'\))? (?:is not exported from|was not found in) '{module}'",
        r"(?:No matching export in|'{name}' is not exported by) '\S*node_modules/{package}"
        r"/\S*'(?: for import '(?P<late>[\w$]+)')?",
        "[Ee]xport {name} (?:was not found in module|doesn't exist in target module)",
        r"(?<![\w$.)]){owner}\.{name}\)? is not a (?:function|constructor)",
        r"Property '{name}' does not exist on type '(?:typeof )?(?!import\(){owner}",
        r"Property '{name}' does not exist on type 'typeof import\('\S*?node_modules/{package}",
        "'{keyword}' does not exist in type",
    ),
}
_NAMES = {
    "module": r"[\w@][\w@./-]{0,200}",
    "owner": r"[\w$][\w$.]{0,200}",
    "name": r"[\w$]{1,80}",
    "keyword": r"\w{1,80}",
}
_FRAME = re.compile(
    r'File "([^"\n]{1,500})", line (\d{1,9})|(?:file://|[(\s]|^)([^\s():]{1,500}\.\w{2,6}):(\d{1,9})',
    re.MULTILINE,
)
_LONGEST_LINE = 2000


def clues(text: str) -> list[Clue]:
    """The last first: a traceback ends with the error that stopped the program."""
    lines = [line[:_LONGEST_LINE] for line in text.splitlines()]
    found = [clue for line in dict.fromkeys(reversed(lines)) for clue in _in_line(line)]
    return list(dict.fromkeys(found))


def frames(text: str) -> list[tuple[str, int]]:
    """The files and lines that the text points at."""
    return list(dict.fromkeys((m[1] or m[3], int(m[2] or m[4])) for m in _FRAME.finditer(text)))


def _in_line(line: str) -> Iterator[Clue]:
    for ecosystem, forms in _FORMS.items():
        for form in forms:
            if match := re.search(_expand(form), line):
                parts = match.groupdict()
                module = parts["module"] + (parts.get("subpath") or "") if parts.get("module") else None
                owner = (parts.get("owner") or "").removesuffix(".__init__").removesuffix(".__new__") or None
                yield Clue(
                    ecosystem, module, owner, parts.get("name") or parts.get("late"), parts.get("keyword")
                )
                break


def _expand(form: str) -> str:
    quoted = re.sub(r"(?<![a-z]n)'|'(?!t\b)", "['\"`]", form)
    quoted = quoted.replace("{package}", r"(?P<module>(?:@[\w.-]+/)?[\w.-]+)")
    return re.sub(r"\{([a-z]+)\}", lambda name: rf"(?<![\w$])(?P<{name[1]}>{_NAMES[name[1]]})", quoted)
