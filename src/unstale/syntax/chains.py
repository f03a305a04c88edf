"""A reference as one line of text, so that a fact's `chain` pattern can be a regular expression.

    import { z } from "zod"; const A = z.object({ a }).refine(f); A.partial();
    zod.z.object({a=_}).refine(_).partial()

Variables and aliases are gone from it, and it always starts at the package, so a pattern cannot
match another library's method of the same name.
"""

from itertools import groupby

from msgspec import Struct

from unstale.syntax.reference import Argument, Await, Call, Member, Place, Reference


class Token(Struct, frozen=True):
    """A name in the text."""

    offset: int
    place: Place
    guarded: bool
    renamable: bool
    """False where other code would have to change with it: an imported name, or a shorthand key."""


def render(reference: Reference) -> tuple[str, list[Token]]:
    text, tokens = reference.module, [Token(0, reference.place, reference.guarded, reference.sole)]
    for step in reference.steps:
        if isinstance(step, Member):
            tokens.append(Token(len(text) + 1, step.place, step.guarded, step.form == "access"))
            text += f".{step.name}"
        elif isinstance(step, Call):
            if step.place != (named := tokens[-1]).place:
                tokens.append(Token(len(text), step.place, named.guarded or step.guarded, False))
            text += "("
            for part, argument in _arguments(step) if step.arguments or step.spread else ():
                tokens += (
                    [Token(len(text), argument.place, step.guarded, not argument.shorthand)]
                    if argument
                    else []
                )
                text += part
            text += ")"
        else:
            text += "!" if isinstance(step, Await) else "~"
    return text, tokens


def _arguments(call: Call) -> list[tuple[str, Argument | None]]:
    def named(argument: Argument) -> tuple[str, Argument]:
        return f"{argument.keyword}={_value(argument)}", argument

    def position(argument: Argument) -> int:
        return len(call.arguments) if argument.position is None else argument.position

    items: list[list[tuple[str, Argument | None]]] = []
    for _, group in groupby(sorted(call.arguments, key=position), position):
        arguments = list(group)
        keys = [argument for argument in arguments if argument.keyword]
        if arguments[0].position is None:
            items += [[named(key)] for key in keys]
        elif keys:
            items.append([("{", None), *_joined([[named(key)] for key in keys]), ("}", None)])
        else:
            items.append([(_value(arguments[0]), None)])
    return _joined(items + [[("...", None)]] * call.spread)


def _value(argument: Argument) -> str:
    """Brackets in a string are escaped, so that `[^()]*` spans any call's arguments."""
    return (argument.literal or "_").replace("(", r"\u0028").replace(")", r"\u0029")


def _joined(items: list[list[tuple[str, Argument | None]]]) -> list[tuple[str, Argument | None]]:
    return [part for item in items for part in [(",", None), *item]][1:]
