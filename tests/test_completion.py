"""The completion scripts, in the shells themselves."""

import shutil
import subprocess

import pytest

# zsh completes only at a terminal, so its two built-ins that offer words are replaced by printers.
ASK = {
    "bash": """source ./script; read -ra COMP_WORDS <<<"$LINE."; COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
        COMP_WORDS[COMP_CWORD]=${COMP_WORDS[COMP_CWORD]%.}; _unstale; printf '%s\\n' "${COMPREPLY[@]}" """,
    "zsh": """compdef() { :; }; compadd() { print -l -- ${(M)@[2,-1]:#$now*}; }; _files() { print -l $now*; }
        source ./script; words=("${(@s: :)LINE}"); CURRENT=$#words; _unstale; true""",
    "fish": 'source script; complete -C "$LINE" | string replace -r "\\t.*" ""; true',
}


@pytest.mark.parametrize("shell", ASK)
def test_completion(unstale, write, tmp_path, shell):
    if not (program := shutil.which(shell)):
        pytest.skip(f"{shell} is not installed")
    write("script", unstale("completion", shell).out)
    write("notes.py", "")
    for line, expected in {
        "unstale sy": {"sync"},
        "unstale --json ch": {"changes", "check"},
        "unstale fact ": {"new", "lint", "schema"},
        "unstale fact new --ki": {"--kind"},
        "unstale sync --dry": {"--dry-run"},
        "unstale sync --model claude-haiku-4": {"claude-haiku-4-5"},
        "unstale sync --since ": set(),
        "unstale check --format sa": {"sarif"},
        "unstale check --diff main not": {"notes.py"},
        "unstale install --export skills cod": {"codex"},
        "unstale install codex not": {"notes.py"},
        "unstale cache clear ": set(),
    }.items():
        env = {"LINE": line, "HOME": str(tmp_path), "PATH": "/usr/bin:/bin"}
        ran = subprocess.run([program, "-c", ASK[shell]], env=env, capture_output=True, text=True)
        assert (set(ran.stdout.split()), ran.stderr) == (expected, ""), line
