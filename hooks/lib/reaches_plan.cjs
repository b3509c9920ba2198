// The launcher's test of a shell line that starts far from any plan. It is rough, and needs no package.
const { existsSync } = require("node:fs");
const { resolve } = require("node:path");
const { mentionsDecision } = require("../../scripts/lib/shell/decision_list.cjs");

const DOUBLE_QUOTED = /"([^"\n]+)"/g;
const SINGLE_QUOTED = /'([^'\n]+)'/g;
const BARE = /((?:\\.|[^\s"'=;&|()<>])+)/g;
const MAX_WORDS = 100;

/** @param {string} line @param {string} cwd @param {(path: string) => boolean} isNearPlan */
function mayReachPlan(line, cwd, isNearPlan) {
  // Some decisions, such as `resume --trust`, come up where there is no plan yet.
  if (mentionsDecision(line)) return true;

  // A command can reach into another repository, so try each word that could be a path.
  const words = [DOUBLE_QUOTED, SINGLE_QUOTED, BARE].flatMap((word) => [...line.matchAll(word)].slice(0, MAX_WORDS));
  return words.map(([, word = ""]) => pathOf(word, cwd)).some((path) => existsSync(path) && isNearPlan(path));
}

/** @param {string} word @param {string} cwd */
function pathOf(word, cwd) {
  const unescaped = word.replace(/\\(.)/g, "$1");
  const expanded = unescaped.replace(/^(?:~|\$HOME|\$\{HOME\})(?=\/)/, () => process.env.HOME ?? "");
  return resolve(cwd, expanded);
}

module.exports = { mayReachPlan };
