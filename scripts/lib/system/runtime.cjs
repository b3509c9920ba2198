// What the launchers need before any package is loaded: where the plugin is, and whether it can run here.
// An old Node must get as far as being told so. This file and `bin/dev-loop` therefore keep to what Node 12 understands.
const fs = require("fs");
const { join } = require("path");

const PLUGIN_ROOT = join(__dirname, "..", "..", "..");

/** @returns {string[]} */
function missingPackages() {
  const { dependencies } = JSON.parse(fs.readFileSync(join(PLUGIN_ROOT, "package.json"), "utf8"));
  return Object.keys(dependencies).filter(
    (name) => !(require.resolve.paths(name) || []).some((folder) => fs.existsSync(join(folder, name, "package.json"))),
  );
}

/** The oldest on which dev-loop has been run. */
const FLOORS = { Node: "20.6", git: "2.36", "Claude Code": "2.1.211" };

/** @param {string} version such as "git version 2.39.5 (Apple Git-154)" @param {string} floor */
function isBelow(version, floor) {
  const found = (/\d+(?:\.\d+)+/.exec(version) || [""])[0].split(".").map(Number);
  const differences = floor.split(".").map((part, index) => (found[index] || 0) - Number(part));
  return (differences.find(Boolean) || 0) < 0;
}

/** @param {keyof typeof FLOORS} name @param {string | undefined} version */
function floorProblem(name, version) {
  if (version !== undefined && !isBelow(version, FLOORS[name])) return undefined;
  const found = version === undefined ? "there is none on the PATH" : `this is ${version.replace(/^\D+/, "").trim()}`;
  return `dev-loop needs ${name} ${FLOORS[name]} or later, and ${found}`;
}

/** Why no part of dev-loop can run in this process, if that is so. */
function runtimeProblem() {
  if (process.platform === "win32") return "dev-loop does not run on native Windows. Run Claude Code inside WSL";
  return floorProblem("Node", process.versions.node);
}

function gitProblem() {
  const { stdout } = require("node:child_process").spawnSync("git", ["--version"], { encoding: "utf8" });
  return floorProblem("git", stdout || undefined);
}

/** The version of the Claude Code in whose shell we run. It names itself as in `claude-code_2-1-358_agent`. */
function hostVersion() {
  const match = /^claude-code[_/](\d+[-.]\d+[-.]\d+)/.exec(process.env.AI_AGENT || "");
  return match ? String(match[1]).replace(/-/g, ".") : undefined;
}

/**
 * Ends a command that cannot even load its verb, in the form that `cli.ts` gives every other error.
 * @param {number} exitCode
 * @param {string} error
 * @param {string} command the `Next:` line
 * @param {string} [path] its last argument
 * @returns {never}
 */
function refuse(exitCode, error, command, path) {
  const next = path === undefined ? command : `${command} '${path.replace(/'/g, "'\\''")}'`;
  if (process.argv.includes("--json")) console.log(JSON.stringify({ ok: false, error, messages: [], next }));
  else {
    console.error(error);
    console.log(`Next: ${next}`);
  }
  process.exit(exitCode);
}

/**
 * With DEV_LOOP_DEBUG=1, traces each command, each lock and each hook's decision to stderr.
 * @param {"run" | "lock" | "hook"} topic @param {string} text
 */
function trace(topic, text) {
  if (process.env.DEV_LOOP_DEBUG !== "1") return;
  const line = text.replace(/\p{Cc}+/gu, " ");
  process.stderr.write(`[dev-loop ${process.pid} +${Math.round(process.uptime() * 1000)}ms] ${topic}: ${line}\n`);
}

module.exports = { floorProblem, gitProblem, hostVersion, missingPackages, PLUGIN_ROOT, refuse, runtimeProblem, trace };
