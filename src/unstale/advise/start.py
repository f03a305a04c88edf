"""Chooses where a project's window starts, from all that can say so."""

from pathlib import Path
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from unstale.advise.detect import detect_models
from unstale.advise.window import Start, default_start, start_from
from unstale.base.errors import BadInput
from unstale.project.settings import Settings

Origin = Literal["argument", "settings", "recorded", "detected", "default"]


class Chosen(Struct, frozen=True):
    start: Start
    origin: Origin
    notes: tuple[str, ...] = ()


def choose_start(root: Path, settings: Settings, given: Start | None, recorded: Start | None) -> Chosen:
    """The first of: arguments, the settings file, what was recorded, the clients' settings, the default.

    A record wins over the clients' settings so that every machine writes the same bytes.
    """
    if given:
        return Chosen(_with_recorded(given, recorded), "argument")
    if start := _named_in(settings, recorded, root):
        return Chosen(_with_recorded(start, recorded), "settings")
    if recorded and recorded.basis != "default" and not recorded.detected_in:
        return Chosen(recorded, "recorded")
    detected = detect_models(root)
    if recorded:
        options = " ".join(f"--model {model}" for model in detected.models)
        note = (
            f"The clients' settings now name {', '.join(detected.models)}, and the recorded window is kept. "
            f"`unstale sync {options}` moves it."
        )
        return Chosen(recorded, "recorded", () if set(detected.models) <= set(recorded.models) else (note,))
    if start := start_from(detected.models, None, root):
        return Chosen(replace(start, detected_in=detected.files), "detected", detected.notes)
    return Chosen(default_start(), "default", detected.notes)


def _named_in(settings: Settings, recorded: Start | None, root: Path) -> Start | None:
    """A model that only a teammate's runs know is still known by the record."""
    try:
        return start_from(settings.model, settings.since, root)
    except BadInput:
        names = [settings.model] if isinstance(settings.model, str) else settings.model or ()
        if recorded and names and {name.strip().lower() for name in names} == set(recorded.models):
            return recorded
        raise


def _with_recorded(start: Start, recorded: Start | None) -> Start:
    """A machine that lacks the runs keeps what they measured."""
    if not recorded or not start.models or set(start.models) != set(recorded.models):
        return start
    return replace(
        start,
        since=recorded.since if start.basis == "default" else start.since,
        known=recorded.known | start.known,
        charged=recorded.charged | start.charged,
    )
