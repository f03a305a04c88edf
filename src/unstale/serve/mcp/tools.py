"""The table of tools. A tool's own module is imported at its first call, which keeps start-up short."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

import msgspec

from unstale.base.errors import BadInput
from unstale.base.text import one_line
from unstale.serve.mcp import answers, arguments

if TYPE_CHECKING:
    from unstale.serve.mcp.call import Call


PACKS = "unstale://packs"


class Tool(msgspec.Struct, frozen=True):
    """`module` has a function of the tool's name, from a call and its arguments to an answer and its text."""

    name: str
    module: str
    takes: type[arguments.Arguments]
    gives: type[answers.Part]
    about: str

    def parse(self, given: dict[str, Any]) -> arguments.Arguments:
        """Models send null for what they mean to leave out, and numbers as text."""
        try:
            return msgspec.convert(
                {k: v for k, v in given.items() if v is not None}, self.takes, strict=False
            )
        except (msgspec.ValidationError, UnicodeError) as error:
            names = ", ".join(self.takes.__struct_fields__)
            raise BadInput(f"{one_line(str(error))}. The arguments of {self.name} are {names}.") from None

    def run(self, call: "Call", asked: arguments.Arguments) -> tuple[answers.Part, str]:
        function = getattr(import_module(f"{__package__}.{self.module}"), self.name)
        answer: tuple[answers.Part, str] = function(call, asked)
        return answer


TOOLS = (
    Tool(
        "get_corrections",
        "corrections",
        arguments.GetCorrections,
        answers.Corrections,
        "What changed in an npm or PyPI package that your training may have missed, for the version in this "
        "project, most important first. With `topic`, the few facts about one task, with code that was run.",
    ),
    Tool(
        "lookup_api",
        "lookup",
        arguments.LookupApi,
        answers.Lookup,
        "Whether a function, class, member or option exists in the project's version of a package: its "
        "parameters, the releases that added, deprecated or removed it, and what replaces it.",
    ),
    Tool(
        "check_code",
        "checking",
        arguments.CheckCode,
        answers.Checked,
        "Finds APIs that are removed, deprecated or too new for the project's versions, in source text or in "
        "the project's files. The code is not run, and nothing is changed.",
    ),
    Tool(
        "explain_error",
        "explaining",
        arguments.ExplainError,
        answers.Explained,
        "The change in a dependency that lies behind an error or a warning, and what to write instead.",
    ),
    Tool(
        "dataset_stats",
        "stats",
        arguments.DatasetStats,
        answers.Stats,
        "Which libraries have curated facts, how many, on what evidence, and up to which release.",
    ),
)


def schema_of(record: type) -> dict[str, Any]:
    """With every `$ref` written out, since the protocol wants `type: object` at the top."""
    whole = msgspec.json.schema(record)

    def inlined(node: Any) -> Any:
        if isinstance(node, list):
            return [inlined(item) for item in node]
        if not isinstance(node, dict):
            return node
        if "$ref" in node:
            return inlined(whole["$defs"][node["$ref"].rpartition("/")[2]])
        return {key: inlined(value) for key, value in node.items() if key not in ("title", "default")}

    schema: dict[str, Any] = inlined(whole)
    return schema
