// Runs scripts/<verb>.ts, through tsx or from the cache, once it is clear that it can run here.
// The user's tsconfig is never read.
const { spawnSync } = require("node:child_process");
const fs = require("node:fs");
const { dirname, join, relative } = require("node:path");
const { pathToFileURL } = require("node:url");
const { checkoutOf } = require("./checkout.cjs");
const { compiled, loadBundle } = require("./compiled.cjs");
const { floorProblem, gitProblem, hostVersion, missingPackages, PLUGIN_ROOT, refuse } = require("./runtime.cjs");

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
  if (/^[a-z-]+$/.test(word) && fs.existsSync(scriptOf(word))) return word;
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
    while (!fs.existsSync(above)) above = dirname(above);
    const home = checkoutOf(above)?.root ?? above;
    refuse(3, "Cannot run here: the shell's folder has been removed", "cd", home);
  }
}

/** The host installs none for `--plugin-dir` or a local-folder marketplace, and its install may have failed. */
function ensurePackages() {
  if (missingPackages().length === 0) return;
  console.error(`dev-loop: installing its packages in ${PLUGIN_ROOT} (once)`);
  try {
    install();
  } catch (cause) {
    if (missingPackages().length === 0) return;
    const error = `Cannot install dev-loop's packages: ${String(cause)}`;
    refuse(4, error, "npm install --omit=dev --ignore-scripts --prefix", PLUGIN_ROOT);
  }
}

/** Installs beside the target and renames, so that two first runs, or a killed one, never leave half a tree. */
function install() {
  const scratch = fs.mkdtempSync(join(PLUGIN_ROOT, ".install-"));
  try {
    const manifests = ["package.json", "package-lock.json"].filter((name) => fs.existsSync(join(PLUGIN_ROOT, name)));
    for (const name of manifests) fs.copyFileSync(join(PLUGIN_ROOT, name), join(scratch, name));
    const args = [manifests.length > 1 ? "ci" : "install", "--omit=dev", "--ignore-scripts", "--no-audit", "--no-fund"];
    const npm = spawnSync("npm", args, { cwd: scratch, encoding: "utf8" });
    if (npm.status !== 0) throw npm.error ?? new Error(npm.stderr.trim());
    if (missingPackages().length === 0) return;
    fs.rmSync(join(PLUGIN_ROOT, "node_modules"), { recursive: true, force: true });
    fs.renameSync(join(scratch, "node_modules"), join(PLUGIN_ROOT, "node_modules"));
  } finally {
    fs.rmSync(scratch, { recursive: true, force: true });
  }
}

module.exports = { launch };
