"""Installs an npm release with no scripts, and starts the user's Node on it."""

import json
import os
import re
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import urlsplit

import msgspec

from unstale.base.errors import BadInput, Unfinished
from unstale.base.once import once
from unstale.base.text import without_credentials
from unstale.ecosystems.npm.config import NpmConfig, default_registry, npm_program, read_config
from unstale.ecosystems.package import Package
from unstale.ecosystems.release import Release
from unstale.ecosystems.toolchain import Installed, Launch, Order, run_installer
from unstale.ecosystems.versions import satisfies
from unstale.sandbox.job import program_files


class _Manifest(msgspec.Struct):
    name: str = ""
    version: str = ""


class Npm:
    def __init__(self, project: Path, tools: Path) -> None:
        self._tools = tools
        self._config = once(lambda: read_config(project))
        self._default_registry = once(default_registry)
        self._node = once(_find_node)
        self._bun = once(self._find_bun)

    def registry(self, package: Package) -> str:
        return without_credentials(self._config().registry(package))

    def serves(self, package: Package, address: str) -> bool:
        host = urlsplit(address).hostname or ""
        # Yarn's default is a second name for npm's own registry.
        if host == urlsplit(self.registry(package)).hostname or re.search(r"\.yarn\w*\.\w+$", host):
            return True
        return host == urlsplit(self._default_registry()).hostname

    def releases(self, package: Package) -> list[Release]:
        from unstale.ecosystems.npm.registry import list_releases

        return list_releases(self._config(), package)

    def runtime(self) -> str:
        return f"Node {self._node()[1]}"

    def bare_runtime(self) -> tuple[str, ...]:
        return (str(self._node()[0]),)

    def unfit(self, release: Release) -> str | None:
        with suppress(BadInput):
            if release.needs and not satisfies("npm", self._node()[1], release.needs):
                return f"it needs Node {release.needs}, and this is {self.runtime()}"
        return None

    def prepare(self) -> None:
        self._bun()

    def install(self, order: Order, folder: Path, downloads: Path) -> Installed:
        wanted = {companion.package.name: companion.range or "*" for companion in order.companions}
        wanted[order.package.name] = order.release.version
        (folder / "package.json").write_text(json.dumps({"private": True, "dependencies": wanted}))
        npmrc, env = self._config().for_installer()
        (folder / ".npmrc").write_text(npmrc)
        run_installer(self._install_command(order.as_of, downloads), folder, {**os.environ, **env})
        (folder / ".npmrc").unlink()
        return Installed(tuple(sorted(set(_resolved(folder / "node_modules")))), "")

    def launch(self, command: Sequence[str], rung: Path, installed: Installed, scratch: Path) -> Launch:
        node, programs = self._node()[0], rung / "node_modules" / ".bin"
        (scratch / "node_modules").symlink_to(rung / "node_modules")
        if not (scratch / "package.json").exists():
            (scratch / "package.json").write_text("{}")
        # Through `env`, a program that this release lacks is an ordinary failure of the snippet.
        start = [str(node)] if command[0] == "node" else ["/usr/bin/env", "--", command[0]]
        path = os.pathsep.join([str(programs), str(node.parent), "/usr/bin", "/bin"])
        return Launch((*start, *command[1:]), program_files(node), {"PATH": path})

    def _install_command(self, as_of: datetime | None, downloads: Path) -> list[str]:
        age = int((datetime.now(UTC) - as_of).total_seconds()) if as_of else 0
        # Another process may have cleared the cache.
        if (bun := self._bun()) and bun.exists():
            flags = ["--no-save", "--no-progress", "--linker=hoisted", f"--cache-dir={downloads / 'bun'}"]
            return [str(bun), "install", "--ignore-scripts", *flags, f"--minimum-release-age={max(age, 0)}"]
        # npm builds a git dependency even with --ignore-scripts, so it is given no git.
        flags = ["--no-package-lock", "--no-audit", "--git=false", f"--cache={downloads / 'npm'}"]
        dated = [f"--before={as_of.isoformat()}"] if as_of and age > 0 else []
        return [npm_program(), "install", "--ignore-scripts", "--loglevel=error", *flags, *dated]

    def _find_bun(self) -> Path | None:
        from unstale.ecosystems.npm.bun import find_bun

        config: NpmConfig = self._config()
        return None if os.environ.get("UNSTALE_NPM_INSTALLER") == "npm" else find_bun(config, self._tools)


def _find_node() -> tuple[Path, str]:
    """The real program behind any version manager's shim, and its version."""
    if found := shutil.which("node"):
        env = {name: value for name, value in os.environ.items() if not name.startswith("NODE_")}
        asked = [found, "-p", "process.execPath + '\\n' + process.versions.node"]
        lines = subprocess.run(asked, env=env, capture_output=True, text=True).stdout.splitlines()
        if len(lines) == 2:
            return Path(lines[0]).resolve(), lines[1]
    raise Unfinished("Node.js is not installed or does not start, and running an npm package needs it.")


def _resolved(modules: Path) -> Iterator[str]:
    for manifest in (*modules.glob("[!.@]*/package.json"), *modules.glob("@*/*/package.json")):
        with suppress(msgspec.DecodeError):
            found = msgspec.json.decode(manifest.read_bytes(), type=_Manifest)
            yield f"{found.name}@{found.version}"
        if not manifest.parent.is_symlink():
            yield from _resolved(manifest.parent / "node_modules")
