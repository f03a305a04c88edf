import os
import signal
import time

import psutil
import pytest

PICK = 'import * as z from "zod";\nz.object({ a: z.string() }).refine(() => true).pick({ a: true });\n'


def flips(ran):
    return [(flip["before"], flip["after"], flip["to"]) for flip in ran.json["flips"]]


@pytest.mark.parametrize("method", [[], ["--all"]])
def test_every_flip_is_found_and_dated(unstale, write, method):
    script = write("a.mjs", 'import * as z from "zod";\nz.union([]);\n')
    ran = unstale("bisect", "npm:zod", script, "--from", "4.0.8", "--to", "4.0.13", "--json", *method)
    assert (ran.status, ran.json["shape"], flips(ran)) == (0, "falling", [("4.0.10", "4.0.11", "fail")])
    assert ran.json["flips"][0]["date"] == "2025-07-29"
    assert (len(ran.json["observations"]) == 6) == bool(method)


def test_text_has_the_strip_the_dates_and_the_errors(unstale, write):
    ran = unstale("bisect", "zod", write("a.mjs", PICK), "--from", "3.25.76", "--to", "v4.3")
    assert "x    +................+ +............+ ++  x" in ran.out
    assert (
        "starts to pass in 4.0.0 (2025-07-09)" in ran.out
        and "starts to fail in 4.3.0 (2025-12-31)" in ran.out
    )
    assert "on 4.3.0: Error: .pick() cannot be used on object schemas containing refinements" in ran.out
    assert "mixed: 2 flips" in ran.out


def test_a_python_break_with_a_script_named_like_the_package(unstale, write):
    script = write("httpx.py", b"\xef\xbb\xbfimport httpx\r\nhttpx.Client(proxies='http://localhost:1')\r\n")
    ran = unstale("bisect", "pypi:HTTPX", script, "--from", "0.27.2", "--to", "0.28.0", "--json")
    assert flips(ran) == [("0.27.2", "0.28.0", "fail")]
    before, after = ran.json["observations"]
    assert "'proxies' argument is now deprecated" in before["warnings"][0]
    assert after["detail"] == "TypeError: Client.__init__() got an unexpected keyword argument 'proxies'"


@pytest.mark.parametrize(
    ("name", "code", "flags"),
    [
        ("a.ts", 'import * as z from "zod";\nconst one: unknown = z.xor([z.null()]);', []),
        ("a.ts", 'import * as z from "zod";\nexport type One = z.ZodXor;', ["--types"]),
        ("a.js", 'require("zod").xor.name;', []),
        ("a.mjs", 'import ms from "ms";\nimport { xor } from "zod";', ["--with", "ms@2"]),
    ],
)
def test_kinds_of_script(unstale, write, name, code, flags):
    ran = unstale(
        "bisect", "npm:zod", write(name, code), "--from", "4.1.13", "--to", "4.2.0", "--json", *flags
    )
    assert flips(ran) == [("4.1.13", "4.2.0", "pass")]


def test_python_can_be_type_checked(unstale, write):
    script = write("a.py", "import httpx\nhttpx.Client(proxies='http://localhost:1')\n")
    ran = unstale("bisect", "pypi:httpx", script, "--from", "0.27.2", "--to", "0.28.0", "--types", "--json")
    assert flips(ran) == [("0.27.2", "0.28.0", "fail")] and "proxies" in ran.json["observations"][1]["detail"]


@pytest.mark.parametrize("middle", ["raise RuntimeError('a bad upload')", None], ids=["broken", "withdrawn"])
def test_across_a_rung_that_cannot_be_measured_the_date_is_an_interval(unstale, write, registry, middle):
    for version, code in (("1.0.0", "old = 1"), ("1.0.1", middle), ("1.0.2", "new = 1")):
        if code:
            registry.publish_wheel("acme", version, "2025-01-01", {"acme.py": code})
    ran = unstale("bisect", "pypi:acme", write("a.py", "from acme import old"), "--json")
    (flip,) = ran.json["flips"]
    assert (flip["release"], flip["date"], flip["between"]) == (None, None, ["1.0.0", "1.0.2"])
    assert [seen["outcome"] for seen in ran.json["observations"]] == [
        "pass",
        *["unmeasured"] * bool(middle),
        "fail",
    ]


