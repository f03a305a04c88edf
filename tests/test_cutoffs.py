"""A model is found under every spelling of its name, and under no other model's."""

import pytest

from unstale.base.errors import BadInput
from unstale.models.cutoffs import MAX_NAME_CHARACTERS, find_model, models

SPELLINGS = {
    "claude-sonnet-4-5": [
        " Claude Sonnet 4.5\r\n",
        "sonnet 4 5",
        "sonnet4.5",
        "claude-4.5-sonnet",
        "claude-4.5-sonnet-thinking",
        "Claude Sonnet 4.5 (copilot)",
        "claude-sonnet-4-5-latest",
        "claude-sonnet-4-5@20250929",
        "claude-sonnet-4-5-20250929[1m]",
        "openrouter/anthropic/claude-sonnet-4.5",
        "us.anthropic.claude-sonnet-4-5-20250929-v1:0",
        "bedrock:us-gov.anthropic.claude-sonnet-4-5-20250929-v1:0",
        "arn:aws:bedrock:us-east-1::foundation-model/anthropic.claude-sonnet-4-5-20250929-v1:0",
    ],
    "claude-opus-4-6": ["global.anthropic.claude-opus-4-6-v1[1M]", "claude-opus-4-6@default"],
    "claude-opus-5": ["opus-5"],
    "claude-opus-5-5": ["opus-5.5"],
    "gpt-5": ["GPT5", "gpt-5-20250807"],
    "gpt-5.5": ["openai:gpt-5.5", "openai.gpt-5.5", "gpt-5-5-2026-04-23", "gpt-5.5-high"],
    "gpt-5.6-sol": ["openai/gpt-5.6"],
    "gpt-oss-120b": ["ollama:gpt-oss:120b", "openai.gpt-oss-120b-1:0", "openai/gpt-oss-120b:free"],
    "gemini-4-carbon": ["models/gemini-4-carbon", "google-vertex:gemini-4-carbon"],
    "qwen3-coder-30b-a3b-instruct": ["Qwen/Qwen3-Coder-30B-A3B-Instruct", "qwen.qwen3-coder-30b-a3b-v1:0"],
}


@pytest.mark.parametrize(("name", "expected"), [(n, id) for id, names in SPELLINGS.items() for n in names])
def test_spellings(name, expected):
    assert find_model(name).id == expected


@pytest.mark.parametrize(
    "name",
    [
        "claude-opus-5-9",
        "claude-opus-5-5-1",
        "claude-opus-55",
        "claude-sonnet-4-5-20260929",
        "claude-sonnet-4-5@20260929",
        "us.anthropic.claude-opus-4-6-v2:0",
        "gpt-5.50",
        "gpt-5-2026-08-07",
        "gpt-5-1:0",
        "gpt-5-chat-latest",
        "gpt-oss:7b",
        "deepseek-v4-pro-0813",
        "gemini-flash-latest",
        "opus",
        "anthropic/",
        "",
    ],
)
def test_an_unknown_model_is_not_taken_for_a_known_one(name):
    with pytest.raises(BadInput, match="`--since DATE` works for any model"):
        find_model(name)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("claude-sonet-4-6", "nearest known ids are claude-sonnet-4-6, "),
        ("gpt-5.5-2027-04-23", "nearest known ids are gpt-5.5, "),
        ("Claude", r"nearest known ids are claude-\S+, claude-\S+, claude-"),
        ("\x1b[31mred\nmodel", "the model `red model`"),
        ("x" * (MAX_NAME_CHARACTERS + 1), "longer than the limit"),
    ],
)
def test_messages(name, message):
    with pytest.raises(BadInput, match=message):
        find_model(name)


def test_each_name_in_the_table_belongs_to_one_sourced_row():
    assert len({model.id for model in models()}) == len(models()) > 0
    for model in models():
        assert model.source.startswith("https://")
        assert {find_model(name) for name in (model.id, *model.aliases)} == {model}
