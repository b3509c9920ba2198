// Installs the plugin's packages where the host did not: `--plugin-dir`, a local-folder marketplace, a failed install.
// Plain CommonJS, because it runs before tsx exists.
const { spawnSync } = require("node:child_process");
const fs = require("node:fs");
const { join } = require("node:path");
const { refuse } = require("./cli_refusal.cjs");
const { PLUGIN_ROOT } = require("./plugin_root.cjs");

/** @returns {string[]} */
function missingPackages() {
  const { dependencies } = JSON.parse(fs.readFileSync(join(PLUGIN_ROOT, "package.json"), "utf8"));
  return Object.keys(dependencies).filter(
    (name) => !require.resolve.paths(name)?.some((folder) => fs.existsSync(join(folder, name, "package.json"))),
  );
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

module.exports = { ensurePackages, missingPackages };
