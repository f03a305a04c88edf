"""The npm reader on small packages written here, one for each construct that is easy to misread."""

import json
import shutil
import subprocess
from collections.abc import Callable, Iterator
from importlib import resources
from pathlib import Path
from typing import Any

import msgspec
import pytest

from unstale.ladder.rig import Rig
from unstale.ladder.snippet import TYPESCRIPT
from unstale.surface import npm
from unstale.surface.symbol import Request, Surface, Symbol, Trial

MODERN = {
    "package.json": {
        "type": "module",
        "bin": "./run.js",
        "exports": {
            ".": {"types": "./index.d.ts", "default": "./index.js"},
            "./browser": {"types": "./browser.d.ts", "node": None, "default": "./browser.js"},
            "./both": {"browser": "./browser.js", "default": "./plain.js"},
            "./peer": {"types": "./peer.d.ts", "default": "./peer.js"},
            "./types": {"types": "./types.d.ts"},
            "./style.css": "./style.css",
            "./parts/*": "./parts/*.js",
            "./locales/*": "./parts/*.js",
            "./internal": "./plain.js",
            "./run": "./run.js",
            "./old": "./old.js",
            "./exits": "./exits.js",
            "./macro": {"types": "./browser.d.ts", "default": "./macro.js"},
        },
    },
    "index.d.ts": """
        import type { Absent } from "absent";
        export * from "stranger";
        export * from "@modern/core";
        interface Options { retries?: number; /** @deprecated Use `retries`. */ tries?: number; gone?: never }
        interface Wider extends Absent { known?: string }
        interface Receipt$1 { id: string }
        /** Sends it. And more. */
        export function send(to: string, options?: Options & ({ a: 1 } | { b: 2 })): Promise<Receipt$1>;
        export function bounded<T extends Options>(options: T): { done: boolean };
        export function server(): { listen(): void } & PromiseLike<{ listen(): void }>;
        export function extended(options: Omit<Wider, "other">): void;
        export function formatted(options: Intl.DateTimeFormatOptions): void;
        /** @deprecated Pass a number. */
        export function partly(value: string): void;
        export function partly(count: number): Promise<void>;
        /** @deprecated One. */
        export function wholly(value: string): void;
        /** @deprecated Two. */
        export function wholly(value: number): void;
        export { /** @deprecated Use `send`. */ send as post };
        export class Base { shared(): void }
        export class Client extends Base { static make(): Client; field: string; private secret; _own }
        export class Failure extends Error { code: number }
        export interface Schema { parse(): string }
        export const Schema: { new (): Schema };
        export function phantom(): void;
        /** @internal */
        export function plumbing(): void;
        export {};
    """,
    "index.js": """
        export * from "stranger";
        export * from "@modern/core";
        console.log("{ noise"); setInterval(() => {}, 1000); Promise.reject(new Error("later"));
        export async function send() {}
        export { send as post, send as undeclared };
        export const server = () => {};
        export const bounded = () => {}, extended = () => {}, formatted = () => {}, partly = () => {};
        export const wholly = () => {}, plumbing = () => {}, Schema = function () { Object.assign(this, {}) };
        export class Base { shared() {} }
        export class Client extends Base { static make() {} constructor() { super(); this.field = ""; } }
        export class Failure extends Error {}
    """,
    "browser.d.ts": "export function inBrowser(): void;",
    "browser.js": "export function inBrowser() {}",
    "plain.js": "export function inNode() {}",
    "peer.d.ts": 'export * from "absent"; export function withPeer(): void;',
    "peer.js": 'export * from "absent"; export function withPeer() {}',
    "types.d.ts": "export interface OnlyType { name: string }",
    "style.css": "",
    "parts/one.js": "export const one = 1;",
    "run.js": 'import { writeFileSync } from "node:fs"; writeFileSync("command-ran", "");',
    "old.js": 'process.emitWarning("modern/old is deprecated \\u2014 go", "DeprecationWarning"); export {};',
    "exits.js": "process.exit(3); export const after = 1;",
    "macro.js": "",
}
COMMON = {
    "package.json": {"main": "lib/main.js"},
    "lib/main.js": """
        module.exports = function create() {};
        module.exports.helper = () => {};
        module.exports.stub = function () { throw new Error("stub was removed: use helper"); };
        module.exports.Shop = class {
          get locale() { throw new TypeError("locale was removed"); }
          open() { throw new Error("Extend this class instead"); }
        };
        Object.defineProperty(module.exports, "aged", {
          get() { process.emitWarning("aged goes soon", "DeprecationWarning"); return 1; },
        });
    """,
    "config.js": "exports.read = () => {};",
    "tool.config.js": "",
}
COMMON_TYPES = """
    declare function create(options?: { port?: number }): void;
    declare namespace create { function helper(): void; interface Settings { port: number } }
    export = create;
"""
ESM = {"type": "module", "main": "index.js"}
PACKAGES: dict[str, dict[str, Any]] = {
    "modern": MODERN,
    "common": COMMON,
    "untyped": COMMON,
    "@types/common": {
        "package.json": {},
        "index.d.ts": COMMON_TYPES,
        "config.d.ts": "export function read(): 1",
    },
    **{
        name: {"package.json": ESM, "index.js": f"export let {word}", "index.d.ts": f"export let {word}: 1"}
        for name, word in (("stranger", "foreign"), ("@modern/core", "sisterly"))
    },
}

