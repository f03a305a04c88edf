"""A cell's prompts. Arms differ only in the context before them, and in `CHECK`'s advice after an answer."""

from collections.abc import Sequence

from unstale.base.text import quoted
from unstale.ecosystems.package import Package
from unstale.lab.bench.records import Round
from unstale.lab.bench.task import Task
from unstale.lab.form import FROM_MEMORY, code_for, fenced, spoken

_LANGUAGES = {"answer.mjs": ", an ES module in plain JavaScript", "answer.py": ", a Python module"}


def prompt(
    package: Package, version: str, task: Task, context: str, earlier: Sequence[tuple[str, Round]]
) -> str:
    """`earlier` has the code and the result of each round so far."""
    name = task.answer_file(package)
    parts = [
        f"{context}The project uses {quoted(package.name, 214)} {version}.",
        task.prompt.strip(),
        f"Reply with one fenced code block that holds the whole of {quoted(name)}{_LANGUAGES.get(name, '')}. "
        + FROM_MEMORY.replace("from memory alone", "from this text and your memory"),
    ]
    for number, (code, result) in enumerate(earlier, 1):
        parts.append(f"Your attempt {number}:\n\n{fenced(code)}")
        parts += (
            [f"It failed the project's tests:\n\n{fenced(result.error)}"] if result.outcome != "pass" else []
        )
        parts += [result.advice] if result.advice else []
    return "\n\n".join([*parts, *["Reply with the whole file again."] * bool(earlier)]) + "\n"


def code_of(package: Package, task: Task, answer: str) -> str:
    """All of an answer that has no fenced block."""
    return code_for(task.answer_file(package), text := spoken(answer)) or text
