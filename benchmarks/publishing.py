"""A build of the site from the shipped corpus and runs, and from ten times the corpus."""

import json
import resource
import shutil
import statistics
import tempfile
from pathlib import Path

from timing import UNSTALE, machine, timed

from unstale.facts.corpus import Corpus
from unstale.models.measured import shipped_runs

REPEATS = 3


def corpus_times(times: int, root: Path) -> Path:
    """Copies of each library under other names. A proof does not cover its package's name."""
    for library in Corpus().libraries:
        for copy in range(times):
            name = library.package.slug + f"-{copy}" * bool(copy)
            shutil.copytree(
                library.folder, root / library.package.ecosystem / name, ignore=shutil.ignore_patterns("*.gz")
            )
    return root


def build(folder: Path, corpus: Path) -> tuple[float, float, dict[str, int]]:
    """Wall and processor seconds of a whole process, into an empty folder."""
    shutil.rmtree(folder / "site", ignore_errors=True)
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    seconds, output = timed([UNSTALE, "publish", "--corpus", corpus, "--json"], folder)
    return seconds, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before, json.loads(output)


def main() -> None:
    machine()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        shutil.copytree(shipped_runs(), folder / "runs")
        corpora = {times: corpus_times(times, folder / f"corpus-{times}") for times in (1, 10)}
        build(folder, corpora[1])
        rounds = [{times: build(folder, corpus) for times, corpus in corpora.items()} for _ in range(REPEATS)]
    medians = {}
    for times in corpora:
        wall, cpu = medians[times] = [
            statistics.median(found[times][part] for found in rounds) for part in (0, 1)
        ]
        built = rounds[0][times][2]
        print(f"{built['facts']:,} facts, {built['files']:,} files: {wall:.2f} s ({cpu:.2f} s of CPU)")
    wall, cpu = (large / small for small, large in zip(*medians.values(), strict=True))
    print(f"Ten times the corpus takes {wall:.1f} times as long ({cpu:.1f} times the processor time).")


if __name__ == "__main__":
    main()
