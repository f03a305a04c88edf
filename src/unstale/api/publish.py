"""What a maintainer asks: the site and every other generated file, built or checked."""

from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from unstale.base.errors import BadInput, Refused
from unstale.base.files import pretty_json, read_bytes, write_atomically
from unstale.base.progress import silent
from unstale.base.text import count
from unstale.facts.corpus import Corpus
from unstale.facts.knowledge import Knowledge
from unstale.lab.runs import Runs, read_runs, summarise
from unstale.models.measured import RUNS, SUMMARY, Summary, shipped_runs
from unstale.project.settings import read_settings
from unstale.publish import folder as published
from unstale.publish.dangling import dangling_ids, dangling_links
from unstale.publish.documents import figures_block
from unstale.publish.gather import gather_index, subjects
from unstale.publish.index import Index
from unstale.publish.outputs import outputs
from unstale.publish.readme import with_figures

_COMMITTED_SCHEMAS = ("index.schema.json", "fact.schema.json")
_IN_RUNS = (SUMMARY, "boundaries", "batteries", "benchmarks")


class Published(Struct, frozen=True, kw_only=True):
    out: str
    libraries: int
    facts: int
    files: int
    changed: tuple[str, ...]
    """Written or removed; for a check, what would be."""
    problems: tuple[str, ...]
    notes: tuple[str, ...]


def publish(
    out: Path | str = "site",
    *,
    check: bool = False,
    corpus: Path | str | None = None,
    runs: Path | str | None = None,
) -> Published:
    """Build the site into `out`, and renew the generated files around it. `check` writes nothing.

    It runs nothing and asks no registry. A check reports a damaged record, where a build raises.
    """
    out = Path(out)
    own = [Path(folder) for folder in ([corpus] if corpus else read_settings(Path()).corpus)]
    whole, own_runs = Corpus(own), _own_runs(runs)
    if own and not Corpus(own, shipped=False).libraries:
        raise BadInput(f"{own[0]} holds no library. Facts belong in ECOSYSTEM/PACKAGE/facts/ inside it.")
    place = own_runs or (None if own else shipped_runs())
    try:
        found, summary = _read(place) if place else (Runs(), Summary())
        with Knowledge(Path(), _chosen(whole, own, found), True, silent) as knowledge:
            index = gather_index(knowledge, place or Path(), found, summary)
        problems, files = [*dangling_ids(index, whole)], outputs(index)
        beside = dict(_beside(index, files))
    except (BadInput, Refused) as error:
        if not check:
            raise
        return Published(
            out=str(out), libraries=0, facts=0, files=0, changed=(), problems=(str(error),), notes=()
        )
    problems += dangling_links(files)
    if own_runs and (found != Runs() or (own_runs / SUMMARY).exists()):
        beside[own_runs / SUMMARY] = pretty_json(summary)
    stale = [p for p, data in beside.items() if not (p.exists() and published.is_same(read_bytes(p), data))]
    is_skipped = check and not out.exists()
    todo = published.Difference([], [], []) if is_skipped else published.difference(out, files)
    if todo.foreign:
        more = f" and {count(len(todo.foreign) - 1, 'other file')}" * (len(todo.foreign) > 1)
        problems.append(f"unstale did not make {out / todo.foreign[0]}{more}, and will not replace it.")
        if not check:
            raise Refused(f"{problems[-1]} Move it, or give another --out. Nothing was written.")
    if not check:
        published.update(out, files, todo)
        for path in stale:
            write_atomically(path, beside[path])
    return Published(
        out=str(out),
        libraries=len(index.libraries),
        facts=index.fact_count,
        files=len(files),
        changed=tuple(path.as_posix() for path in (*stale, *(out / n for n in (*todo.write, *todo.remove)))),
        problems=tuple(problems),
        notes=(*knowledge.notes, *[f"There is no folder {out}, so it was not compared."] * is_skipped),
    )


def _own_runs(given: Path | str | None) -> Path | None:
    """Other tools write to ./runs too, so it counts only if it has something of ours."""
    if given and not Path(given).is_dir():
        raise BadInput(
            f"{given} is not a folder. Give the folder that holds boundaries/, batteries/ or benchmarks/."
        )
    if given:
        return Path(given)
    return Path(RUNS) if any(Path(RUNS, name).exists() for name in _IN_RUNS) else None


def _read(folder: Path) -> tuple[Runs, Summary]:
    """Records can each fit their schema and still not fit together, as a score that lacks a mark."""
    try:
        runs = read_runs(folder)
        return runs, summarise(runs)
    except (ValueError, LookupError) as error:
        raise BadInput(
            f"The records in {folder} do not fit together ({error}). Restore what was edited."
        ) from error


def _chosen(whole: Corpus, own: list[Path], runs: Runs) -> Corpus:
    """The user's libraries alone, and the shipped ones that their runs are about."""
    if not own:
        return whole
    chosen, named = Corpus(own, shipped=False), {package for _, package in subjects(runs)}
    folders = {library.folder for library in chosen.libraries}
    chosen.libraries += [one for one in whole.libraries if one.package in named and one.folder not in folders]
    return chosen


def _beside(index: Index, files: dict[str, bytes]) -> Iterator[tuple[Path, bytes]]:
    """A README that has the markers, and in unstale's own repository the schemas that it commits."""
    for path in sorted(Path().glob("[rR][eE][aA][dD][mM][eE].[mM][dD]")):
        if path.is_file() and (text := with_figures(read_bytes(path), figures_block(index), path)):
            yield path, text
    if Path("src/unstale/publish").is_dir():
        yield from ((Path("docs", name), files[f"schemas/{name}"]) for name in _COMMITTED_SCHEMAS)
