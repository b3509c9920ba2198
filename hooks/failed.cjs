// The answer of a hook that has itself failed, perhaps because no package is installed. So this needs none.
const fs = require("node:fs");
const { join } = require("node:path");
const { mentionsDecision } = require("../scripts/lib/shell/decision_list.cjs");
const { checkoutOf } = require("../scripts/lib/system/checkout.cjs");
const { mentionsCommit } = require("./lib/rough_reading.cjs");

/** @param {string} name @param {{ cwd: string, tool_input?: { command?: string } }} payload @param {unknown} error */
function answerAfterFailure(name, { cwd, tool_input: { command = "" } = {} }, error) {
  const [cause] = String(error).split("\n");
  const message = `dev-loop's ${name} hook failed (${cause}). Next: dev-loop doctor`;
  const checkout = checkoutOf(cwd);
  const inPlan = checkout !== undefined && fs.existsSync(join(checkout.gitDir, "dev-loop-plan"));
  if (name === "guard_bash" && inPlan && mentionsCommit(command)) return decide("deny", message);
  if (name === "guard_bash" && mentionsDecision(command)) return decide("ask", message);
  if (!inPlan) return undefined;
  return name === "status_line" ? "dev-loop: run dev-loop doctor" : { systemMessage: message };
}

/** @param {"deny" | "ask"} permissionDecision @param {string} permissionDecisionReason */
function decide(permissionDecision, permissionDecisionReason) {
  return { hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision, permissionDecisionReason } };
}

module.exports = { answerAfterFailure };
