"""What each tool takes. One record gives both the schema that an agent reads and the check of its call."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

Language = Literal["python", "javascript", "typescript", "jsx", "tsx", "vue", "svelte", "css", "prisma"]

MAX_TEXT = 200_000

_PACKAGE = "`npm:zod` or `pypi:numpy`. A bare name works where the project or the corpus has it."
_Version = Annotated[str, Meta(max_length=100, description="An exact release. Default: the project's own.")]
_Package = Annotated[str, Meta(min_length=1, max_length=220, description=_PACKAGE)]
_OnlyPackage = Annotated[str, Meta(max_length=220, description=f"Only this package: {_PACKAGE}")]


class Arguments(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class GetCorrections(Arguments, frozen=True):
    package: _Package
    version: _Version = ""
    model: Annotated[
        str, Meta(max_length=300, description="Your model id. It decides how far back the changes go.")
    ] = ""
    topic: Annotated[
        str, Meta(max_length=500, description="What the code has to do, in plain words, or an API's name.")
    ] = ""
    budget: Annotated[int, Meta(ge=600, le=50_000, description="The most characters of facts.")] = 4000


class LookupApi(Arguments, frozen=True):
    package: _Package
    symbol: Annotated[
        str,
        Meta(
            min_length=1,
            max_length=300,
            description="Such as `z.iban`, `DataFrame.append`, or `Client(proxies)` for an option.",
        ),
    ]
    version: _Version = ""


class CheckCode(Arguments, frozen=True):
    code: Annotated[
        str,
        Meta(max_length=MAX_TEXT, description="Source text with its imports. Needs `path` or `language`."),
    ] = ""
    path: Annotated[
        str,
        Meta(
            max_length=1000,
            description="A file or folder of the project. With `code`, the name that the text would have.",
        ),
    ] = ""
    language: Language | None = None
    package: Annotated[
        str, Meta(max_length=220, description="A package to judge even if the project does not have it.")
    ] = ""
    version: _Version = ""


class ExplainError(Arguments, frozen=True):
    error: Annotated[
        str,
        Meta(min_length=1, max_length=MAX_TEXT, description="A traceback, or a build's or test's output."),
    ]
    package: _OnlyPackage = ""
    version: _Version = ""


class DatasetStats(Arguments, frozen=True):
    package: _OnlyPackage = ""
