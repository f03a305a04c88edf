"""What the browser searches. It is a script and not JSON, since a page opened from disk may not fetch."""

import json
from collections.abc import Iterator

from unstale.base.text import count
from unstale.publish import wording
from unstale.publish.index import Index
from unstale.publish.markup import unmarked
from unstale.publish.places import Places


def search_script(index: Index, to: Places) -> str:
    rows = json.dumps(list(_rows(index, to)), separators=(",", ":"))
    return "window.unstaleSearch = " + rows.replace("<", "\\u003c").replace(">", "\\u003e") + ";\n"


def _rows(index: Index, to: Places) -> Iterator[dict[str, object]]:
    """`more` is searched and not shown. `signs` are parts of an error that name the fact outright."""
    for shelf in index.libraries:
        package = shelf.package
        text = f"{count(len(shelf.facts), 'fact')}, measured up to {shelf.version}."
        yield _row(to.library(package), package.name, f"{package.ecosystem} library", text)
        for entry in shelf.facts:
            fact = entry.fact
            where = f"{package.name} {fact.when or ''}".strip() + f" · {fact.kind.replace('-', ' ')}"
            more = [fact.id, package.ecosystem, *fact.symbols, fact.stale, fact.current]
            row = _row(to.fact(package, fact.id), fact.api, where, fact.says)
            yield row | {"more": " ".join([*more, entry.measurement.error]), "signs": fact.fails_with}
    for model in index.models:
        if model.has_runs:
            yield _row(to.model(model.name), model.name, "model", "Its boundaries, findings and runs.")
    for run in index.benchmarks:
        yield _row(to.benchmark(run.id), run.id, "benchmark", wording.summary(run))


def _row(url: str, title: str, where: str, text: str) -> dict[str, object]:
    return {"url": url, "title": title, "where": where, "text": unmarked(text), "more": "", "signs": ()}
