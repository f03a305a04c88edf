"""What a curator asks: dating changes, and proving facts."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast, get_args

from unstale.api.naming import corpus_of, package_named, project_folder, version_span
from unstale.base.errors import BadInput, UnstaleError
from unstale.base.progress import Progress, silent

if TYPE_CHECKING:
    from unstale.ecosystems.package import Package
    from unstale.facts.audit import Audited
    from unstale.facts.corpus import Library
    from unstale.ladder.profile import Profile
    from unstale.ladder.rig import Rig
    from unstale.surface.build import Summary


def mine(
    packages: Sequence[str],
    *,
    low: str | None = None,
    high: str | None = None,
    every: bool = False,
    write: bool = False,
    corpus: Path | None = None,
    scheduler: str | None = None,
    offline: bool = False,
    progress: Progress = silent,
    note: Callable[[str], None] = lambda text: None,
) -> dict[Package, Summary | UnstaleError]:
    """Build each package's history, by default over its library's range. `write` stores it.

    One package's failure is its result, and the others go on.
    """
    from unstale.facts.corpus import Corpus, Library
    from unstale.facts.examples import library_companions
    from unstale.surface.build import build_history, summarise
    from unstale.surface.history import save_history
    from unstale.surface.live import LiveSource

    known = Corpus([corpus] * corpus.is_dir(), shipped=False) if corpus else corpus_of(Path.cwd())
    named = list(dict.fromkeys(package_named(text, known) for text in packages))
    if len(named) > 1 and (low or high):
        raise BadInput("--from and --to fit one package. For several, set `from` and `to` in library.toml.")

    def mine_one(rig: Rig, package: Package) -> Summary | UnstaleError:
        library = next(iter(known.of(package)), None) or Library.within(_own_corpus(corpus), package)
        try:
            span, settings = version_span(package, low, high), library.settings
            ladder = rig.ladder(package, *span).asked_range(*span)
            ladder = ladder.between(None if low else settings.first, None if high else settings.last)
            source = LiveSource(rig, ladder, (), partial(library_companions, package, settings))
            history = build_history(source, "all" if every else "sampled")
        except UnstaleError as error:
            rig.go_on()
            return error
        if write:
            save_history(history, library.history_path)
        return summarise(package, history, library.history_path if write else None)

    with _rig(scheduler, offline, progress, note) as rig:
        if scheduler is None:
            rig.backend()
        return dict(zip(named, rig.each_package(partial(mine_one, rig), named), strict=True))


def bisect(
    package: str,
    file: Path | str,
    *,
    low: str | None = None,
    high: str | None = None,
    every: bool = False,
    companions: Sequence[str] = (),
    types: bool = False,
    timeout: float = 20,
    folder: Path | str = ".",
    offline: bool = False,
    progress: Progress = silent,
) -> Profile:
    """Run a script on a package's releases, from `low` to `high`, and find where its outcome flips."""
    from unstale.ladder import bisect as bisecting
    from unstale.ladder.rig import Rig

    root = project_folder(folder)
    named = package_named(package, root=root)
    snippet = bisecting.read_script(named, Path(folder, file), timeout, types)
    span = version_span(named, low, high)
    with Rig(root, offline, progress) as rig:
        return bisecting.bisect(rig, named, snippet, span, "all" if every else "sampled", companions)


def audit(
    packages: Sequence[str] = (),
    *,
    facts: Sequence[str] = (),
    every: bool = False,
    write: bool = False,
    corpus: Path | None = None,
    scheduler: str | None = None,
    offline: bool = False,
    progress: Progress = silent,
    note: Callable[[str], None] = lambda text: None,
) -> list[Audited]:
    """Run facts' examples along their ladders. `write` records those that are confirmed."""
    from unstale.facts import audit as auditing

    libraries = _libraries(packages, corpus)
    if unknown := sorted(set(facts).difference(*(library.paths for library in libraries))):
        raise BadInput(
            f"No fact has the id {unknown[0]!r}. An id is the name of a file in facts/, less its ending."
        )

    def audit_one(rig: Rig, library: Library) -> list[Audited]:
        if not (chosen := [fact_id for fact_id in library.paths if fact_id in facts or not facts]):
            return []
        audited = auditing.audit(rig, library, chosen, "all" if every else "sampled")
        if write:
            auditing.record(library, rig.ladder(library.package), audited)
        return audited

    with _rig(scheduler, offline, progress, note) as rig:
        return [fact for audited in rig.each_package(partial(audit_one, rig), libraries) for fact in audited]


def lint_facts(packages: Sequence[str] = (), *, corpus: Path | None = None) -> dict[Path, list[str]]:
    """The problems of each fact's file, which is an empty list for a sound one."""
    from unstale.facts import lint

    found = {}
    for library in _libraries(packages, corpus):
        for fact_id, path in library.paths.items():
            found[path] = lint.problems(library, fact_id)
            if not found[path] and not lint.is_measured(library, fact_id):
                found[path].append(
                    "it is not served until `unstale audit --write` confirms it as it now stands"
                )
    return found


def new_fact(package: str, fact_id: str, *, kind: str = "removed", corpus: Path | None = None) -> Path:
    """Start a fact in `corpus`: by default the first in the settings, or else `./corpus`."""
    from unstale.facts import scaffold
    from unstale.facts.fact import Kind

    if kind not in get_args(Kind):
        raise BadInput(f"{kind!r} is not a kind of fact. Use one of: {', '.join(get_args(Kind))}.")
    return scaffold.new_fact(_own_corpus(corpus), package_named(package), fact_id, cast(Kind, kind))


def fact_schema() -> dict[str, Any]:
    """The JSON Schema of a fact's file."""
    import msgspec

    from unstale.facts.claim import Claim

    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **msgspec.json.schema(Claim)}


def _rig(scheduler: str | None, offline: bool, progress: Progress, note: Callable[[str], None]) -> Rig:
    if scheduler is None:
        from unstale.ladder.rig import Rig

        return Rig(offline=offline, progress=progress)
    if offline:
        raise BadInput("--scheduler needs the network, and --offline forbids it. Give one of the two.")
    try:
        from unstale.ladder.cluster.rig import ClusterRig
    except ImportError as error:
        raise BadInput(
            f"--scheduler needs Dask ({error}). Install it with `pip install 'unstale[cluster]'`."
        ) from None
    return ClusterRig(scheduler, progress, note)


def _own_corpus(given: Path | None) -> Path:
    from unstale.project.settings import read_settings

    return given or Path(next(iter(read_settings(Path()).corpus), "corpus"))


def _libraries(packages: Sequence[str], own: Path | None) -> list[Library]:
    """With `own`, the libraries of that folder alone. With no packages, the user's own if there are any."""
    from unstale.facts.corpus import Corpus

    corpus = Corpus([own], shipped=False) if own else corpus_of(Path())
    wanted = [package_named(text, corpus) for text in packages]
    if missing := [package for package in wanted if not corpus.of(package)]:
        raise BadInput(f"The corpus has no facts about {missing[0]}. Start one with `unstale fact new`.")
    if not corpus.libraries:
        raise BadInput(f"{own} holds no library. Facts belong in ECOSYSTEM/PACKAGE/facts/ inside it.")
    if wanted:
        return [library for library in corpus.libraries if library.package in wanted]
    return [library for library in corpus.libraries if not library.is_shipped] or corpus.libraries