Ask = Callable[..., Any]


@pytest.fixture(scope="module")
def ask(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Ask]:
    """Runs the reader with no sandbox, which is safe on code that this file wrote."""
    folder = tmp_path_factory.mktemp("samples")
    for package, files in PACKAGES.items():
        for name, content in files.items():
            file = folder / "node_modules" / package / name
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
    shutil.copytree(str(resources.files(npm) / "reader"), folder / "_reader")
    typescript, version = TYPESCRIPT
    with Rig() as rig, rig.rung(rig.order(typescript, rig.ladder(typescript).release(version))) as tool:

        def run(static: bool = False, **fields: Any) -> Any:
            request = Request(folder=str(folder) if static else "", **fields)
            (folder / "request.json").write_bytes(msgspec.json.encode(request))
            command = [word.replace("{tool}", str(tool.folder)) for word in npm.command(request)[0]]
            printed = subprocess.run(command, cwd=folder, capture_output=True, check=True, timeout=60).stdout
            assert printed.isascii()
            assert not Path(folder, "command-ran").exists()
            shape = Surface if request.subjects is None else dict[str, Trial]
            return msgspec.json.decode(printed.splitlines()[-1], type=shape)

        yield run


@pytest.fixture(scope="module")
def symbols(ask: Ask) -> dict[str, Symbol]:
    names = ("modern", "common", "untyped")
    return {path: symbol for name in names for path, symbol in ask(package=name).symbols.items()}


def test_public_modules_are_listed(symbols: dict[str, Symbol]) -> None:
    subpaths = ("browser", "both", "peer", "types", "style.css", "parts/one", "old", "exits", "macro")
    others = {"modern", "common", "common/config", "untyped", "untyped/config"}
    assert {path[:-1] for path in symbols if path.endswith(":")} == {
        *others,
        *(f"modern/{s}" for s in subpaths),
    }


@pytest.mark.parametrize(
    ("path", "fields"),
    [
        ("modern:", {"ran": True, "open": False, "withheld": ("foreign", "plumbing", "undeclared")}),
        ("modern:send", {"asynchronous": True, "gives": ("#Receipt",), "summary": "Sends it.", "ran": True}),
        ("modern:send", {"deprecated": None, "any_keyword": False, "declared_public": True}),
        ("modern:post", {"kind": "alias", "target": "modern:send", "deprecated": "Use `send`."}),
        ("modern:bounded", {"asynchronous": False, "gives": ("#bounded()",), "any_keyword": False}),
        ("#bounded().done", {"kind": "value"}),
        ("modern:extended", {"any_keyword": True}),
        ("modern:formatted", {"any_keyword": True}),
        ("modern:partly", {"deprecated": None, "asynchronous": None}),
        ("modern:server", {"kind": "function", "asynchronous": None}),
        ("modern:wholly", {"deprecated": "One."}),
        ("modern:Client", {"kind": "class", "bases": ("modern:Base",), "open": False}),
        ("modern:Client.make", {"ran": True, "gives": ("modern:Client",)}),
        ("modern:Client.field", {"ran": False}),
        ("modern:Failure", {"open": False, "bases": ("#Error",)}),
        ("#Error.message", {"kind": "value"}),
        ("modern:Schema.parse", {"kind": "function"}),
        ("modern:sisterly", {"ran": True}),
        ("modern/browser:inBrowser", {"ran": False}),
        ("modern/macro:inBrowser", {"ran": False}),
        ("modern/peer:", {"open": True, "ran": False}),
        ("modern/types:OnlyType", {"kind": "type"}),
        ("modern/old:", {"deprecated": "modern/old is deprecated — go", "warns": True}),
        ("common:default", {"kind": "function", "bases": ("common:",), "ran": True}),
        ("common:Settings.port", {"kind": "value"}),
        ("common/config:default", {"kind": "alias", "target": "common/config:"}),
        ("untyped:helper", {"kind": "function", "ran": True, "parameters": None}),
        ("untyped:stub", {"throws": "Error: stub was removed: use helper"}),
        ("untyped:Shop.locale", {"throws": "TypeError: locale was removed"}),
        ("untyped:Shop.open", {"throws": None}),
        ("common:", {"typed_apart": True}),
        ("untyped:aged", {"deprecated": "aged goes soon", "warns": True}),
    ],
)
def test_symbol(symbols: dict[str, Symbol], path: str, fields: dict[str, Any]) -> None:
    assert {name: getattr(symbols[path], name) for name in fields} == fields


