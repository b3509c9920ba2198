// Where the plugin is installed, and whether its packages are there.
// Plain CommonJS, because the launchers need it before any package is loaded.
const fs = require("node:fs");
const { join } = require("node:path");

const PLUGIN_ROOT = join(__dirname, "..", "..", "..");

/** @returns {string[]} */
function missingPackages() {
  const { dependencies } = JSON.parse(fs.readFileSync(join(PLUGIN_ROOT, "package.json"), "utf8"));
  return Object.keys(dependencies).filter(
    (name) => !require.resolve.paths(name)?.some((folder) => fs.existsSync(join(folder, name, "package.json"))),
  );
}

module.exports = { missingPackages, PLUGIN_ROOT };
