"""Lists and installs releases with plain npm and uv, and runs a probe on each."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from datetime import datetime, timedelta
from functools import cache
from itertools import product
from pathlib import Path

from packaging.version import Version
from pypi_simple import PYPI_SIMPLE_ENDPOINT, PyPISimple
from uv import find_uv_bin

_HERE = Path(__file__).resolve().parent
_NPM_INSTALL = ("npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--silent")
_COMPILER = ("typescript@5.9.3", "@types/node@20.19.0")


@cache
def published(package: str) -> dict[str, datetime]:
    """Final releases in version order, each with the time at which it came out."""
    ecosystem, _, name = package.partition(":")
    if ecosystem == "npm":
        view = json.loads(subprocess.check_output(["npm", "view", name, "time", "versions", "--json"]))
        times = {version: datetime.fromisoformat(view["time"][version]) for version in view["versions"]}
    else:
        with PyPISimple(os.environ.get("UV_DEFAULT_INDEX", PYPI_SIMPLE_ENDPOINT)) as index:
            files = index.get_project_page(name).packages
        times = {file.version: file.upload_time for file in files if file.package_type == "wheel"}
    final = (version for version in times if re.fullmatch(r"[\d.]+(post\d+)?", version))
    return {version: times[version] for version in sorted(final, key=Version)}


def previous(package: str, version: str) -> str:
    return [other for other in published(package) if Version(other) < Version(version)][-1]


def probe(
    package: str, version: str, subjects: list[str], store: Path, pythons: list[str]
) -> dict[str, dict]:
    """What the release shows of each subject; nothing if it cannot be installed or probed."""
    try:
        folder, python = _install(package, version, store, pythons)
        if package.startswith("npm:"):
            command = [shutil.which("node"), _HERE / "probe.cjs", folder, store / "compiler"]
        else:
            command = [python, "-I", "-S", _HERE / "probe.py", folder]
        with tempfile.TemporaryDirectory() as scratch:
            answer = Path(scratch, "answer.json")
            options = {"cwd": scratch, "env": {"HOME": scratch}, "timeout": 300, "capture_output": True}
            subprocess.run([*command, answer, *subjects], check=True, stdin=subprocess.DEVNULL, **options)
            return json.loads(answer.read_bytes()) if answer.exists() else {}
    except subprocess.SubprocessError as error:
        print(f"{package} {version} was not probed: {(error.stderr or b'')[-300:]!r}", file=sys.stderr)
        return {}


def install_compiler(store: Path) -> None:
    if not (store / "compiler/node_modules/typescript").exists():
        subprocess.run([*_NPM_INSTALL, f"--prefix={store / 'compiler'}", *_COMPILER], check=True)


def _install(package: str, version: str, store: Path, pythons: list[str]) -> tuple[Path, str]:
    """The folder, and the first of the interpreters for which there are wheels.

    No install script runs. Dependencies are as of the day after the release, if any then fit.
    """
    ecosystem, _, name = package.partition(":")
    folder = store / re.sub(r"[^\w.]", "_", f"{package}@{version}")
    if (mark := folder / ".installed").exists():
        return folder, mark.read_text() or pythons[0]
    time = next(time for other, time in published(package).items() if Version(other) == Version(version))
    day = (time + timedelta(days=1)).isoformat()
    for is_dated, python in product((True, False), pythons):
        if ecosystem == "npm":
            command = [*_NPM_INSTALL, f"--prefix={folder}", f"{name}@{version}", f"--before={day}"]
        else:
            flags = ["--no-build", f"--python={python}", f"--target={folder}"]
            command = [
                find_uv_bin(),
                "pip",
                "install",
                *flags,
                f"{name}=={version}",
                f"--exclude-newer={day}",
            ]
        done = subprocess.run(command if is_dated else command[:-1], capture_output=True)
        if not done.returncode:
            break
    done.check_returncode()
    mark.write_text(python)
    return folder, python
