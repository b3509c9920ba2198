// Claude Code runs this for every hook: `node launch.cjs <hook>`. CommonJS, because that starts fastest.
// Where no plan is near, it loads no package and prints nothing. Even Node 12 must be able to parse this file.
if (parseInt(process.versions.node) < 16) process.exit(); // The verbs say which Node they need.

const fs = require("node:fs");
const { isAbsolute } = require("node:path");
const { checkoutOf, slugsOf } = require("../scripts/lib/system/checkout.cjs");

const name = String(process.argv[2]);

/** @param {string} path */
function isNearPlan(path) {
  const checkout = checkoutOf(fs.existsSync(path) ? fs.realpathSync.native(path) : path);
  return checkout !== undefined && slugsOf(checkout).length > 0;
}

/** @param {{ cwd: string, tool_input?: { command?: string, file_path?: string } }} payload */
function matters({ cwd, tool_input: { command = "", file_path: file = "" } = {} }) {
  if (isNearPlan(cwd) || (isAbsolute(file) && isNearPlan(file))) return true;
  return command !== "" && require("./lib/rough_reading.cjs").mayReachPlan(command, cwd, isNearPlan);
}

let payload;
try {
  payload = JSON.parse(fs.readFileSync(0, "utf8"));
  if (name === "session_end") require("../scripts/lib/system/shell_folder_list.cjs").removeEmptiedFolders(payload);
  if (name === "session_end" || !matters(payload)) payload = undefined;
} catch {
  payload = undefined; // Not a payload that we can read, so not ours to judge.
}
if (payload) void require("./load.cjs").runHook(name, payload);
else if (process.env.DEV_LOOP_DEBUG) {
  require("../scripts/lib/system/runtime.cjs").trace("hook", `${name} answers nothing: no plan is near`);
}
