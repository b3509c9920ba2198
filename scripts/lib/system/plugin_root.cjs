// Where the plugin is installed. Plain CommonJS, because the launchers need it before any package is loaded.
const { join } = require("node:path");

const PLUGIN_ROOT = join(__dirname, "..", "..", "..");

module.exports = { PLUGIN_ROOT };
