"""A subject taken apart, and spelled as code in its ecosystem would spell it.

Beyond the readers' syntax, `()` may follow a name, for what a call returns: `msw:setupWorker().start`.
"""

import re
from typing import Self

from msgspec import Struct

from unstale.ecosystems.package import Ecosystem

_SUBJECT = r"(?a)([\w@][\w@./~-]{0,150}):((?:[\w$]{1,80}(?:\(\))?\.){0,8}[\w$]{1,80})?(?:\(([\w$-]{1,80})\))?"


class Subject(Struct, frozen=True):
    module: str
    names: tuple[str, ...] = ()
    keyword: str | None = None

    @classmethod
    def parse(cls, text: str) -> Self | None:
        """None for anything but plain names, so that a package cannot smuggle words in as one."""
        match = re.fullmatch(_SUBJECT, text)
        return cls(match[1], tuple(match[2].split(".")) if match[2] else (), match[3]) if match else None

    @classmethod
    def of(cls, text: str) -> Self:
        if not (subject := cls.parse(text)):
            raise ValueError(f"{text!r} is not a subject")
        return subject

    @property
    def path(self) -> str:
        return f"{self.module}:{'.'.join(self.names)}"

    @property
    def leaf(self) -> str:
        """The word that changed."""
        return self.keyword or (self.names[-1] if self.names else re.split(r"[./]", self.module)[-1])

    @property
    def parent(self) -> "Subject":
        """The class or module that has the last name."""
        return Subject(self.module, self.names[:-1])

    @property
    def owner(self) -> str | None:
        """The class that has the member, or the function that has the keyword."""
        above = self.names if self.keyword else self.names[:-1]
        return above[-1].removesuffix("()") if above else None

    def depth(self, ecosystem: Ecosystem) -> int:
        """How far below the package's top the module is."""
        if ecosystem == "pypi":
            return self.module.count(".")
        return self.module.count("/") - self.module.startswith("@")

    def code(self, ecosystem: Ecosystem) -> str:
        """`httpx.Client(proxies=…)`, or `generateText({ maxTokens })` without its module."""
        if ecosystem == "pypi":
            return ".".join((self.module, *self.names)) + (f"({self.keyword}=…)" if self.keyword else "")
        own_name = re.sub(r"\W+(\w)", lambda letter: letter[1].upper(), self.module.rpartition("/")[2])
        names = ".".join(self.names)
        names = re.sub(r"^default\b", own_name, names) if names != "default" or self.keyword else names
        return (names or self.module) + (f"({{ {self.keyword} }})" if self.keyword else "")

    def __str__(self) -> str:
        return self.path + (f"({self.keyword})" if self.keyword else "")
