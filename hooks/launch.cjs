// Claude Code runs this for every hook: `node launch.cjs <hook>`. CommonJS, because that starts fastest.
// Where no plan is near, it loads no package and prints nothing.
const fs = require("node:fs");
const { isAbsolute, resolve } = require("node:path");
const { checkoutOf, slugsOf } = require("../scripts/lib/system/checkout.cjs");

/** @param {string} path */
function isNearPlan(path) {
  const checkout = checkoutOf(fs.existsSync(path) ? fs.realpathSync.native(path) : path);
  return checkout !== undefined && slugsOf(checkout).length > 0;
}

/** @param {{ cwd: string, tool_input?: { command?: string, file_path?: string } }} payload */
function matters({ cwd, tool_input: { command = "", file_path: file = "" } = {} }) {
  if (isNearPlan(cwd) || (isAbsolute(file) && isNearPlan(file))) return true;
  if (command === "") return false;
  // These decisions of a person's come up where there is no plan yet.
  if (
    /dev-loop|scripts\//.test(command) &&
    /--(?:trust|continue|replace|adopt|findings)|waive|defer|amend|finish/.test(command)
  ) {
    return true;
  }
  // A command can reach into another repository, so try each word that could be a path.
  const words = [/"([^"\n]+)"/g, /'([^'\n]+)'/g, /((?:\\.|[^\s"'=;&|()<>])+)/g].flatMap((word) =>
    [...command.matchAll(word)].slice(0, 100),
  );
  const home = process.env.HOME ?? "";
  const paths = words.map(([, word = ""]) =>
    resolve(cwd, word.replace(/\\(.)/g, "$1").replace(/^(?:~|\$HOME|\$\{HOME\})(?=\/)/, home)),
  );
  return paths.some((path) => fs.existsSync(path) && isNearPlan(path));
}

let payload;
try {
  payload = JSON.parse(fs.readFileSync(0, "utf8"));
  if (!matters(payload)) payload = undefined;
} catch {
  payload = undefined; // Not a payload that we can read, so not ours to judge.
}
if (payload) void require("./load.cjs").runHook(process.argv[2] ?? "", payload);
else if (process.env.DEV_LOOP_DEBUG) {
  require("../scripts/lib/system/debug.cjs").trace("hook", `${process.argv[2]} answers nothing: no plan is near`);
}
