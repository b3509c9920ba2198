// The answer of a hook that has itself failed, perhaps because no package is installed. So this needs none.
const fs = require("node:fs");
const { join } = require("node:path");
const { checkoutOf } = require("../scripts/lib/system/checkout.cjs");

const COMMIT = /\bgit\b[^|;&\n]{0,200}\s(?:commit|merge|rebase|cherry-pick|revert|pull|am)(?![\w-])/;
const DECISION =
  /dev-loop\S{0,40} (?:waive|defer|amend|finish .{0,20}(?:merge|pr|discard)|.{0,200}--(?:trust|continue|replace|adopt|findings))\b/;

/** @param {string} name @param {{ cwd: string, tool_input?: { command?: string } }} payload @param {unknown} error */
function answerAfterFailure(name, { cwd, tool_input: { command = "" } = {} }, error) {
  const message = `dev-loop's ${name} hook failed (${String(error).split("\n")[0]}). Next: dev-loop doctor`;
  const decide = (/** @type {string} */ permissionDecision) => ({
    hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision, permissionDecisionReason: message },
  });
  const checkout = checkoutOf(cwd);
  const inPlan = checkout !== undefined && fs.existsSync(join(checkout.gitDir, "dev-loop-plan"));
  if (name === "guard_bash" && inPlan && COMMIT.test(command)) return decide("deny");
  if (name === "guard_bash" && DECISION.test(command)) return decide("ask");
  if (!inPlan) return undefined;
  return name === "status_line" ? "dev-loop: run dev-loop doctor" : { systemMessage: message };
}

module.exports = { answerAfterFailure };
