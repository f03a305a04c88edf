"""The user's npm configuration. npm itself merges the files; it only withholds the credentials."""

import base64
import os
import re
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import unquote_to_bytes

import msgspec

from unstale.base.errors import BadInput, Unfinished
from unstale.base.files import read_text
from unstale.base.text import has_token_in_path, one_line, without_credentials
from unstale.ecosystems.package import Package

_SETTING = re.compile(r"^[ \t]*+([@/\w][^\s=]*+)[ \t]*+=(.*)$", re.MULTILINE)
_CREDENTIAL = re.compile(r"//.+:(?:_authToken|_auth|username|_password)")


class NpmConfig(msgspec.Struct, frozen=True):
    registries: dict[str, str]
    """`registry` and each `@scope:registry`."""
    credentials: dict[str, str]
    ca_file: str | None = None
    proxy: str | None = None

    def registry(self, package: Package) -> str:
        scoped = self.registries.get(f"{package.name.partition('/')[0]}:registry")
        return (scoped or self.registries["registry"]).rstrip("/") + "/"

    def headers(self, url: str) -> dict[str, str]:
        """The credentials of the longest configured prefix of the address, as npm chooses them."""
        place = "//" + url.partition("://")[2]
        prefixes = {key.rpartition(":")[0] for key in self.credentials}
        for prefix in sorted(prefixes, key=len, reverse=True):
            if place.startswith(prefix.rstrip("/") + "/"):
                token, basic, user, password = (
                    self.credentials.get(f"{prefix}:{key}", "")
                    for key in ("_authToken", "_auth", "username", "_password")
                )
                if user and password:
                    basic = base64.b64encode(f"{user}:".encode() + _decoded(password)).decode()
                if token or basic:
                    if not (token or basic).isascii() or not (token or basic).isprintable():
                        raise BadInput(
                            f"The credential for {prefix} has a stray character. Check your .npmrc."
                        )
                    return {"Authorization": f"Bearer {token}" if token else f"Basic {basic}"}
        return {}

    def for_installer(self) -> tuple[str, dict[str, str]]:
        """An .npmrc and its environment. The file holds only variable names, so no secret is stored."""
        settings = {**self.registries, **self.credentials}
        lines = [f"{key}=${{UNSTALE_NPM_{index}}}\n" for index, key in enumerate(settings)]
        env = {f"UNSTALE_NPM_{index}": value for index, value in enumerate(settings.values())}
        # These would win over the file, and npm logs an address with its password.
        env |= {
            name: without_credentials(value)
            for name, value in os.environ.items()
            if re.fullmatch(r"npm_config_(.*:)?registry", name, re.IGNORECASE)
        }
        env["npm_config_logs_max"] = "0"
        if any(map(has_token_in_path, self.registries.values())):
            env["BUN_MANIFEST_CACHE"] = "0"
        if self.ca_file:
            env["NODE_EXTRA_CA_CERTS"] = self.ca_file
        if self.proxy:
            env |= {"HTTPS_PROXY": self.proxy, "HTTP_PROXY": self.proxy}
        return "".join(lines), env


def _decoded(password: str) -> bytes:
    try:
        return base64.b64decode(password + "==")
    except ValueError:
        raise BadInput("A `_password` in your npm configuration is not in base64, as npm needs it.") from None


def npm_program() -> str:
    if found := shutil.which("npm"):
        return found
    raise Unfinished("npm is not installed, and running an npm package needs it. Install Node.js.")


def read_config(project: Path) -> NpmConfig:
    settings = _ask_npm(project, dict(os.environ))
    near = next((f for f in (project, *project.parents) if (f / "package.json").exists()), project)
    written: dict[str, str] = {}
    for file in (settings.get("globalconfig"), settings.get("userconfig"), near / ".npmrc"):
        if file and Path(file).is_file():
            for key, value in _SETTING.findall(read_text(Path(file))):
                written[key] = _expanded(value)
    for name, value in os.environ.items():
        if name.lower().startswith("npm_config_"):
            key = name[len("npm_config_") :]
            written[key if key.startswith("//") else key.lower().replace("_", "-")] = value
    # npm also withholds an address that has a password in it. Without it, a scope would seem public.
    settings = written | {key: value for key, value in settings.items() if value}
    credentials = {key: value for key, value in written.items() if _CREDENTIAL.fullmatch(key)}
    registries = {key: value for key, value in settings.items() if key.split(":")[-1] == "registry"}
    if "registry" not in registries:
        raise Unfinished("`npm config list` names no registry. Check your .npmrc.")
    for key, address in registries.items():
        registries[key] = bare = without_credentials(address)
        if bare != address:
            login = unquote_to_bytes(address.partition("://")[2].rpartition("@")[0])
            place = "//" + bare.partition("://")[2].rstrip("/")
            credentials.setdefault(f"{place}/:_auth", base64.b64encode(login).decode())
    proxy = settings.get("https-proxy") or settings.get("proxy") or None
    return NpmConfig(registries, credentials, settings.get("cafile"), proxy)


def _expanded(value: str) -> str:
    """A value in quotes ends with them, and any other where a comment starts."""
    quoted = re.match(r"""(["'])(.*?)\1""", value := value.strip())
    value = quoted[2] if quoted else re.split(r"(?<!\\)[;#]", value, maxsplit=1)[0]
    return re.sub(r"\$\{(\w+)\??\}", lambda name: os.environ.get(name[1], ""), value).strip()


def default_registry() -> str:
    """The registry that npm would use with no configuration at all."""
    root = Path(Path.cwd().anchor)
    env = {name: value for name, value in os.environ.items() if not name.lower().startswith("npm_config_")}
    env |= {f"npm_config_{kind}config": str(root / f"no-{kind}-npmrc") for kind in ("user", "global")}
    return str(_ask_npm(root, env)["registry"])


def _ask_npm(folder: Path, env: dict[str, str]) -> dict[str, Any]:
    # Node parses these certificates at every start, and this command opens no connection.
    env.pop("NODE_EXTRA_CA_CERTS", None)
    command = [npm_program(), "config", "list", "--json", "--no-workspaces"]
    result = subprocess.run(command, cwd=folder, env=env, stdin=subprocess.DEVNULL, capture_output=True)
    with suppress(msgspec.DecodeError):
        if not result.returncode:
            return msgspec.json.decode(result.stdout, type=dict[str, Any])
    said = one_line(without_credentials(result.stderr.decode(errors="replace")))
    raise Unfinished(f"`npm config list` failed. Check your .npmrc. npm said: {said or 'nothing'}")
