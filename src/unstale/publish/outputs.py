"""Every file of the published folder, from the index alone. Pure but for reading the site's own assets."""

from collections import defaultdict
from pathlib import Path

from unstale.base.files import pretty_json, read_text
from unstale.publish.documents import library_documents, llms_txt
from unstale.publish.index import Index
from unstale.publish.places import Places
from unstale.publish.schemas import RECORDS, schema
from unstale.publish.search import search_script
from unstale.publish.site import pages

_ASSETS = ("site.css", "figures.css", "filter.js", "search.js", "icon.svg")


def outputs(index: Index) -> dict[str, bytes]:
    to, runs = Places.of(index), defaultdict(list)
    for run in index.benchmarks:
        runs[run.draw.pool.terms.package].append(run)
    texts = dict(pages(index, to))
    for shelf in index.libraries:
        texts.update(library_documents(shelf, runs[shelf.package], to))
    texts |= {f"assets/{name}": read_text(Path(__file__).with_name("assets") / name) for name in _ASSETS}
    # Without .nojekyll, GitHub Pages turns a rules file, which has front matter, into a page.
    texts |= {
        "llms.txt": llms_txt(index, to),
        "assets/search-data.js": search_script(index, to),
        ".nojekyll": "",
    }
    files = {path: text.encode() for path, text in texts.items()}
    files |= {f"schemas/{name}.schema.json": pretty_json(schema(name)) for name in RECORDS}
    return dict(sorted({**files, "index.json": pretty_json(index)}.items()))