def test_what_is_not_api_is_left_out(symbols: dict[str, Symbol]) -> None:
    names = ("foreign", "plumbing", "phantom", "Options", "Client.secret", "Client._own", "Client.shared")
    assert not {f"modern:{name}" for name in names} & symbols.keys()


def test_option_keys_span_unions_and_intersections(symbols: dict[str, Symbol]) -> None:
    assert [(p.name, p.of, p.required, p.deprecated) for p in symbols["modern:send"].parameters or ()] == [
        ("to", 0, True, None),
        ("options", 0, False, None),
        ("a", 1, False, None),
        ("b", 1, False, None),
        ("retries", 1, False, None),
        ("tries", 1, False, "Use `retries`."),
    ]


TRIALS = {
    # subject: whether it is present by running alone, and with declarations
    "modern:send": (True, True),
    "modern:nothing": (False, False),
    "modern:nothing.below": (False, False),
    "modern:phantom": (False, False),
    "modern:plumbing": (True, True),
    "modern:Client.shared": (True, True),
    "modern:Client.field": (None, True),
    "modern:Client.nothing": (False, False),
    "modern:Schema.parse": (None, True),
    "modern:Schema.apply": (None, None),
    "modern:Failure.nothing": (None, False),
    "modern:send(retries)": (None, True),
    "modern:send(gone)": (None, False),
    "modern:extended(nothing)": (None, None),
    "modern:bounded().done": (None, True),
    "#Receipt.id": (None, True),
    "#Receipt.nothing": (None, False),
    "modern/nothing:": (False, False),
    "modern/nothing:below": (False, False),
    "modern/browser:": (True, True),
    "modern/browser:inBrowser": (None, True),
    "modern/both:inBrowser": (None, True),
    "modern/macro:inBrowser": (None, True),
    "modern/peer:withPeer": (None, True),
    "modern/peer:nothing": (None, None),
    "modern/types:": (True, True),
    "modern/types:OnlyType": (None, True),
    "modern/types:Nothing": (None, False),
    "modern/style.css:": (True, True),
    "modern/exits:after": (None, None),
    "modern/run:": (True, True),
}


@pytest.mark.parametrize("declarations", [False, True])
def test_only_what_is_certain_is_absent(ask: Ask, declarations: bool) -> None:
    trials = ask(package="modern", subjects=tuple(TRIALS), declarations=declarations)
    assert {s: trials[s].present for s in TRIALS} == {s: both[declarations] for s, both in TRIALS.items()}
    assert "does not provide an export named 'nothing'" in trials["modern:nothing"].error
    assert "Cannot find package 'absent'" in trials["modern/peer:nothing"].error
    assert trials["modern:send"].symbol.asynchronous
    assert trials["modern:send"].symbol.ran
    assert not trials["modern:send(retries)"].ran


def test_with_no_sandbox_nothing_is_imported(ask: Ask) -> None:
    symbols = ask(package="modern", static=True).symbols
    assert symbols["modern:send"].asynchronous
    assert not any(symbol.ran for symbol in symbols.values())
    trials = ask(package="modern", static=True, subjects=("modern:nothing", "modern:undeclared"))
    assert trials == {"modern:nothing": Trial(False), "modern:undeclared": Trial(None)}
