#!/usr/bin/env node
// The `dev-loop` of your terminal and status line, put here by `dev-loop install`.
// A plugin update moves the plugin to a new folder, so this finds it afresh on each call. It depends on no other file.
const fs = require("node:fs");
const { homedir } = require("node:os");
const { delimiter, dirname, join } = require("node:path");

const PLUGINS = join(process.env.CLAUDE_CONFIG_DIR || join(homedir(), ".claude"), "plugins");

/** @param {string} file @returns {any} */
function readJson(file) {
  try {
    return JSON.parse(fs.readFileSync(file, "utf8"));
  } catch {
    return {};
  }
}

/** Claude Code puts the `bin` of the plugin that a session has loaded on that session's PATH. */
function sessionCopies() {
  return process.env.CLAUDECODE ? (process.env.PATH || "").split(delimiter).map((folder) => dirname(folder)) : [];
}

/** The folders of the installed copies: this project's first, then the user's, then other projects'. */
function installedCopies() {
  const marketplaces = readJson(join(PLUGINS, "known_marketplaces.json"));
  const plugins = readJson(join(PLUGINS, "installed_plugins.json")).plugins || {};
  const copies = [];
  for (const id of Object.keys(plugins).filter((key) => key.startsWith("dev-loop@"))) {
    // From a marketplace that is a local folder, Claude Code runs the folder itself.
    const { source = {} } = marketplaces[id.slice("dev-loop@".length)] || {};
    for (const { installPath, projectPath } of [plugins[id]].flat()) {
      const folder = source.source === "directory" && isCopy(source.path) ? source.path : installPath;
      copies.push({ folder, rank: rankOf(projectPath) });
    }
  }
  return copies.sort((one, other) => one.rank - other.rank).map(({ folder }) => String(folder));
}

/** @param {string | undefined} projectPath */
function rankOf(projectPath) {
  if (!projectPath) return 1;
  return `${process.env.PWD}/`.startsWith(`${projectPath}/`) ? 0 : 2;
}

/** @param {string} folder */
function isCopy(folder) {
  return readJson(join(folder, ".claude-plugin", "plugin.json")).name === "dev-loop";
}

function main() {
  const { installedFrom = "/" } = readJson(join(__dirname, "origin.json"));
  const root = [...sessionCopies(), ...installedCopies(), installedFrom].find(isCopy);
  if (process.argv[2] === "status_line") {
    if (root) require(join(root, "hooks", "launch.cjs"));
  } else if (root) {
    void import(require("node:url").pathToFileURL(join(root, "bin", "dev-loop")).href);
  } else {
    console.error("The dev-loop plugin is no longer installed.");
    console.log("Next: claude plugin install dev-loop@dev-loop-marketplace");
    process.exitCode = 4;
  }
}

if (require.main === module) main();
module.exports = { installedCopies, readJson };
