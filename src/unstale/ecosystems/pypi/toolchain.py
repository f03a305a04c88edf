"""Installs a PyPI release from wheels alone, as a virtual environment, and starts Python on it."""

import os
import re
import shutil
import sys
import sysconfig
from collections.abc import Iterator, Sequence
from pathlib import Path

from unstale.base.once import once
from unstale.base.text import has_token_in_path, host_of, without_credentials
from unstale.ecosystems.package import Package
from unstale.ecosystems.pypi.config import public_index, read_config
from unstale.ecosystems.pypi.interpreters import Interpreter, other_interpreters, own_interpreter
from unstale.ecosystems.release import Release
from unstale.ecosystems.toolchain import CannotInstall, Installed, Launch, Order, Setback, run_installer
from unstale.sandbox.job import program_files

_PUBLIC_FILE = re.compile(r"^https://[^/]+/packages/[0-9a-f]{2}/[0-9a-f]{2}/[0-9a-f]{60}/")
_MOST_INTERPRETERS = 4
_KEPT_UV_VARIABLES = ("UV_HTTP_", "UV_NATIVE_TLS", "UV_SYSTEM_CERTS", "UV_KEYRING_", "UV_INSECURE_HOST")
_ENV = {"PYTHONWARNINGS": "default", "PYTHONHASHSEED": "0", "PYTHONDONTWRITEBYTECODE": "1", "PYTHONUTF8": "1"}
_ONE_THREAD = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}


class PyPI:
    def __init__(self, project: Path) -> None:
        # Before Python 3.12 its first call is not thread-safe, and both uv and packaging make it.
        sysconfig.get_config_vars()
        self._config = once(lambda: read_config(project))
        self._others = once(other_interpreters)

    def registry(self, package: Package) -> str:
        return " ".join(without_credentials(index or "default") for index in self._config().indexes(package))

    def serves(self, package: Package, address: str) -> bool:
        known = {host_of(index) for index in (public_index(), *filter(None, self._config().indexes(package)))}
        # Some lockfiles record only the wheel's address, which the public index lays out by its hash.
        return all(
            host_of(one) in known - {""} or _PUBLIC_FILE.search(one)
            for one in os.path.expandvars(address).split()
        )

    def releases(self, package: Package) -> list[Release]:
        from unstale.ecosystems.pypi.index import list_releases

        return list_releases(self._config(), package)

    def runtime(self) -> str:
        own = own_interpreter()
        return f"Python {own.version} {own.program}"

    def bare_runtime(self) -> tuple[str, ...]:
        return (str(own_interpreter().program), "-ESs")

    def unfit(self, release: Release) -> str | None:
        """A release is only installed for an interpreter that suits it."""
        return None

    def prepare(self) -> None:
        """uv came with unstale."""

    def install(self, order: Order, folder: Path, downloads: Path) -> Installed:
        if not order.release.wheels:
            raise CannotInstall("it has no wheel, and source distributions are never built")
        failures = []
        for python in self._interpreters(order.release):
            site = folder / "lib" / f"python3.{python.minor}" / "site-packages"
            try:
                run_installer(_command(order, python, site), folder, self._installer_env(order, downloads))
            except Setback:
                raise
            except CannotInstall as failure:
                # Only a dependency with no wheel for this Python is worth another interpreter.
                failures.append(failure)
                if "No solution" not in str(failure) or len(failures) == _MOST_INTERPRETERS:
                    break
                shutil.rmtree(folder / "lib", ignore_errors=True)
                continue
            _make_environment(folder, python)
            resolved = sorted(info.stem.replace("-", "==", 1) for info in site.glob("*.dist-info"))
            return Installed(tuple(resolved), f"Python {python.version}", str(python.program))
        needs = f" (it needs Python {order.release.needs})" if order.release.needs else ""
        raise failures[0] if failures else CannotInstall(f"no installed Python suits its wheels{needs}")

    def launch(self, command: Sequence[str], rung: Path, installed: Installed, scratch: Path) -> Launch:
        python, scripts = rung / "bin" / "python", site_packages(rung) / "bin"
        start = [str(python)] if command[0] == "python" else ["/usr/bin/env", "--", command[0]]
        if (script := scripts / command[0]).is_file() and script.parent == scripts:
            with script.open("rb") as file:
                # A script's first line names the bare interpreter, which does not see the rung.
                start = [str(python), str(script)] if file.read(2) == b"#!" else [str(script)]
        path = os.pathsep.join([str(python.parent), str(scripts), "/usr/bin", "/bin"])
        env = {"PATH": path, "VIRTUAL_ENV": str(rung), **_ENV, **_ONE_THREAD}
        return Launch((*start, *command[1:]), program_files(Path(installed.program)), env)

    def _interpreters(self, release: Release) -> Iterator[Interpreter]:
        if (own := own_interpreter()).suits(release):
            yield own
        yield from (python for python in self._others() if python.suits(release))

    def _installer_env(self, order: Order, downloads: Path) -> dict[str, str]:
        """Addresses go in the environment, where other users cannot read a credential in them."""
        config = self._config()
        env = {
            k: v for k, v in os.environ.items() if not k.startswith("UV_") or k.startswith(_KEPT_UV_VARIABLES)
        }
        pinned = [config.pinned[order.package.name]] if order.package.name in config.pinned else []
        settings = {
            "UV_CACHE_DIR": str(downloads / "uv"),
            "UV_INDEX": " ".join([*pinned, *config.extra]),
            "UV_DEFAULT_INDEX": config.default,
            "SSL_CERT_FILE": config.ca_file,
            # uv's cache holds the address of all that it fetched.
            "UV_NO_CACHE": "1" * any(map(has_token_in_path, [*pinned, *config.extra, config.default or ""])),
        }
        return env | {name: value for name, value in settings.items() if value}


def site_packages(rung: Path) -> Path:
    return next(rung.glob("lib/python3.*/site-packages"))


def _command(order: Order, python: Interpreter, site: Path) -> list[str]:
    from uv import find_uv_bin

    wanted = [f"{order.package.name}=={order.release.version}"]
    for companion in order.companions:
        extras = f"[{','.join(companion.extras)}]" if companion.extras else ""
        wanted.append(f"{companion.package.name}{extras}{companion.range}")
    flags = ["--no-config", "--quiet", "--no-build", "--no-python-downloads", f"--python={python.program}"]
    if order.as_of:
        # Wheels for newer Pythons are often added to a release long after its day.
        flags += [
            f"--exclude-newer={order.as_of.isoformat()}",
            f"--exclude-newer-package={order.package.name}=false",
        ]
    return [find_uv_bin(), "pip", "install", *flags, f"--target={site}", "--", *wanted]


def _make_environment(folder: Path, python: Interpreter) -> None:
    """The two files that make Python see this folder's packages and none of its own."""
    lines = [
        f"home = {python.program.parent}",
        "include-system-site-packages = false",
        f"version = {python.version}",
    ]
    (folder / "pyvenv.cfg").write_text("\n".join(lines) + "\n", encoding="utf-8")
    if sys.platform != "win32":
        (folder / "bin").mkdir()
        (folder / "bin" / "python").symlink_to(python.program)
