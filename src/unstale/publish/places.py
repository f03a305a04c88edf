"""Where each thing is published. A name from a record becomes a path here, and nowhere else."""

import re
from collections import Counter
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from unstale.advise.export import RULE_ENDINGS, RuleFormat
from unstale.base.digest import digest
from unstale.ecosystems.package import Package
from unstale.lab.bench.records import CellKey
from unstale.publish.index import Index

_PLAIN = re.compile(r"[a-z0-9@][a-z0-9._+@-]{0,99}(?<!\.)")
_TAKEN = re.compile(r"index|(?:con|prn|aux|nul|com\d|lpt\d)(?:\..*)?|.*\.html")


def segment(name: str) -> str:
    """Safe in a URL and on any file system, also one that ignores case. Two names never share one."""
    if _PLAIN.fullmatch(name) and not _TAKEN.fullmatch(name):
        return name
    return "-".join([*re.findall(r"[a-z0-9]+", name[:80].lower()), digest(name)[:8]])


class Places(Struct, frozen=True):
    """Paths from one page. A library, a fact or a model that has no page gives an empty one."""

    names: dict[Package, str]
    facts: frozenset[tuple[Package, str]]
    models: frozenset[str]
    root: str = ""

    @classmethod
    def of(cls, index: Index) -> Self:
        """A name that both ecosystems have is told apart by its ecosystem, as `npm-langchain`."""
        packages = [shelf.package for shelf in index.libraries]
        uses = Counter(package.slug for package in packages)
        names = {p: p.slug if uses[p.slug] == 1 else f"{p.ecosystem}-{p.slug}" for p in packages}
        uses = Counter(names.values())
        return cls(
            {p: segment(name if uses[name] == 1 else str(p)) for p, name in names.items()},
            frozenset((shelf.package, entry.fact.id) for shelf in index.libraries for entry in shelf.facts),
            frozenset(model.name for model in index.models if model.has_runs),
        )

    def seen_from(self, path: str) -> Self:
        return replace(self, root="../" * path.count("/"))

    def page(self, path: str) -> str:
        return self.root + path

    def library(self, package: Package) -> str:
        return self.page(f"libraries/{self.names[package]}.html") if package in self.names else ""

    def fact(self, package: Package, fact_id: str) -> str:
        is_there = (package, fact_id) in self.facts
        return self.page(f"facts/{self.names[package]}/{segment(fact_id)}.html") if is_there else ""

    def pack(self, package: Package) -> str:
        return self.page(f"corrections/{self.names[package]}.md")

    def rules(self, package: Package, form: RuleFormat = "claude") -> str:
        folder = "rules" if form == "claude" else f"rules/{form}"
        return self.page(f"{folder}/{self.names[package]}{RULE_ENDINGS[form]}")

    def model(self, name: str) -> str:
        return self.page(f"models/{segment(name)}.html") if name in self.models else ""

    def quiz(self, run_id: str) -> str:
        return self.page(f"boundaries/{segment(run_id)}.html")

    def quiz_draw(self, run_id: str, twin: str) -> str:
        return self.page(f"boundaries/{segment(run_id)}/{segment(twin)}.html")

    def battery(self, run_id: str) -> str:
        return self.page(f"batteries/{segment(run_id)}.html")

    def battery_draw(self, run_id: str, model: str, twin: str) -> str:
        return self.page(f"batteries/{segment(run_id)}/{segment(model)}--{segment(twin)}.html")

    def benchmark(self, run_id: str) -> str:
        return self.page(f"benchmarks/{segment(run_id)}.html")

    def context(self, run_id: str, arm: str) -> str:
        return self.page(f"benchmarks/{segment(run_id)}/contexts/{arm.lower()}.html")

    def task(self, run_id: str, task: str) -> str:
        return self.page(f"benchmarks/{segment(run_id)}/tasks/{segment(task)}.html")

    def cell(self, run_id: str, key: CellKey) -> str:
        name = f"{segment(key.task)}--{key.arm.lower()}-{key.draw}"
        return self.page(f"benchmarks/{segment(run_id)}/cells/{name}.html")
