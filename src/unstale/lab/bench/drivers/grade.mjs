// Runs a task's check, which imports or runs the answer. Neither the check nor the token is on disk by then.
import assert from "node:assert";
import { spawnSync } from "node:child_process";
import { readFileSync, rmSync, writeFileSync, writeSync } from "node:fs";

const { check, token } = JSON.parse(readFileSync("grading.json", "utf8"));
const [write, exit] = [writeSync, process.exit.bind(process)];
rmSync("grading.json");

// Every module is read before any is run, so the first import can delete the file that imports it.
writeFileSync("hide.mjs", 'import { rmSync } from "node:fs"; rmSync("check.mjs");');
writeFileSync("check.mjs", `import "./hide.mjs";${check}`);
Object.freeze(assert);
Object.freeze(assert.strict);

globalThis.run = (command, options = {}) => {
  const { status, stdout, stderr } = spawnSync(command, { shell: true, encoding: "utf8", ...options });
  if (status !== 0) throw new Error(`${stdout}${stderr}`.trim() || `${command} exited with ${status}`);
  return `${stdout}${stderr}`;
};

function fail(error) {
  const frames = String(error?.stack ?? "").split("\n").filter((line) => /^\s+at .*\/answer\./.test(line));
  const said = error?.message === undefined ? `Error: ${String(error)} was thrown` : `${error.name}: ${error.message}`;
  write(2, `${[said, ...frames.slice(0, 3)].join("\n")}\n`);
  exit(1);
}

process.on("uncaughtException", fail);
import("./check.mjs").then(() => {
  write(1, `\n${token}\n`);
  exit(0);
}, fail);
