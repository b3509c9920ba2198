// Runs scripts/<verb>.ts, through tsx or from the cache, once it is clear that it can run here.
// The user's tsconfig is never read.
const { existsSync } = require("node:fs");
const { dirname, join, relative } = require("node:path");
const { pathToFileURL } = require("node:url");
const { checkoutOf } = require("./checkout.cjs");
const { refuse } = require("./cli_refusal.cjs");
const { compiled, loadBundle } = require("./compiled.cjs");
const { floorProblem, gitProblem, hostVersion } = require("./floors.cjs");
const { ensurePackages } = require("./packages.cjs");
const { PLUGIN_ROOT } = require("./plugin_root.cjs");

/** @param {string} word */
async function launch(word) {
  const verb = takeVerb(word);
  requireFolder();
  const oldGit = verb !== "doctor" && gitProblem();
  if (oldGit) refuse(4, oldGit, "dev-loop doctor");
  const host = hostVersion();
  const oldHost = host && floorProblem("Claude Code", host);
  if (oldHost) console.error(`Warning: ${oldHost}, so its guards may not hold. \`claude update\` mends that.`);
  ensurePackages();

  const isCompiled = verb === "status" || process.env.DEV_LOOP_COMPILED === "1";
  const bundle = isCompiled && compiled(relative(PLUGIN_ROOT, scriptOf(verb)), "verb");
  if (bundle) {
    const { exports, keepBytecode } = loadBundle(bundle);
    process.on("exit", keepBytecode);
    return exports;
  }
  // Loaded before tsx is registered, these many-file packages skip its hooks.
  const [{ register }] = await Promise.all([import("tsx/esm/api"), import("zod/mini"), import("zx/core")]);
  register({ tsconfig: false });
  return import(pathToFileURL(scriptOf(verb)).href);
}

/** @param {string} verb */
function scriptOf(verb) {
  return join(PLUGIN_ROOT, "scripts", `${verb.replaceAll("-", "_")}.ts`);
}

/** A word that is no verb becomes the argument of `help`, which says so. @param {string} word */
function takeVerb(word) {
  if (["--help", "-h", "--version"].includes(word)) return "help";
  if (/^[a-z-]+$/.test(word) && existsSync(scriptOf(word))) return word;
  const json = process.argv.filter((arg) => arg === "--json");
  process.argv.splice(2, Infinity, ...json, "--", word);
  return "help";
}

/** After `finish merge`, a shell may still stand in the worktree that was removed. tsx cannot start there. */
function requireFolder() {
  try {
    process.cwd();
  } catch {
    let above = process.env.PWD ?? "/";
    while (!existsSync(above)) above = dirname(above);
    const home = checkoutOf(above)?.root ?? above;
    refuse(3, "Cannot run here: the shell's folder has been removed", "cd", home);
  }
}

module.exports = { launch };
