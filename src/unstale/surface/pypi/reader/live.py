"""Imports modules and reads attributes as user code would, keeping what that raises and warns."""

from __future__ import annotations

import importlib
import re
import signal
import sys
import warnings
from collections.abc import Callable, Collection, Iterator
from importlib.machinery import SourceFileLoader
from traceback import walk_stack, walk_tb
from types import FrameType
from typing import Any, NamedTuple

from .layout import parents
from .wording import error_line, is_deprecation, one_line, says_gone

MISSING: Any = object()
_SECONDS_FOR_A_STEP = 40
_WARNING_HELPER = re.compile(r"warn|deprec|moved|renamed", re.I)


class Outcome(NamedTuple):
    value: Any = MISSING
    error: BaseException | None = None
    warnings: tuple[str, ...] = ()
    """The deprecations that it gave, other than those of modules that it happened to import."""

    @property
    def warning(self) -> str | None:
        return self.warnings[0] if self.warnings else None


class Live:
    """`say` is told of each step before it is taken. With no `say`, nothing is ever run."""

    def __init__(self, say: Callable[[str], None] | None, fatal: Collection[str] = ()) -> None:
        self.runs = say is not None
        self.bytes_compiled = 0
        self.module_warnings: dict[str, str] = {}
        self._say, self._fatal = say, fatal
        self._imports: dict[str, Outcome] = {}
        self._lazy_warnings: dict[tuple[str, str], str] = {}
        self._heard: list[str] = []
        if self.runs:
            self._count_compiling()

    def module(self, name: str) -> Outcome:
        """A package that failed is not imported again: a second attempt fails in misleading ways."""
        if name not in self._imports:
            above = self.module(parents(name)[-1]) if "." in name else None
            if above and above.value is MISSING:
                self._imports[name] = above
            else:
                self._imports[name] = self.step(name, lambda: importlib.import_module(name))
        return self._imports[name]

    def export(self, module: str, name: str) -> Outcome:
        owner = self.module(module).value
        if type(owner) is type(sys) and name in vars(owner):
            outcome = Outcome(vars(owner)[name])
        else:
            outcome = self.step(f"{module}:{name}", lambda: getattr(owner, name))
        earlier = self._lazy_warnings.get((module, name))
        return outcome._replace(warnings=(earlier,)) if earlier and not outcome.warnings else outcome

    def step(self, label: str, action: Callable[[], object]) -> Outcome:
        """An action that may hang or kill the process, in which case the next attempt leaves it out."""
        if not self._say:
            return Outcome()
        if label in self._fatal:
            return Outcome(error=RuntimeError("it ends or hangs the process"))
        self._say(label)
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.alarm(_SECONDS_FOR_A_STEP)
        try:
            return self.watch(action)
        finally:
            signal.alarm(0)

    def watch(self, action: Callable[[], object]) -> Outcome:
        self._heard = []
        with warnings.catch_warnings():
            warnings.simplefilter("always")
            warnings.showwarning = self._hear
            try:
                return Outcome(action(), None, tuple(self._heard))
            except BaseException as error:
                return Outcome(MISSING, error, tuple(self._heard))

    def _hear(self, message: Warning | str, category: type[Warning], *_: object, **__: object) -> None:
        """Credits a warning to what gave it, so that it is not lost when another import comes first."""
        text = one_line(str(message))
        if not is_deprecation(" ".join(base.__name__ for base in category.__mro__), text):
            return
        frames: list[FrameType] = []
        for frame, _line in walk_stack(sys._getframe(1)):
            code, module = frame.f_code, frame.f_globals.get("__name__", "")
            if code is Live.watch.__code__:
                self._heard.append(text)
                return
            if code.co_name == "__getattr__" and code.co_argcount == 1:
                if getattr(frame.f_globals.get("__getattr__"), "__code__", None) is code:
                    self._lazy_warnings[module, str(frame.f_locals.get(code.co_varnames[0]))] = text
            elif code.co_name == "<module>":
                own = all(_WARNING_HELPER.search(inner.f_code.co_name) for inner in frames)
                if own and deprecates_module(text, module):
                    self.module_warnings.setdefault(module, text)
                return
            frames.append(frame)

    def _count_compiling(self) -> None:
        original = SourceFileLoader.source_to_code

        def counting(loader: Any, data: Any, *rest: Any, **more: Any) -> Any:
            self.bytes_compiled += len(data)
            return original(loader, data, *rest, **more)

        SourceFileLoader.source_to_code = counting  # type: ignore[method-assign,assignment]


def deprecates_module(message: str, module: str) -> bool:
    """A module also warns of an old Python, a setting or a dependency, which does not deprecate it."""
    if re.search(r"\bPython( version)? \(?\d|environment variable|dependency", message):
        return False
    named = re.search(rf"\b{re.escape(module.rpartition('.')[2])}\b(?!\.\w)", message) is not None
    return named or bool(re.search(r"\bthis (sub)?(module|package)\b", message, re.I))


def is_refusal(error: BaseException, module: str = "") -> bool:
    """Whether an error says that a name is not there, and not that something else failed to load.

    `module` is one whose own top level may have raised it.
    """
    for cause in _chain(error):
        tops = (frame for frame, _ in walk_tb(cause.__traceback__) if frame.f_code.co_name == "<module>")
        if isinstance(cause, ModuleNotFoundError) and (cause.name or not says_gone(error_line(cause))):
            return False
        if any(frame.f_globals.get("__name__") != module for frame in tops):
            return False
    line, frames = error_line(error), [frame for frame, _ in walk_tb(error.__traceback__)]
    if module and (not frames or frames[-1].f_globals.get("__name__") != module or "cannot import" in line):
        return False
    asks_for_more = re.search(r"\b(install|requires?)\b", line, re.I)
    return says_gone(line) or (isinstance(error, AttributeError) and not module and not asks_for_more)


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__
