"""Charge windows: for each subject and package, the releases that it should know and does not. Pure."""

from collections.abc import Mapping, Sequence

from msgspec import Struct

from unstale.base.errors import BadInput
from unstale.ecosystems.package import Package
from unstale.ecosystems.release import Ladder
from unstale.lab.bench.pool import Cutoff, Top, cutoff_of, top_boundary
from unstale.models.measured import Boundary, Summary


class Window(Struct, frozen=True, kw_only=True):
    model: str
    package: Package
    boundaries: tuple[Boundary, ...]
    """One for each method."""
    above: Top
    cutoff: Cutoff | None
    releases: tuple[str, ...]
    """Above the highest boundary, and out before the cutoff's month."""

    @property
    def span(self) -> str:
        if not self.releases:
            return "empty" if self.cutoff else "unknown"
        return " to ".join(dict.fromkeys((self.releases[0], self.releases[-1])))


def windows(summary: Summary, ladders: Mapping[Package, Ladder]) -> list[Window]:
    found = []
    for model, package in sorted({(boundary.model, boundary.package) for boundary in summary.boundaries}):
        top, ladder = top_boundary(summary, model, package), ladders.get(package)
        try:
            cutoff = cutoff_of(model, summary)
        except BadInput:
            cutoff = None
        if top and ladder:
            later = ladder.releases[ladder.count_up_to(top.release) :]
            releases = tuple(r.version for r in later if cutoff and r.date and r.date[:7] < cutoff.month)
            boundaries = tuple(summary.boundaries_of(model, package).values())
            found.append(
                Window(
                    model=model,
                    package=package,
                    boundaries=boundaries,
                    above=top,
                    cutoff=cutoff,
                    releases=releases,
                )
            )
    return found


def controls(found: Sequence[Window]) -> list[str]:
    """The subjects whose every window is empty."""
    others = {window.model for window in found if window.releases or not window.cutoff}
    return sorted({window.model for window in found} - others)
