"""Gives each thing one path, under which it is described with its members. Its other paths are aliases."""

from __future__ import annotations

from collections import deque
from typing import NamedTuple

from .classes import Classes, identity
from .describe import describe
from .gives import given_classes
from .records import Symbol, warned
from .rung import Rung, Thing, attribute, is_a, layers, namespace

_DEEPEST_MEMBER = 2


class Export(NamedTuple):
    module: str
    name: str
    thing: Thing
    declared: bool
    warning: str | None
    is_type: bool


class Catalogue:
    def __init__(self, rung: Rung, modules: dict[str, Symbol], exports: list[Export]) -> None:
        self.symbols = {f"{module}:": symbol for module, symbol in modules.items()}
        self._rung, self._modules, self._classes = rung, modules, Classes(rung)
        self._paths: dict[int, str] = {}
        self._pending: deque[tuple[str, Thing]] = deque()
        described = [export for export in sorted(exports, key=self._preference) if self._place(export)]
        for export in described:
            path = f"{export.module}:{export.name}"
            self.symbols[path] = {
                **self._describe(path, export.thing, export.name, None),
                **self.symbols[path],
            }
        while self._pending:
            self._add_members(*self._pending.popleft())

    def _preference(self, export: Export) -> tuple[object, ...]:
        going = export.warning is not None or "deprecated" in self._modules[export.module]
        thing = export.thing
        own_name = attribute(thing.value, "__name__") if thing.ran else thing.source and thing.source.name
        renamed = type(own_name) is not str or own_name != export.name
        depth, root = export.module.count("."), export.module not in self._rung.layout.roots[:1]
        is_beside = not any(
            f"{export.module}.".startswith(f"{main}.") for main in self._rung.layout.roots[:1]
        )
        return (
            going,
            export.is_type,
            is_beside,
            depth,
            root,
            renamed,
            not export.declared,
            len(export.module),
            export[:2],
        )

    def _place(self, export: Export) -> bool:
        """Whether this path is the one that describes its thing."""
        path, thing = f"{export.module}:{export.name}", export.thing
        symbol = self.symbols[path] = warned(export.warning)
        if export.declared:
            symbol["declared_public"] = True
        keys = thing.keys
        target = self._module_path(export) or next(
            (self._paths[k] for k in keys[:1] if k in self._paths), None
        )
        if target:
            symbol.update({"kind": "alias", "target": target})
            if thing.ran:
                symbol["ran"] = True
            return False
        if export.is_type:
            symbol["kind"] = "type"
        for key in keys:
            self._paths.setdefault(key, path)
        return True

    def _module_path(self, export: Export) -> str | None:
        thing, inner = export.thing, f"{export.module}.{export.name}"
        if inner in self._modules and (thing.kind == "module" or not (thing.ran or thing.declared)):
            return f"{inner}:"
        if thing.kind != "module":
            return None
        name = attribute(thing.value, "__name__") if thing.ran else thing.declared and thing.declared.module
        return f"{name}:" if name in self._modules else None

    def _describe(self, path: str, thing: Thing, name: str, owner: Thing | None) -> Symbol:
        """Looking at an object can run its code, and one odd object must not cost the whole surface."""
        try:
            return self._inspect(path, thing, name, owner)
        except Exception:
            return {"kind": "value", "ran": thing.ran, "open": True}

    def _inspect(self, path: str, thing: Thing, name: str, owner: Thing | None) -> Symbol:
        symbol = describe(self._rung, self._classes, thing, name, owner)
        kind = symbol["kind"]
        if kind == "function" and is_a(layers(thing.value)[-1], type):
            symbol["open"] = True
        if kind in ("class", "module"):
            if path.partition(":")[2].count(".") < _DEEPEST_MEMBER and (kind == "class" or owner is None):
                self._pending.append((path, thing))
            else:
                symbol["open"] = True
            return symbol
        gives = given_classes(self._rung, thing, owner)
        cls = type(thing.value)
        is_instance = kind == "value" and not gives and thing.ran and not hasattr(cls, "__get__")
        if is_instance and self._rung.layout.owns(str(attribute(cls, "__module__"))):
            gives = [self._rung.of_class(cls)]
        if gives:
            symbol["gives"] = list(dict.fromkeys(map(self._path_of, gives)))
        return symbol

    def _path_of(self, thing: Thing) -> str:
        """A class that no public module offers is described under a `#` path."""
        keys = thing.keys
        if known := next((self._paths[key] for key in keys if key in self._paths), None):
            return known
        name = thing.value.__name__ if thing.ran else thing.declared.name if thing.declared else ""
        path, count = "#" + name.partition("[")[0].replace(".", "_"), 1
        while (numbered := f"{path}~{count}" if count > 1 else path) in self.symbols:
            count += 1
        self._paths.update(dict.fromkeys(keys, numbered))
        self.symbols[numbered] = {"kind": "class"}
        if self._classes.is_open(thing):
            self.symbols[numbered]["open"] = True
        self._pending.append((numbered, thing))
        return numbered

    def _add_members(self, path: str, thing: Thing) -> None:
        if thing.kind == "module":
            self._add_module_members(path, thing)
            return
        classes, bases = self._classes, []
        covered: set[int] = set()
        names = set(classes.own_members(thing))
        for ancestor in classes.lineage(thing)[1:]:
            if identity(ancestor) in covered or not ancestor.keys:
                continue
            if self._is_folded_into(path, ancestor):
                names.update(classes.own_members(ancestor))
            else:
                bases.append(self._path_of(ancestor))
                covered.update(map(identity, classes.lineage(ancestor)))
        if bases:
            self.symbols[path]["bases"] = bases
        for name in sorted(name for name in names if not name.startswith("_") and name.isidentifier()):
            member = classes.member(thing, name) or Thing()
            if member.kind == "class" and (known := self._paths.get(member.keys[0])):
                self.symbols[f"{path}.{name}"] = {"kind": "alias", "target": known, "ran": member.ran}
            elif self._is_standard(thing):
                self.symbols[f"{path}.{name}"] = {
                    "kind": "function" if member.kind == "function" else "value"
                }
            else:
                self.symbols[f"{path}.{name}"] = self._describe(f"{path}.{name}", member, name, thing)

    def _is_standard(self, thing: Thing) -> bool:
        """A class of the standard library, whose members are only named."""
        return not self._rung.sources.is_installed(_home(thing)) and not thing.stub

    def _is_folded_into(self, path: str, ancestor: Thing) -> bool:
        """A private base of the package's own, or the namesake in `class URL(namedtuple("URL", …))`."""
        known = next((self._paths[key] for key in ancestor.keys if key in self._paths), "#")
        return known == path or (known.startswith("#") and self._rung.layout.owns(_home(ancestor)))

    def _add_module_members(self, path: str, thing: Thing) -> None:
        """A private module that is offered under a public name."""
        self.symbols[path]["open"] = True
        module, real = str(attribute(thing.value, "__name__")), namespace(thing.value)
        listed = real.get("__all__")
        for name in sorted(listed) if type(listed) is list and self._rung.layout.owns(module) else ():
            member = self._rung.export(module, name, real[name]) if name in real else None
            if member and member.kind != "module" and not name.startswith("_"):
                self.symbols[f"{path}.{name}"] = self._describe(f"{path}.{name}", member, name, None)


def _home(thing: Thing) -> str:
    if thing.declared:
        return thing.declared.scope.file.module
    return str(attribute(thing.value, "__module__"))
