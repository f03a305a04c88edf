"""Dating a change from an empty cache, against `npm install` and `node` for each release in turn."""

import json
import tempfile
from pathlib import Path

from timing import UNSTALE, machine, report, timed

PROBES = {
    ("zod", "3.25.76", "4.6.7"): """import * as z from "zod";
        z.object({ a: z.string() }).refine(() => true).pick({ a: true });""",
    # This one has not been used for tuning.
    ("remeda", "2.0.0", "2.26.0"): 'import { funnel } from "remeda";',
}


def in_turn(folder: Path, package: str, observations: list[dict[str, str]]) -> float:
    seconds = 0.0
    for seen in observations:
        (rung := folder / seen["version"]).mkdir()
        (rung / "package.json").write_text("{}")
        (rung / "probe.mjs").write_text((folder / "probe.mjs").read_text())
        install = ["npm", "install", "--ignore-scripts", "--no-audit", "--cache", folder / "npm"]
        seconds += timed([*install, f"{package}@{seen['version']}"], rung)[0]
        # Each plain run must end as ours did.
        seconds += timed(["node", "probe.mjs"], rung, ok=[seen["outcome"] == "fail"])[0]
    return seconds


def compare(folder: Path, package: str, low: str, high: str) -> None:
    command = [UNSTALE, "bisect", f"npm:{package}", "probe.mjs", "--from", low, "--to", high, "--json"]
    sampled, some = timed(command, folder, {"UNSTALE_CACHE_DIR": folder / "sampled"})
    every, output = timed([*command, "--all"], folder, {"UNSTALE_CACHE_DIR": folder / "all"})
    found = json.loads(output)
    if not found["flips"] or json.loads(some)["flips"] != found["flips"]:
        raise SystemExit(f"Not a fair timing: the two runs did not find the same flip in {package}.")
    theirs = in_turn(folder, package, found["observations"])
    releases = f"{len(found['observations'])} {package} releases, cold"
    report(f"bisect, {releases}", sampled, "npm and node", theirs)
    report(f"bisect --all, {releases}", every, "npm and node", theirs)


if __name__ == "__main__":
    machine()
    for span, probe in PROBES.items():
        with tempfile.TemporaryDirectory() as name:
            Path(name, "probe.mjs").write_text(probe)
            compare(Path(name), *span)
