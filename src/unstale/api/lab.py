"""What a researcher asks: what a model believes, and whether a correction helps. Records go into ./runs."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from pathlib import Path
from typing import Self

from unstale.api.naming import corpus_of, package_named, version_span
from unstale.base.errors import BadInput, Refused
from unstale.base.progress import Progress, silent
from unstale.ecosystems.package import Package
from unstale.facts.knowledge import Knowledge
from unstale.lab import windows
from unstale.lab.battery import run as batteries
from unstale.lab.battery.records import Battery
from unstale.lab.battery.results import Ledger, Taken, ledger
from unstale.lab.bench import draw as drawing
from unstale.lab.bench import pool as pooling
from unstale.lab.bench import run as benchmarks
from unstale.lab.bench.gate import Gate, Unwritten
from unstale.lab.bench.report import Complete, InProgress
from unstale.lab.boundary.reading import Recognition
from unstale.lab.boundary.run import Unanswered, measure_boundary
from unstale.lab.libraries import curated_packages, libraries_of
from unstale.lab.runs import read_runs, write_summary
from unstale.lab.store import Kind, Run
from unstale.lab.subjects.asking import Pending, Sitting
from unstale.models.measured import RUNS, Method, read_summary, shipped_runs
from unstale.models.names import known_model, model_name


class Lab:
    """Use it in a `with` block."""

    def __init__(self, offline: bool = False, progress: Progress = silent) -> None:
        self.runs = Path(RUNS)
        self._knowledge = Knowledge(Path.cwd(), corpus_of(Path.cwd()), offline, progress)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._knowledge.__exit__()

    def package(self, text: str) -> Package:
        return package_named(text, self._knowledge.corpus)

    def run(self, kind: Kind, run_id: str) -> Run:
        return Run(self.runs, kind, run_id)

    def run_to_read(self, kind: Kind, run_id: str) -> Run:
        """The user's run of that id, or else the shipped one."""
        own, shipped = self.run(kind, run_id), Run(shipped_runs(), kind, run_id)
        return shipped if shipped.folder.is_dir() and not own.folder.is_dir() else own

    def boundary(
        self, package: str, sitting: Sitting, low: str | None, high: str | None, run_id: str | None
    ) -> Recognition | Unanswered:
        named = self.package(package)
        with self._summed_up():
            return measure_boundary(
                self._knowledge, self.runs, named, version_span(named, low, high), run_id, sitting
            )

    def register_battery(self, run_id: str, design: batteries.Design) -> tuple[Battery, list[str]]:
        return batteries.register(self._knowledge, self.run("batteries", run_id), design)

    def score_battery(self, run_id: str) -> tuple[Taken, Ledger]:
        """The ledger is over all batteries, since a miss in one may have been charged in another."""
        run = self.run_to_read("batteries", run_id)
        with self._summed_up():
            taken = batteries.score(self._knowledge, run)
        return taken, ledger(read_runs(run.runs, self.notes).batteries)

    def windows(self) -> list[windows.Window]:
        ladders = read_runs(shipped_runs()).ladders() | read_runs(self.runs, self.notes).ladders()
        for package in curated_packages(self._knowledge):
            ladders[package] = libraries_of(self._knowledge, package)[0].ladder
        return windows.windows(read_summary(self.runs), ladders)

    def terms(
        self,
        package: Package,
        model: str,
        after_cutoff: bool,
        cutoff: tuple[str | None, str | None],
        method: Method | None,
        is_survey: bool = False,
    ) -> pooling.Terms:
        summary, name = read_summary(self.runs), model_name(model)
        if is_survey and not (cutoff[0] or known_model(name) or name in summary.cutoffs):
            cutoff = date.today().isoformat(), "none is known"
            self.notes.append(
                f"No cutoff is known for {name}, so this month stands in. A draw needs --cutoff."
            )
        return pooling.Terms(
            package=package,
            model=name,
            side="after-cutoff" if after_cutoff else "before-cutoff",
            cutoff=pooling.cutoff_of(model, summary, *cutoff),
            boundary=pooling.top_boundary(summary, name, package, method),
        )

    def pairs(self, packages: Sequence[str], models: Sequence[str]) -> list[tuple[Package, str]]:
        measured = sorted({boundary.model for boundary in read_summary(self.runs).boundaries})
        if not (models or measured):
            raise BadInput("No model has been measured yet. Name one with --model.")
        named = [*map(self.package, packages)] or [*curated_packages(self._knowledge)]
        return [(package, model) for model in models or measured for package in named]

    def survey(self, terms: pooling.Terms, seats: int) -> pooling.Survey:
        libraries_of(self._knowledge, terms.package)
        return pooling.survey(pooling.pool(terms, self._knowledge.curated(terms.package)), seats)

    def draw(
        self, run_id: str, terms: pooling.Terms | None, seats: int
    ) -> tuple[drawing.Draw, drawing.Drift]:
        """A draw that exists is only shown, with how its pool has changed."""
        run = self.run("benchmarks", run_id)
        if terms and run.has(drawing.DRAW):
            self.notes.append(
                f"{run_id} was drawn before, and other options do not change it. A new --id does."
            )
        elif terms:
            drawing.freeze(self._knowledge, run, terms, seats)
        draw = drawing.read_draw(run if terms else self.run_to_read("benchmarks", run_id))
        frozen = draw.pool.terms
        if terms and (terms.package, terms.model, terms.side) != (frozen.package, frozen.model, frozen.side):
            raise Refused(
                f"{run_id} is the {frozen.side} draw of {frozen.package} for {frozen.model}. Give a new --id."
            )
        return draw, drawing.drift(self._knowledge, draw)

    def gate(self, run_id: str) -> Gate | Unwritten:
        return benchmarks.gate(self._knowledge, self.run("benchmarks", run_id))

    def run_cells(
        self, run_id: str, sitting: Sitting, abandon: bool
    ) -> tuple[InProgress | Complete, Pending]:
        with self._summed_up():
            return benchmarks.run_cells(self._knowledge, self.run("benchmarks", run_id), sitting, abandon)

    @contextmanager
    def _summed_up(self) -> Iterator[None]:
        """A damaged record of another run must not hide this one's result."""
        yield
        write_summary(self.runs, self.notes)

    @property
    def notes(self) -> list[str]:
        return self._knowledge.notes
