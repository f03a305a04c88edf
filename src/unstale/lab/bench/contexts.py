"""What each arm adds to a prompt: the real pack, the real block, and another library's real pack."""

import hashlib
import re
from collections.abc import Sequence
from pathlib import Path

from unstale.advise.measured import start_for
from unstale.advise.pack import build_pack
from unstale.advise.records import RecordedSettings
from unstale.base.errors import Refused
from unstale.base.progress import silent
from unstale.ecosystems.package import Package
from unstale.facts.knowledge import Knowledge
from unstale.lab.bench.draw import Draw
from unstale.lab.bench.gate import Gate
from unstale.lab.bench.records import Arm, Candidate, Context, Registration, Start
from unstale.lab.bench.workshop import Workshop
from unstale.lab.libraries import curated_packages, newest_measured
from unstale.lab.store import Seal
from unstale.models.measured import Summary


def start(
    knowledge: Knowledge,
    folder: Path,
    draw: Draw,
    gate: Gate,
    registered: Registration,
    summary: Summary,
    seal: Seal,
) -> Start:
    terms = draw.pool.terms
    window = start_for({terms.model: terms.cutoff.month}, summary)

    def synced(knowledge: Knowledge, package: Package, version: str) -> tuple[str, str]:
        settings = RecordedSettings(start=window, budget=registered.budget)
        plan = Workshop(knowledge, folder / package.ecosystem / package.slug, package, version).sync(settings)
        return plan.block.text, build_pack(plan.sections[0].advice)[0]

    block, pack = synced(knowledge, terms.package, draw.version)
    texts: dict[Arm, str] = {"PACK": pack, "RULES": block}
    packs: dict[tuple[Package, str], str] = {}
    if "PLACEBO" in registered.arms:
        # Offline, so that choosing a placebo never installs another library.
        with Knowledge(folder, knowledge.corpus, True, silent) as shipped:
            versions = {package: newest_measured(shipped, package) for package in curated_packages(shipped)}
            packs = {pin: synced(shipped, *pin)[1] for pin in versions.items() if pin[0] != terms.package}
    candidates = placebos(terms.package, pack, packs, [found.task.prompt for found in gate.admitted])
    if "PLACEBO" in registered.arms:
        if not candidates or candidates[0].excluded:
            raise Refused(
                f"No library can be the placebo for {terms.package}. Register a run without that arm."
            )
        texts["PLACEBO"] = packs[candidates[0].package, candidates[0].version]
    return Start(
        seal=seal,
        contexts={arm: _context(texts[arm]) for arm in registered.arms if arm in texts},
        candidates=tuple(candidates),
        shared_words=tuple(sorted(_vocabulary(pack) & _vocabulary(texts.get("PLACEBO", "")))),
        pack_words=len(_vocabulary(pack)),
        charged=tuple(
            c.fact for c in summary.charges if (c.model, c.package) == (terms.model, terms.package)
        ),
    )


def placebos(
    tested: Package, pack: str, packs: dict[tuple[Package, str], str], prompts: Sequence[str]
) -> list[Candidate]:
    """Those that may serve come first, the closest in characters and then in words."""

    def excluded(package: Package, text: str) -> str | None:
        if any(_names(prompt, package) for prompt in prompts):
            return "a task names it"
        return f"its pack mentions {tested.name}" if _names(text, tested) else None

    found = (
        Candidate(p, v, len(text), len(text.split()), excluded(p, text)) for (p, v), text in packs.items()
    )
    characters, words = len(pack), len(pack.split())
    return sorted(
        found,
        key=lambda c: (bool(c.excluded), abs(c.characters - characters), abs(c.words - words), c.package),
    )


def _names(text: str, package: Package) -> bool:
    """`ZodError` mentions zod, and `zodiac` does not."""
    return bool(re.search(rf"(?<![A-Za-z])(?i:{re.escape(package.name)})(?![a-z])", text))


def _vocabulary(text: str) -> set[str]:
    return set(re.findall(r"[a-z_$][\w$]{2,}", text.lower()))


def _context(text: str) -> Context:
    text = f"{text.strip()}\n\n---\n\n"
    digest = hashlib.sha256(text.encode()).hexdigest()
    return Context(text=text, sha256=digest, characters=len(text), words=len(text.split()))
