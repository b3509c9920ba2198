// The tester behind the real Claude Code: what its transcript bears out, and what a run does about an unmet criterion.
import assert from "node:assert/strict";
import { textOf } from "../../support/claude.ts";
import { test } from "../../support/harness.ts";
import { GATE, reviewedPlanOf } from "../../support/plan.ts";
import { readsPacket } from "../../support/review.ts";
import { REVIEW_AND_COMMIT, shell, withRun, write } from "../../support/run.ts";

const CRITERIA = ["it greets", "it exits 3 without a name", "it whispers", "it is on the web"];
const PLAN = reviewedPlanOf(`- **Success criteria**:\n${CRITERIA.map((text) => `  - [ ] ${text}`).join("\n")}`);
const met = (id, command, isMet = true) => ({ id, met: isMet, evidence: "seen", command });

function launchAll({ body }) {
  const printed = textOf(body.messages).matchAll(/launch one (\S+) subagent.*\n- (.*)/g);
  return [...printed].map(([, subagent_type, prompt]) => ({
    tool: "Agent",
    input: { description: "review", subagent_type, prompt },
  }));
}

function testerWho(criteria) {
  const calls = ["sh greet.sh Ann", "sh greet.sh", "node web.js"].map(shell);
  return [readsPacket, ...calls, JSON.stringify({ perspective: "tester", findings: [], criteria })];
}

test("a cited command counts, an invented or denied one does not, and an unmet criterion gets one step", () => {
  const session = [shell("dev-loop review --branch"), launchAll, shell("dev-loop review --branch"), "Tried."];
  const clean = [readsPacket, JSON.stringify({ perspective: "correctness", findings: [] })];
  const others = [met("1.3", "sh greet.sh --quiet Ann"), met("1.4", "node web.js")];
  const agents = {
    "launch the subagents that it names": [...session, ...session],
    "Your correctness review packet is the file": [clean, clean, clean, clean].flat(),
    "Your tester review packet is the file": [
      ...testerWho([met("1.1", "sh greet.sh Ann"), met("1.2", "sh greet.sh", false), ...others]),
      ...testerWho([met("1.1", "sh greet.sh Ann"), met("1.2", "sh greet.sh"), ...others]),
    ],
  };
  const steps = {
    1: [write("greet.sh", 'echo "Hello $1"\n'), ...REVIEW_AND_COMMIT, "Done."],
    2: [
      shell("git rm -q greet.sh"),
      write("greet.sh", 'test -n "$1" || exit 3; echo "Hello $1"\n'),
      ...REVIEW_AND_COMMIT,
      "Done.",
    ],
  };
  return withRun({ plan: PLAN, flags: GATE, steps, agents }, async ({ work, run, model }) => {
    await run("-- --allowedTools 'Bash(sh greet.sh*)'", 0);
    assert.deepEqual([work.statuses(), model.unusedTurns()], [["done", "done"], 0]);
    const report = (await work.dl("report --json")).json;
    const { criteria } = report.steps[0];
    assert.deepEqual(
      criteria.map(({ state }) => state),
      ["run", "run", "unchecked", "unchecked"],
    );
    assert.equal(criteria[0].output, "Hello Ann");
    assert.deepEqual(report.needsYou, []);
  });
});
