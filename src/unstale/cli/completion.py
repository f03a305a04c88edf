"""`unstale completion`: a script for bash, zsh or fish, made from the parser so that it cannot trail it."""

import argparse
import shlex
from collections.abc import Iterator

from msgspec import Struct

from unstale.cli.arguments.agents import CLIENTS
from unstale.cli.parser import build_parser
from unstale.cli.terminal import Terminal
from unstale.models.cutoffs import models

_PATHS = ("DIR", "FILE", "PATH")


class _Option(Struct, frozen=True):
    names: tuple[str, ...]
    about: str
    values: tuple[str, ...] | None
    """None for a switch."""
    takes_path: bool


class _Command(Struct, frozen=True):
    path: str
    """Its words, from `unstale` on."""
    words: dict[str, str]
    """The subcommands or fixed arguments that may follow, each with its help."""
    options: tuple[_Option, ...]
    takes_path: bool


def run(args: argparse.Namespace, terminal: Terminal) -> int:
    commands = list(_commands(build_parser(), "unstale"))
    script = "\n".join({"bash": _bash, "zsh": _zsh, "fish": _fish}[args.shell](commands)) + "\n"
    terminal.result({"shell": args.shell, "script": script}, script)
    return 0


def _commands(parser: argparse.ArgumentParser, path: str) -> Iterator[_Command]:
    words, options, takes_path = {}, [], False
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for name, child in action.choices.items():
                words[name] = child.description or ""
                yield from _commands(child, f"{path} {name}")
        elif action.option_strings and action.help != argparse.SUPPRESS:
            values = None if action.nargs == 0 else _values(action)
            options.append(
                _Option(tuple(action.option_strings), action.help or "", values, action.metavar in _PATHS)
            )
        elif not action.option_strings:
            words |= dict.fromkeys(_values(action), "")
            takes_path |= action.metavar in _PATHS
    yield _Command(path, words, tuple(options), takes_path)


def _values(action: argparse.Action) -> tuple[str, ...]:
    if "--model" in action.option_strings and not action.choices:
        return tuple(model.id for model in models())
    return CLIENTS if action.metavar == "CLIENT" else tuple(map(str, action.choices or ()))


def _walk(commands: list[_Command], typed: str) -> Iterator[str]:
    """Shell code that sets `at` to the command, and `bare` if no argument follows it yet."""
    paths = "|".join(shlex.quote(command.path) for command in commands)
    valued = "|".join(
        sorted({name for c in commands for o in c.options if o.values is not None for name in o.names})
    )
    yield "  local at=unstale bare=1 word last="
    yield f"  for word in {typed}; do"
    yield f'    case "$last" in {valued}) last=; continue;; esac'
    yield '    case "$at $word" in'
    yield f'      {paths}) at="$at $word";;'
    yield '      "$at -"*) ;;'
    yield "      *) bare=;;"
    yield "    esac"
    yield "    last=$word"
    yield "  done"


def _cases(commands: list[_Command], offer: str, files: str) -> Iterator[str]:
    """`offer` is a shell function that takes words, and `files` one that offers paths."""
    yield '  case "$at $last" in'
    for command, option in ((c, o) for c in commands for o in c.options if o.values is not None):
        names = "|".join(shlex.quote(f"{command.path} {name}") for name in option.names)
        values = files if option.takes_path else shlex.join([offer, *(option.values or ())])
        yield f"    {names}) {values}; return;;"
    yield "  esac"
    yield '  case "$at/$now" in'
    for command in commands:
        names = " ".join(name for option in command.options for name in option.names)
        rest = files if command.takes_path else ":"
        words = f'if [ -n "$bare" ]; then {shlex.join([offer, *command.words])}; else {rest}; fi'
        yield f"    {shlex.quote(command.path)}/-*) {offer} {names};;"
        yield f"    {shlex.quote(command.path)}/*) {words if command.words else rest};;"
    yield "  esac"


def _bash(commands: list[_Command]) -> Iterator[str]:
    yield '_unstale_words() { COMPREPLY=($(compgen -W "$*" -- "$now")); }'
    yield "_unstale_files() {"
    yield "  compopt -o filenames 2>/dev/null"
    yield "  local IFS=$'\\n'"
    yield '  COMPREPLY=($(compgen -f -- "$now"))'
    yield "}"
    yield "_unstale() {"
    yield '  local now="${COMP_WORDS[COMP_CWORD]}"'
    yield "  COMPREPLY=()"
    yield from _walk(commands, '"${COMP_WORDS[@]:1:COMP_CWORD-1}"')
    yield from _cases(commands, "_unstale_words", "_unstale_files")
    yield "}"
    yield "complete -F _unstale unstale"


def _zsh(commands: list[_Command]) -> Iterator[str]:
    """It works both as a file on `fpath` and when sourced."""
    yield "#compdef unstale"
    yield '_unstale_words() { compadd -- "$@"; }'
    yield "_unstale() {"
    yield '  local now="${words[CURRENT]}"'
    yield from _walk(commands, "${words[2,CURRENT-1]}")
    yield from _cases(commands, "_unstale_words", "_files")
    yield "}"
    yield 'if [ "${funcstack[1]}" = _unstale ]; then _unstale "$@"; else compdef _unstale unstale; fi'


def _fish(commands: list[_Command]) -> Iterator[str]:
    def quote(text: str) -> str:
        return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"

    yield "function __unstale_at"
    yield "  set -l at unstale"
    yield "  for word in (commandline -opc)[2..-1]"
    yield f'    contains -- "$at $word" {" ".join(quote(c.path) for c in commands)}; and set at "$at $word"'
    yield "  end"
    yield '  test "$at" = "$argv"'
    yield "end"
    yield "complete -c unstale -f"
    for command in commands:
        start, unused = (
            f"complete -c unstale -n '__unstale_at {command.path}'",
            "not __fish_seen_subcommand_from",
        )
        first = (
            f"complete -c unstale -n '__unstale_at {command.path}; and {unused} {' '.join(command.words)}'"
        )
        yield from (f"{first} -a {word} -d {quote(about)}" for word, about in command.words.items())
        yield from [f"{start} -F"] * command.takes_path
        for option in command.options:
            names = " ".join(f"-{'l' if name[1] == '-' else 's'} {name.lstrip('-')}" for name in option.names)
            value = (
                ""
                if option.values is None
                else " -rF"
                if option.takes_path
                else f" -xa {quote(' '.join(option.values))}"
            )
            yield f"{start} {names}{value} -d {quote(option.about)}"
