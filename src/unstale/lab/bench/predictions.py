"""The rules that decide predictions. Pure. A rule that is changed gets a new version."""

import math
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Literal

from msgspec import Struct

from unstale.base.errors import BadInput, Refused
from unstale.lab.bench.figures import ArmFigures, Count, Ratio, ratio_text
from unstale.lab.bench.records import ARMS, Arm, Prediction

Figures = Mapping[Arm, ArmFigures]


class Case(Struct, frozen=True):
    prediction: Prediction
    arms: Figures
    earlier: Figures

    @property
    def own(self) -> ArmFigures:
        return self.arms[self.prediction.arm]

    @property
    def bare(self) -> ArmFigures:
        return self.arms["BARE"]


class Rule(Struct, frozen=True):
    says: str
    decide: Callable[[Case], tuple[bool, str]]
    """Whether it held, and the arithmetic."""
    takes: Literal["number", "run"] | None = None
    threshold: float | None = None
    version: int = 1


class Verdict(Struct, frozen=True):
    prediction: Prediction
    says: str
    verdict: Literal["held", "failed", "unresolved"]
    arithmetic: str


class _NoCells(Exception):
    """A rate that the rule needs has a denominator of zero."""


def _share(count: Count) -> Fraction:
    if count.share is None:
        raise _NoCells
    return count.share


def _margin(own: Count, bare: Count) -> tuple[Fraction, str]:
    margin = _share(own) - _share(bare)
    return margin, f"{own} - {bare} = {float(margin):.4f}"


def _endless(ratio: Ratio, figures: Figures) -> float:
    """A context that never earns back its length has a break-even above every number."""
    if not figures["BARE"].retry_characters.cells:
        raise _NoCells
    return math.inf if ratio == "never" else ratio


def _final_higher(case: Case) -> tuple[bool, str]:
    margin, arithmetic = _margin(case.own.class_a.final, case.bare.class_a.final)
    return margin > 0, arithmetic


def _all_pass(case: Case) -> tuple[bool, str]:
    finals = {arm: own.class_a.final for arm, own in case.arms.items()}
    return min(map(_share, finals.values())) == 1, ", ".join(
        f"{arm} {count}" for arm, count in finals.items()
    )


def _costs_more(case: Case) -> tuple[bool, str]:
    own, bare = case.own.characters, case.bare.characters
    if own.mean is None or bare.mean is None:
        raise _NoCells
    is_slow = _endless(case.own.break_even, case.arms) > (case.prediction.threshold or 0)
    arithmetic = f"{own} characters a cell against {bare}; break-even {ratio_text(case.own.break_even)}"
    return own.mean > bare.mean and is_slow, arithmetic


def _placebo_like_bare(case: Case) -> tuple[bool, str]:
    placebo, bare, own = (found.class_a.first for found in (case.arms["PLACEBO"], case.bare, case.own))
    near, far = (abs(_share(placebo) - _share(other)) for other in (bare, own))
    return (
        near <= far,
        f"|{placebo} - {bare}| = {float(near):.4f}, and |{placebo} - {own}| = {float(far):.4f}",
    )


def _harms(case: Case) -> tuple[bool, str]:
    harm = case.own.harm
    return _share(harm.first) + _share(
        harm.final
    ) > 0, f"{harm.first} at round 0, and {harm.final} at the end"


def _fewer_rounds(case: Case) -> tuple[bool, str]:
    own, bare = case.own.both_passed
    if not own.cells:
        raise _NoCells
    return own.sum < bare.sum, f"{own.sum} rounds against {bare.sum}, over {own.cells} cells"


def _margin_above(case: Case) -> tuple[bool, str]:
    now, now_text = _margin(case.own.class_a.first, case.bare.class_a.first)
    then, then_text = _margin(
        case.earlier[case.prediction.arm].class_a.first, case.earlier["BARE"].class_a.first
    )
    return now > then, f"{now_text}, against {then_text}"


def _break_even_above(case: Case) -> tuple[bool, str]:
    now, then = case.own.break_even, case.earlier[case.prediction.arm].break_even
    return _endless(now, case.arms) > _endless(
        then, case.earlier
    ), f"{ratio_text(now)} against {ratio_text(then)}"


def _net_below(case: Case) -> tuple[bool, str]:
    own = case.own
    _share(own.class_a.first)
    saving = f"({case.bare.retry_characters} - {own.retry_characters})"
    held = _endless(own.net_break_even, case.arms) < (case.prediction.threshold or 0)
    return held, f"{own.context_characters:,} / {saving}: {ratio_text(own.net_break_even)}"


