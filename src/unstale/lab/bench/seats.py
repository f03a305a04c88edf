"""The draw: seats for severity strata, and facts for seats. Pure, and decided by the run's id alone."""

import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import get_args

from msgspec import Struct, ValidationError, convert

from unstale.base.errors import BadInput
from unstale.base.files import read_json
from unstale.facts.fact import Severity

DEFAULT_SEATS = 12


class Entry(Struct, frozen=True):
    id: str
    severity: Severity


class Seating(Struct, frozen=True):
    quotas: dict[Severity, int]
    drawn: tuple[str, ...]
    reserve: dict[Severity, tuple[str, ...]]


def read_pool(path: Path) -> list[Entry]:
    try:
        rows = [
            {key.lower(): value for key, value in row.items()}
            for row in read_json(path, list[dict[str, object]])
        ]
        return convert(
            [row | {"severity": str(row.get("severity")).strip().upper()} for row in rows], list[Entry]
        )
    except ValidationError as error:
        raise BadInput(
            f"{path} is no pool: {error}. Each entry has an `id`, and a `severity` from S1 to S4."
        ) from None


def quotas(sizes: Mapping[Severity, int], seats: int) -> dict[Severity, int]:
    """By largest remainder, with ties to the more severe. A pool that is too small is seated whole."""
    if seats < 1:
        raise BadInput("--seats must be at least 1.")
    total = sum(sizes.values())
    seats = min(seats, total)
    shares = {s: divmod(sizes[s] * seats, total) for s in get_args(Severity) if sizes.get(s)}
    spare = seats - sum(whole for whole, _ in shares.values())
    lucky = sorted(shares, key=lambda severity: (-shares[severity][1], severity))[:spare]
    return {severity: whole + (severity in lucky) for severity, (whole, _) in shares.items()}


def lot(run_id: str, name: str) -> str:
    return hashlib.sha256(f"{run_id}:{name}".encode()).hexdigest()


def seat(run_id: str, pool: Sequence[Entry], seats: int) -> Seating:
    if repeated := [name for name, times in Counter(entry.id for entry in pool).items() if times > 1]:
        raise BadInput(f"The pool lists {repeated[0]!r} twice.")
    shares = quotas(Counter(entry.severity for entry in pool), seats)
    ordered = sorted(pool, key=lambda entry: lot(run_id, entry.id))
    strata = {severity: [e.id for e in ordered if e.severity == severity] for severity in shares}
    return Seating(
        shares,
        tuple(name for severity, names in strata.items() for name in names[: shares[severity]]),
        {severity: tuple(names[shares[severity] :]) for severity, names in strata.items()},
    )
