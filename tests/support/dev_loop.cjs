#!/usr/bin/env node
// Takes the arguments of `bin/dev-loop`, and runs the verb as compiled by the function that the product uses for `status`
// and the hooks. Through tsx each of the suite's thousands of calls would cost most of a second.
const { existsSync } = require("node:fs");
const { join } = require("node:path");
const { pathToFileURL } = require("node:url");
const { compiled } = require("../../scripts/lib/system/compiled.cjs");
const { PLUGIN_ROOT } = require("../../scripts/lib/system/plugin_root.cjs");

const script = `scripts/${process.argv[2]?.replaceAll("-", "_")}.ts`;
const bundle = existsSync(join(PLUGIN_ROOT, script)) && compiled(script, "mjs");
if (bundle) {
  process.argv.splice(2, 1);
  void import(pathToFileURL(bundle).href);
} else require(join(PLUGIN_ROOT, "bin", "dev-loop"));
