"""What agents and READMEs read: packs, rules files, `llms.txt` and the figures block."""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from unstale.advise.export import RULE_BUDGET, RULE_ENDINGS, rules_file
from unstale.advise.pack import build_pack
from unstale.advise.window import Advice, statements
from unstale.base.text import count, plain, quoted
from unstale.facts.fact import Fact
from unstale.lab.bench.records import Arm
from unstale.publish import wording
from unstale.publish.index import Benchmark, Drawn, Finished, Index, Running, Shelf
from unstale.publish.markup import markdown
from unstale.publish.places import Places

ABOUT = (
    "Coding models write code for the library releases that they were trained on. These are the changes "
    "since, each dated by running its examples on the real releases."
)
_RELATED: dict[Arm, str] = {
    "PACK": "a pack for one model’s window",
    "RULES": "the block that `unstale sync` writes",
}


def library_documents(shelf: Shelf, runs: Sequence[Benchmark], to: Places) -> Iterator[tuple[str, str]]:
    """For the newest measured release and no model, so that every fact that holds there is in."""
    facts = [_inert(entry.fact) for entry in shelf.facts]
    advice = Advice(shelf.package, shelf.version, None, tuple(statements(facts, shelf.version, None)))
    pack = build_pack(advice)[0]
    yield to.pack(shelf.package), pack + _measured(pack, "PACK", runs)
    note = _measured(build_pack(advice, RULE_BUDGET)[0], "RULES", runs)
    for form in RULE_ENDINGS:
        yield to.rules(shelf.package, form), rules_file(advice, form) + note


def llms_txt(index: Index, to: Places) -> str:
    """In the format of llmstxt.org: a title, a summary, details, and then only lists of links."""

    def link(shelf: Shelf, path: str) -> str:
        return f"- [{markdown(shelf.package.name)} ({shelf.package.ecosystem})]({path})"

    sections = {
        "Corrections": [
            f"{link(s, to.pack(s.package))}: what is true of {s.version}, with the code that was run"
            for s in index.libraries
        ],
        "Rules files": [
            f"{link(s, to.rules(s.package))}: what matters most for {s.version}, to keep in a project"
            for s in index.libraries
        ],
        "Benchmarks": [
            f"- [{markdown(run.id)}]({to.benchmark(run.id)}): {markdown(wording.summary(run))}"
            for run in index.benchmarks
        ],
        "Data and method": [
            "- [index.json](index.json): every fact with the releases that it holds for, and every run",
            "- [index.schema.json](schemas/index.schema.json): its JSON Schema",
            "- [Method](method.html): how facts are dated and models are measured",
        ],
    }
    details = (
        f"{_size(index)} A file is true of the one version that it names. For another version, run "
        "`unstale changes PKG --to VERSION`."
    )
    has_results = any(isinstance(run, Finished) for run in index.benchmarks)
    lists = (f"## {title}\n\n" + "\n".join(lines) for title, lines in sections.items() if lines)
    return "\n\n".join(["# unstale", f"> {ABOUT}", details, *[wording.LIMIT] * has_results, *lists]) + "\n"


def figures_block(index: Index) -> str:
    """What stands between the README's markers."""
    runs = [run for run in index.benchmarks if not isinstance(run, Drawn)]
    lines = [_size(index), *(f"{quoted(run.id)}: {markdown(wording.summary(run))}" for run in runs)]
    if any(isinstance(run, Finished) for run in runs):
        lines.append(wording.LIMIT)
    else:
        lines.append("No benchmark is complete, so whether the corrections help has not been measured.")
    return "".join(f"- {line}\n" for line in lines)


def _size(index: Index) -> str:
    libraries = wording.counted(len(index.libraries), "library")
    return f"The corpus has {count(index.fact_count, 'confirmed fact')} about {libraries}."


def _measured(text: str, arm: Arm, runs: Sequence[Benchmark]) -> str:
    """A text was measured only if a complete run sent these very words."""
    finished = [run for run in runs if isinstance(run, Finished) and arm in run.figures]
    sent = {
        run.id
        for run in finished
        if arm in run.start.contexts and text.strip() in run.start.contexts[arm].text
    }
    lines = [f"This text was {'itself' if sent else 'not itself'} measured in a benchmark."]
    for run in finished:
        own, bare = (wording.out_of(run.figures[name].class_a.first) for name in (arm, "BARE"))
        labels = "".join(f", {caveat.name}" for caveat in wording.caveats(run))
        lines.append(
            f"With {'it' if run.id in sent else f'a related form, {_RELATED[arm]}'}, "
            f"{quoted(run.draw.pool.terms.model)} passed {own} at the first try, against {bare} with no help "
            f"(run {quoted(run.id)}, on {run.draw.version}{labels})."
        )
    lines += [wording.LIMIT] * bool(finished)
    lines += [f"Run {quoted(run.id)}: {wording.status(run)}" for run in runs if isinstance(run, Running)]
    return f"\n{' '.join(map(markdown, lines))}\n"


def _inert(fact: Fact) -> Fact:
    """On the web a pack may be rendered, and then its sentences must not become links or HTML."""
    return replace(
        fact,
        says=markdown(fact.says),
        says_before=markdown(fact.says_before),
        stale=plain(fact.stale),
        current=plain(fact.current),
        setup=plain(fact.setup),
        language=re.sub(r"\W", "", fact.language),
    )
