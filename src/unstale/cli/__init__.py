"""Commands: parse, call one function of the API, render."""

import gc
import importlib
import os
import signal
import sys
import threading
from collections.abc import Sequence
from typing import Any, NoReturn

from unstale.base.errors import BadInput, UnstaleError
from unstale.cli.parser import build_parser
from unstale.cli.terminal import Terminal


def start() -> NoReturn:
    """The program's entry. A short run spends a fifth of its time collecting garbage and shutting down."""
    gc.set_threshold(200_000)
    if sys.argv[1:2] in (["check"], ["hook"], ["sync"], ["explain"]):
        _load_msgspec()
    status = main()
    if sum(not thread.daemon for thread in threading.enumerate()) > 1:
        if status < BadInput.status:
            sys.exit(status)
        from unstale.base.children import end_children

        end_children()
    sys.stderr.flush()
    os._exit(status)


def _load_msgspec() -> None:
    """msgspec prefers typing_extensions to typing where it finds it, which loads `inspect` and `ast` too.

    That is a tenth of a check, and adds nothing from Python 3.11 on, so it is hidden for this one import.
    """
    modules: dict[str, Any] = sys.modules
    if "typing_extensions" not in modules:
        modules["typing_extensions"] = None
        try:
            importlib.import_module("msgspec")
        finally:
            del modules["typing_extensions"]


def main(argv: Sequence[str] | None = None) -> int:
    words = sys.argv[1:] if argv is None else list(argv)
    try:
        args = build_parser(words).parse_args(words)
    except SystemExit as usage:
        if usage.code and "--json" in words:
            Terminal(as_json=True).result({"error": "Bad usage. The message is on stderr."}, "")
        # To an agent's client, a hook's status 2 is an order to block.
        raise SystemExit(1 if usage.code and words[:1] == ["hook"] else usage.code) from None
    terminal = Terminal(args.json)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) == signal.SIG_DFL:
        signal.signal(signal.SIGHUP, signal.default_int_handler)
    try:
        status: int = importlib.import_module(f"unstale.cli.{args.command}").run(args, terminal)
        sys.stdout.flush()
    except UnstaleError as error:
        return terminal.fail(str(error), error.status)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 3
    except OSError as error:
        return terminal.fail(f"{error.filename or 'Could not finish'}: {error.strerror or error}.", 3)
    except KeyboardInterrupt:
        return terminal.fail("Interrupted. What was measured so far is cached.", 130)
    return status