def test_a_result_that_does_not_repeat_dates_nothing(unstale, write, registry, empty_cache):
    for version in ("1.0.0", "1.0.1"):
        registry.publish_wheel("acme", version, "2025-01-01", {"acme.py": f"version = {version!r}"})
    script = write("a.py", "import acme\nassert acme.version == '1.0.0'")
    assert flips(unstale("bisect", "pypi:acme", script, "--json")) == [("1.0.0", "1.0.1", "fail")]
    # From now on the later release behaves otherwise than its cached run did.
    (module,) = empty_cache.glob("*/rungs/acme-1.0.1-*/lib/*/site-packages/acme.py")
    module.write_text("version = '1.0.0'  # Another size, so that its bytecode is not used.")
    again = unstale("bisect", "pypi:acme", script, "--json")
    assert flips(again) == [] and "does not repeat" in again.json["observations"][1]["detail"]


def test_a_failure_on_too_old_a_node_is_unmeasured(unstale, write, registry):
    registry.publish_npm("@acme/a", "1.0.0", "2025-01-01", {"index.js": "export const go = () => 1;"})
    code = "export const go = () => FutureGlobal;"
    registry.publish_npm("@acme/a", "2.0.0", "2025-02-01", {"index.js": code}, engines={"node": ">=999"})
    ran = unstale("bisect", "npm:@acme/a", write("a.mjs", 'import { go } from "@acme/a"; go();'), "--json")
    assert flips(ran) == [] and "needs Node >=999" in ran.json["observations"][1]["detail"]


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        ("for (;;);", "ran for more than 0.5 s"),
        ("for (;;) require('fs').writeSync(1, 'x'.repeat(9999));", "printed more than 1 MB"),
    ],
)
def test_a_script_that_hangs_or_floods_gets_one_message(unstale, write, code, reason):
    timeout = 0.5 if "ran" in reason else 20
    ran = unstale(
        "bisect", "npm:zod", write("a.cjs", code), "--from", "4.2.0", "--to", "4.3.0", "--timeout", timeout
    )
    assert (ran.status, ran.out) == (3, "") and ran.err.count("unstale:") == 1 and reason in ran.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["npm:zod", "a.mjs", "--from", "4.2.9"], "no release 4.2.9. The nearest: 4.2.1, 4.3.0"),
        (["npm:zod", "a.mjs", "--from", "soon"], "not an npm version"),
        (
            ["npm:zod", "a.mjs", "--from", "4.3.0", "--to", "4.2.0"],
            "no stable release from 4.3.0 up to 4.2.0",
        ),
        (["npm:zod", "a.mjs", "--with", "a@github:b/c"], "not a package and a version range"),
        (["npm:../zod", "a.mjs"], "not a valid npm package name"),
        (["cargo:serde", "a.mjs"], "Write npm:NAME or pypi:NAME"),
        (["left-pad", "a.mjs"], "Write npm:left-pad or pypi:left-pad"),
        (["pypi:six", "a.mjs"], "cannot be run against pypi"),
        (["npm:zod", "missing.mjs"], "Cannot read missing.mjs"),
    ],
)
def test_bad_input(unstale, write, arguments, message):
    write("a.mjs", PICK)
    ran = unstale("bisect", *arguments, "--json")
    assert ran.status == 2 and message in ran.err and message in ran.json["error"]


def test_an_interrupt_leaves_no_process(spawn, write):
    mark = f"654.{os.getpid()}"
    script = write("a.sh", f"sleep {mark}")

    def sleepers():
        return [p for p in psutil.process_iter(["cmdline"]) if p.info["cmdline"] == ["sleep", mark]]

    process = spawn("bisect", "pypi:six", script, "--from", "1.16.0", "--to", "1.16.0")
    while not (started := sleepers()) and process.poll() is None:
        time.sleep(0.05)
    process.send_signal(signal.SIGINT)
    assert process.wait(10) == 130 and "Traceback" not in process.stderr.read()
    assert started and not sleepers()
