"""The words of a battery's prompt, and the form that it asks for."""

import re
from collections.abc import Sequence

from unstale.base.text import quoted
from unstale.ecosystems.package import Package
from unstale.facts import examples
from unstale.facts.claim import Claim, Example, Harness, texts
from unstale.facts.fact import Fact
from unstale.lab.battery.records import Probe
from unstale.lab.form import ABOUT_YOU, FROM_MEMORY, fenced

_BEHAVIOUR = """\
outcome: <passes, fails or unsure>
error: <if it fails, the error's message as nearly as you can give it>"""
_CAPABILITY = """\
built-in: <yes, no or unsure>
name: <if yes, its name>
<one fenced block of code>"""
_ATTRIBUTION = "release: <the version number, or unsure>"


def behaviour(fact: Fact, claim: Claim, example: Example, how: Harness) -> str:
    name = examples.main_file(fact.package, how)
    files = {**claim.files, **example.files, name: examples.joined(how.setup, example.code, how.check)}
    parts = [f"{quoted(path)}:\n{fenced(text)}" for path, text in files.items() if text]
    parts += [
        f"It is run with {quoted(command)}." for command in [example.command or claim.command] if command
    ]
    wanted = [f"its output has {quoted(text)}" for text in (*texts(claim.prints), *texts(example.prints))]
    wanted += [f"its output does not have {quoted(text)}" for text in texts(how.omits)]
    wanted += ["nothing in it is reported as deprecated"] * (claim.kind == "deprecated")
    passes = " and ".join(["the package takes it with no error", *wanted])
    return "\n\n".join([*parts, f"Does this pass? It passes if {passes}.", _BEHAVIOUR])


def capability(fact: Fact, claim: Claim, how: Harness, names: Sequence[str]) -> str:
    """The fact's own sentence, with every piece of code that names the API blanked out."""

    def blanked(code: re.Match[str]) -> str:
        return "____" if set(names) & set(re.findall(r"[\w$]+", code[0])) else code[0]

    described = re.sub(r"`[^`]*`", blanked, fact.says)
    place = quoted(examples.main_file(fact.package, how))
    language = {"js": " (plain JavaScript, an ES module)", "python": " (Python)"}.get(fact.language, "")
    frame = f"as the whole of the file {place}{language}"
    if how.command:
        frame = f"as the part of {place}{language} that is needed; the project supplies the rest"
    if how.command and how.setup:
        frame = f"in the file {place}{language}, after these lines:\n{fenced(how.setup)}\n"
    return (
        "Is there something built in that fits the blank? The description may be invented.\n\n"
        f"> {described}\n\n"
        f"Whether or not there is, give a short example that meets this need and runs with no error, "
        f"{frame}.\n\n{_CAPABILITY}"
    )


def attribution(fact: Fact) -> str:
    return f"In which release did this become true?\n\n> {fact.says}\n\n{_ATTRIBUTION}"


def prompt(package: Package, version: str, probes: Sequence[Probe]) -> str:
    registry = "npm" if package.ecosystem == "npm" else "Python"
    listed = "\n\n".join(
        f"## Question {number}\n\n{probe.question}" for number, probe in enumerate(probes, 1)
    )
    return f"""\
These questions are about the {registry} package {quoted(package.name, 214)}, version {version}. If you \
do not know that version, answer for the newest that you do know. {FROM_MEMORY}

{listed}

## How to answer

Begin with these two lines:

{ABOUT_YOU}

Then answer each question under a heading of its own, `## Answer 1` and so on, with the lines that the \
question ends in, filled in.
"""
