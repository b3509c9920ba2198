// Runs a hook, compiled where it can be and through tsx where not, and prints its answer.
const fs = require("node:fs");
const { join } = require("node:path");
const { checkoutOf } = require("../scripts/lib/system/checkout.cjs");
const { compiled, loadBundle } = require("../scripts/lib/system/compiled.cjs");
const { gitProblem, runtimeProblem, trace } = require("../scripts/lib/system/runtime.cjs");

/** @param {string} name @param {unknown} payload @returns {Promise<any>} */
async function answerOf(name, payload) {
  const bundle = compiled(`hooks/${name}.ts`, "hook");
  if (!bundle) {
    (await import("tsx/esm/api")).register({ tsconfig: false });
    return (await import(`./${name}.ts`)).answer(payload);
  }
  const { exports, keepBytecode } = loadBundle(bundle);
  const answer = await /** @type {{ answer(payload: unknown): unknown }} */ (await exports).answer(payload);
  keepBytecode();
  return answer;
}

/** A hook may answer with the name of a slower one, which then takes over. @param {string} name @param {any} payload */
async function runHook(name, payload) {
  let answer;
  try {
    answer = await answerOf(name, payload);
    while (answer?.handOver) {
      trace("hook", `${name} hands over to ${answer.handOver}`);
      answer = await answerOf(answer.handOver, payload);
    }
  } catch (error) {
    answer = answerAfterFailure(name, payload, error);
  }
  answer = unlessTrapping(answer);
  trace("hook", `${name} answers ${JSON.stringify(answer) ?? "nothing"}`);
  if (!answer) return;
  const text = typeof answer === "string" ? answer : JSON.stringify(answer);
  fs.writeFileSync(1, `${text}\n`);
  process.exit(); // What a question gave up waiting for must not keep its answer back.
}

/**
 * A hook may have failed because no package is installed, so this needs none.
 * @param {string} name @param {{ cwd: string, tool_input?: { command?: string } }} payload @param {unknown} error
 */
function answerAfterFailure(name, { cwd, tool_input: { command = "" } = {} }, error) {
  const { mentionsDecision } = require("../scripts/lib/system/rules/decision_list.cjs");
  const { mentionsCommit } = require("./lib/rough_reading.cjs");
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

/** A refusal sends the agent to a verb. Below a floor no verb runs, so the hook only says why. @param {any} answer */
function unlessTrapping(answer) {
  const refuses = answer?.decision === "block" || answer?.hookSpecificOutput?.permissionDecision === "deny";
  if (!refuses) return answer;
  const problem = runtimeProblem() ?? gitProblem();
  return problem ? { systemMessage: `${problem}. Until then its guards are off.` } : answer;
}

module.exports = { runHook };
