"""`dataset_stats`: what the corpus covers, counted from the facts that it serves."""

from collections import Counter
from collections.abc import Iterator

from unstale import __version__
from unstale.base.text import count
from unstale.ecosystems.package import Package
from unstale.serve.mcp.answers import LibraryStats, Stats
from unstale.serve.mcp.arguments import DatasetStats
from unstale.serve.mcp.call import Call
from unstale.serve.mcp.targets import as_text, package_named

_OTHERS = "Any other npm or PyPI package is mined from its releases when it is first asked about."


def dataset_stats(call: Call, asked: DatasetStats) -> tuple[Stats, str]:
    return call.kept(asked, lambda: _answer(call, asked))


def _answer(call: Call, asked: DatasetStats) -> tuple[Stats, str]:
    packages = sorted({library.package for library in call.knowledge.corpus.libraries})
    if asked.package.strip():
        packages = [package_named(call, asked.package)]
    facts = [fact for package in packages for fact in call.knowledge.curated(package)]
    libraries = (_library(call, package) for package in packages)
    answer = Stats(
        unstale=__version__,
        facts=len(facts),
        by_severity=dict(sorted(Counter(fact.severity for fact in facts).items())),
        by_evidence=dict(sorted(Counter(fact.evidence for fact in facts).items())),
        libraries=tuple(sorted(libraries, key=lambda library: not library.in_project)),
        benchmarks=tuple(run for package in packages for run in call.benchmarks(package)),
        notes=(_OTHERS,),
    )
    return answer, as_text((), _lines(answer), answer.notes)


def _library(call: Call, package: Package) -> LibraryStats:
    ladder = call.knowledge.audited_ladder(package)
    own = (found.version or found.range or "*" for found in call.dependencies if found.package == package)
    return LibraryStats(
        package=str(package),
        facts=len(call.knowledge.curated(package)),
        releases=len(ladder.releases) if ladder else 0,
        newest=ladder.newest() if ladder else "",
        history=any(library.history_path.exists() for library in call.knowledge.corpus.of(package)),
        in_project=tuple(dict.fromkeys(own)),
    )


def _lines(answer: Stats) -> Iterator[str]:
    shares = ", ".join(
        f"{n} {name}" for name, n in (*answer.by_severity.items(), *answer.by_evidence.items())
    )
    total = f"unstale {answer.unstale} has {count(answer.facts, 'curated fact')}"
    yield f"{total} ({shares})." if shares else f"{total}."
    for library in answer.libraries:
        line = f"- {library.package}: {count(library.facts, 'fact')}"
        line += f", {count(library.releases, 'release')} listed, up to {library.newest}" * bool(
            library.newest
        )
        line += ", with a history of its API" * library.history
        yield line + f"; this project has {', '.join(library.in_project)}" * bool(library.in_project)
    yield from (f"{run.package}: {run}" for run in answer.benchmarks)