def _rising_gains_more(case: Case) -> tuple[bool, str]:
    rising, rising_text = _margin(case.own.rising.first, case.bare.rising.first)
    falling, falling_text = _margin(case.own.falling.first, case.bare.falling.first)
    return rising > falling, f"rising {rising_text}, and falling {falling_text}"


RULES = {
    "final-higher": Rule("The final Class A pass rate is higher under {arm} than BARE.", _final_higher),
    "all-pass": Rule("The final Class A pass rate is 1 in every arm.", _all_pass),
    "costs-more": Rule(
        "{arm} costs more a cell than BARE, and its break-even is above {threshold}.",
        _costs_more,
        threshold=12,
    ),
    "placebo-like-bare": Rule(
        "In round-0 Class A pass rates, PLACEBO is at least as near to BARE as to {arm}.", _placebo_like_bare
    ),
    "harms": Rule("Harm under {arm} is above 0.", _harms),
    "fewer-rounds": Rule("Over cells that both passed, {arm} needs fewer rounds than BARE.", _fewer_rounds),
    "margin-above": Rule(
        "The round-0 margin of {arm} over BARE exceeds that of {earlier}.", _margin_above, "run"
    ),
    "break-even-above": Rule("The break-even of {arm} exceeds that of {earlier}.", _break_even_above, "run"),
    "net-break-even-below": Rule("The net break-even of {arm} is below {threshold}.", _net_below, "number"),
    "rising-gains-more": Rule(
        "The round-0 margin of {arm} over BARE is larger on rising tasks than on falling ones.",
        _rising_gains_more,
    ),
}


def parse_prediction(text: str) -> Prediction:
    """`RULE[:ARM][:VALUE]`. The arm is PACK unless it is RULES or CHECK."""
    name, *rest = text.strip().split(":")
    if not (rule := RULES.get(name.lower())):
        raise Refused(f"The prediction {name!r} has no rule. The rules are {', '.join(RULES)}.")
    arm = next((arm for arm in ARMS if rest and arm == rest[0].upper()), None)
    rest = rest[1:] if arm else rest
    if arm in ("BARE", "PLACEBO") or len(rest) != bool(rule.takes):
        value = f":{rule.takes.upper()}" if rule.takes else ""
        raise BadInput(
            f"{text!r} is not a prediction. Write {name}:ARM{value}, where ARM is PACK, RULES or CHECK."
        )
    try:
        threshold = float(rest[0]) if rule.takes == "number" else rule.threshold
    except ValueError:
        threshold = math.nan
    if threshold is not None and not math.isfinite(threshold):
        raise BadInput(f"{rest[0]!r} is not a number, in the prediction {text!r}.")
    earlier = rest[0] if rule.takes == "run" else None
    return Prediction(
        rule=name.lower(), version=rule.version, arm=arm or "PACK", threshold=threshold, earlier=earlier
    )


def arms_needed(prediction: Prediction) -> set[Arm]:
    extra: set[Arm] = {"PLACEBO"} if prediction.rule == "placebo-like-bare" else set()
    return set() if prediction.rule == "all-pass" else {prediction.arm, *extra}


def rule_of(prediction: Prediction) -> Rule:
    """Refuses a prediction that was registered under another rule than this code has."""
    rule = RULES.get(prediction.rule)
    if (
        not rule
        or rule.version != prediction.version
        or (rule.takes != "number" and rule.threshold != prediction.threshold)
    ):
        raise Refused(
            f"The prediction {prediction.rule} was registered with version {prediction.version} and "
            f"threshold {prediction.threshold or 'none'}, which is not this unstale's rule. "
            "Use the unstale that registered it."
        )
    return rule


def statement(prediction: Prediction) -> str:
    threshold = f"{prediction.threshold or 0:g}"
    return rule_of(prediction).says.format(
        arm=prediction.arm, threshold=threshold, earlier=prediction.earlier
    )


def decide(prediction: Prediction, arms: Figures, earlier: Figures) -> Verdict:
    try:
        held, arithmetic = rule_of(prediction).decide(Case(prediction, arms, earlier))
    except _NoCells:
        return Verdict(
            prediction, statement(prediction), "unresolved", "It needs cells that this run does not have."
        )
    return Verdict(prediction, statement(prediction), "held" if held else "failed", arithmetic)
