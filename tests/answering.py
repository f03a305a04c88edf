"""Answers the prompts of a `files:` subject from a script."""

import json
from pathlib import Path


def answer_all(ran, answer):
    """`answer` gets the prompt."""
    for files in ran.json["waiting"]:
        Path(files["answer"]).write_text(answer(Path(files["prompt"]).read_text()))


def answer_keys(folder, run_id, prompt, answers):
    """Answers by key, for twins that share one prompt."""
    from unstale.base.digest import digest

    for key, text in answers.items():
        (Path(folder) / f"{digest(f'{run_id}/{key}', prompt)[:12]}.answer.md").write_text(text)


def record(*parts):
    return json.loads(Path("runs", *parts).read_text())


def journal(*parts):
    return [json.loads(line) for line in Path("runs", *parts).read_text().splitlines()]
