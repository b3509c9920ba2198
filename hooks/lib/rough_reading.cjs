// Rough tests of a shell line, for where it cannot be read properly: in the launcher, and in a hook that has failed.
// Plain CommonJS, because neither may load a package.
const { existsSync } = require("node:fs");
const { resolve } = require("node:path");
const { mentionsDecision } = require("../../scripts/lib/system/rules/decision_list.cjs");

const DOUBLE_QUOTED = /"([^"\n]+)"/g;
const SINGLE_QUOTED = /'([^'\n]+)'/g;
const BARE = /((?:\\.|[^\s"'=;&|()<>])+)/g;
const MAX_WORDS = 100;

/** For a line that starts far from any plan. @param {string} line @param {string} cwd @param {(path: string) => boolean} isNearPlan */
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

/** @param {string} line */
function mentionsCommit(line) {
  return (
    /\bgit\b/i.test(line) &&
    /(?<![\w-])(?<!dev-loop )(?:commit|merge|rebase|cherry-pick|revert|pull|am)(?![\w-])/.test(line)
  );
}

module.exports = { mayReachPlan, mentionsCommit };
