"""Ids and links that point nowhere."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from functools import cache

from unstale.ecosystems.package import Package
from unstale.facts.corpus import Corpus
from unstale.lab.bench.task import read_task
from unstale.publish.index import Drawn, Index

# Quotes in text are escaped, so these match only what a template wrote.
_LINK = re.compile(rb' (?:href|src|action)="(?!https?://)([^"]*)"')
_ID = re.compile(rb' id="([^"]*)"')
_LISTED = re.compile(rb"^- \[(?:\\.|[^\]\\])*\]\(([^)]*)\)", re.MULTILINE)


def dangling_ids(index: Index, corpus: Corpus) -> Iterator[str]:
    """A fact that waits for its audit still has its id. One that a draw only passed over may be deleted."""
    known = {(library.package, name) for library in corpus.libraries for name in library.paths}

    def missing(where: str, package: Package, names: set[str]) -> Iterator[str]:
        for name in sorted(name for name in names if (package, name) not in known):
            yield f"{where} names the fact {name!r} of {package}, which the corpus does not have."

    for sat in index.batteries:
        battery = sat.battery
        yield from missing(f"The battery {sat.id}", battery.package, {probe.fact for probe in battery.probes})
        for key in sorted({f"{draw.model}/{draw.twin}" for draw in sat.draws} - sat.replies.keys()):
            yield f"The battery {sat.id} has a score for {key}, and no answer in exchanges.jsonl."
    for run in index.benchmarks:
        tasks = (
            {task.fact for task in run.gate.tasks if task.kind == "A" or not task.refusal}
            if run.gate
            else set()
        )
        yield from missing(
            f"The benchmark {run.id}", run.draw.pool.terms.package, {*run.draw.seating.drawn, *tasks}
        )
        for cell in () if isinstance(run, Drawn) else run.cells:
            if any(not turn.reply and turn.exclusion != "abandoned" for turn in cell.turns):
                yield f"The benchmark {run.id} has a round of {cell.key}, and no answer in exchanges.jsonl."
    for library in corpus.libraries:
        for path in sorted(library.folder.glob("tasks/*.[tT][oO][mM][lL]")):
            yield from missing(f"The task {path.stem}", library.package, {read_task(path).near or path.stem})


def dangling_links(files: Mapping[str, bytes]) -> Iterator[str]:
    ids = cache(lambda path: set(_ID.findall(files[path])))

    @cache
    def resolved(folder: str, target: bytes) -> str:
        return posixpath.normpath(posixpath.join(folder, target.decode()))

    for path, content in files.items():
        pattern = _LINK if path.endswith(".html") else _LISTED if path == "llms.txt" else None
        for link in dict.fromkeys(pattern.findall(content) if pattern else ()):
            target, _, fragment = link.partition(b"#")
            page = resolved(posixpath.dirname(path), target.partition(b"?")[0]) if target else path
            if not link or page not in files or (fragment and fragment not in ids(page)):
                yield f"{path} links to {link.decode()!r}, which is not there."
