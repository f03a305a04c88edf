"""How much a statement is worth to this project's agent. Pure."""

from unstale.advise.window import Advice, Statement
from unstale.base.text import is_distinctive
from unstale.facts.fact import Fact
from unstale.project.usage import Use

_SEVERITY = {"S1": 100, "S2": 60, "S3": 25, "S4": 8}
_OUTSIDE_WINDOW = 0.55
_USED = 2.0
_CHARGED = 2.0
_NEARBY = 1.5
_LEAST_WEIGHT_WHEN_USED = 0.6
_TIE_BREAK = 0.25


def worth(statement: Statement, use: Use) -> float:
    fact = statement.fact
    # Calling what is not there yet does not run, however small the addition was.
    is_lacking = statement.stance == "lacks" and fact.kind == "added"
    severity = ("S2" if fact.mined else "S1") if is_lacking else fact.severity
    weight = fact.weight
    if is_used(use, fact.module, fact.owner, fact.symbols, fact.api == fact.module):
        # That a function is used says little of whether its later arguments are passed by position.
        is_by_position = fact.mined and fact.kind == "stricter"
        if not is_by_position:
            weight = max(weight, _LEAST_WEIGHT_WHEN_USED + weight * _TIE_BREAK * fact.mined)
        # Many types declare the option of one function, and that function is the one to name.
        is_stray = fact.evidence == "declared" and fact.owner and not use.mentions(fact.owner)
        weight *= 1 if is_stray else _USED
    elif _is_nearby(fact, use):
        weight *= _NEARBY
    weight = max(weight, _LEAST_WEIGHT_WHEN_USED) * _CHARGED if statement.charged else weight
    return _SEVERITY[severity] * weight * (1 if statement.in_window else _OUTSIDE_WINDOW)


def is_used(
    use: Use, module: str | None, owner: str | None, symbols: tuple[str, ...], whole_module: bool
) -> bool:
    """A common word counts only beside its class, and an export only where its module is imported."""
    if module and whole_module:
        return use.imports_within(module)
    mentioned = [symbol for symbol in symbols if use.mentions(symbol)]
    if owner:
        return bool(mentioned) and (use.mentions(owner) or any(map(is_distinctive, mentioned)))
    return bool(mentioned) and (not module or use.reaches(module) or any(map(is_distinctive, mentioned)))


def ranked(advice: Advice, use: Use | None = None) -> list[tuple[float, Statement]]:
    """Best first. Ties go by id, so that every machine gives the same order."""
    valued = [(worth(statement, use or Use()), statement) for statement in advice.statements]
    return sorted(valued, key=lambda pair: (-pair[0], pair[1].fact.id))


def _is_nearby(fact: Fact, use: Use) -> bool:
    return use.mentions(fact.owner) if fact.owner else bool(fact.module and use.reaches(fact.module))
