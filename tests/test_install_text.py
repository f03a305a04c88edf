"""An entry goes into any configuration and comes out again, and no other byte changes."""

import json
import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from unstale.base.errors import BadInput
from unstale.base.jsonc import read_object
from unstale.serve.install.entries import SETUPS
from unstale.serve.install.merge import has_entry, with_entry, without_entry

JSON, TOML = Path("a.json"), Path("a.toml")
HOOK, SERVER, TABLE = SETUPS["claude"].hook[0], SETUPS["claude"].mcp, SETUPS["codex"].mcp
SPACES = ["", "", " ", "\n", "\n  ", "\n\t", "\n\n", ' // "a", } \n', "/* ], */", " /* a\n// b */ ", "//\n"]
LEAVES = ["1.50", "null", '"a//b"', '"/* \\" ,}"', '"é\\u00e9\\\\"', "[]", '{"command": [1,]}']
LINES = ["", "# é", 'model = "a"', "x = nan", "[mcp_servers]", "[mcp_servers.b]", "  y = [\n 1,\n]", "[[z]]"]
LINES += ['mcp_servers.c.url = "u"', 's = """\n[mcp_servers.unstale]\na\n"""', "# [mcp_servers.unstale]"]


@st.composite
def json_files(draw):
    def space():
        return draw(st.sampled_from(SPACES))

    def container(brackets, members):
        ending = "," + space() if members and draw(st.booleans()) else ""
        return (
            brackets[0]
            + (",".join(space() + one + space() for one in members) or space())
            + ending
            + brackets[1]
        )

    def table(**values):
        keys = draw(st.lists(st.sampled_from(sorted(values)), max_size=3))
        return container("{}", [f'"{key}"{space()}:{space()}{values[key]()}' for key in keys])

    def leaf():
        return draw(st.sampled_from(LEAVES))

    def array():
        return container("[]", [leaf() for _ in range(draw(st.integers(0, 2)))])

    whole = table(
        hooks=lambda: table(PostToolUse=array, Stop=array), mcpServers=lambda: table(a=leaf, b=leaf), x=array
    )
    return space() + draw(st.sampled_from([whole, whole, whole, ""])) + space()


def saved(text, style):
    bom, newline = style
    return bom + text.replace("\n", newline)


styles = st.tuples(st.sampled_from(["", "\ufeff"]), st.sampled_from(["\n", "\r\n"]))


@given(json_files(), styles, st.sampled_from([HOOK, SERVER]))
def test_json_round_trip(text, style, entry):
    text = saved(text, style)
    expected = read_object(text, JSON)
    outer = expected.setdefault(entry.keys[0], {})
    outer[entry.keys[1]] = [*outer.get(entry.keys[1], []), entry.value] if entry.is_item else entry.value
    merged, added = with_entry(text, JSON, entry)
    assert read_object(merged, JSON) == expected and has_entry(merged, JSON, entry)
    assert "\r" not in text or "\n" not in merged.replace("\r\n", "")
    assert without_entry(merged, JSON, entry, added) == text


@given(st.lists(st.sampled_from(LINES), unique=True, max_size=6), st.sampled_from(["", "\n", "\n\n"]), styles)
def test_toml_round_trip(lines, ending, style):
    lines.sort(key=lambda line: line.startswith("mcp_servers.") or not line.startswith("[mcp_servers]"))
    text = saved("\n".join(lines) + ending, style)
    merged, added = with_entry(text, TOML, TABLE)
    assert merged.startswith(text) and not has_entry(text, TOML, TABLE)
    assert tomllib.loads(merged.lstrip("\ufeff"))["mcp_servers"]["unstale"] == TABLE.value
    assert without_entry(merged, TOML, TABLE, added) == text


@pytest.mark.parametrize("indent", [2, 4, "\t"])
@pytest.mark.parametrize("data", [{"a": 1}, {"a": 1, "mcpServers": {}}, {"mcpServers": {"a": {}}}])
def test_an_entry_is_laid_out_like_its_neighbours(data, indent):
    expected = data | {"mcpServers": data.get("mcpServers", {}) | {"unstale": SERVER.value}}
    assert with_entry(json.dumps(data, indent=indent), JSON, SERVER)[0] == json.dumps(expected, indent=indent)


@pytest.mark.parametrize(
    ("path", "text", "edit", "expected"),
    [
        (JSON, "{}", ("    }\n", '    },\n    "b": 1\n'), '{\n  "mcpServers": {\n    "b": 1\n  }\n}'),
        (JSON, "{}", ("    }\n", "    } // why\n"), '{\n  "mcpServers": { // why\n  }\n}'),
        (JSON, "{}", ('s": {\n', 's": { // why\n'), '{\n  "mcpServers": { // why\n    }\n}'),
        (TOML, "a = 1\n", ('"]\n', '"]\n\n[b]\n'), "a = 1\n\n[b]\n"),
        (TOML, "a = 1\n", ('args = ["mcp"]', "# why\nargs = [\n  'mcp',\n]"), "a = 1\n\n# why\n"),
    ],
)
def test_edits_around_an_entry_are_kept(path, text, edit, expected):
    entry = TABLE if path == TOML else SERVER
    merged, added = with_entry(text, path, entry)
    assert without_entry(merged.replace(*edit), path, entry, added) == expected


@pytest.mark.parametrize(
    "text",
    ["{,}", '{"a": [,]}', '{"a": 1,,}', "{} /* open", "{'a': 1}", "[]", pytest.param("[" * 10**5, id="deep")],
)
def test_what_is_not_json_is_refused(text):
    with pytest.raises(BadInput, match=r"a\.json"):
        read_object(text, JSON)
