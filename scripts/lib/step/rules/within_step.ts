// What comes next for the step in progress: implement, gate, review, commit.
import { Ledger, type Step } from "../../../../schema/ledger.ts";
import { freshGates, gatesPassed, openObjections } from "../../ledger/rules/evidence.ts";
import { isAboutGate, objectionLines, waiveCommand } from "../../ledger/rules/objections.ts";
import type { Snapshot, WorkingTree } from "../../ledger/rules/snapshot.ts";
import { freshRound, isVerified, judgeRound } from "../../review/rules/verdict.ts";
import { plural } from "../../system/rules/text.ts";
import type { Action } from "./action.ts";

const GATE = "dev-loop gate";

export function withinStep({ ledger, tree }: Snapshot, step: Step): Action {
  if (step.parked) {
    return { kind: "start", why: `step ${step.id}'s edits are parked`, command: `dev-loop start ${step.id}` };
  }
  const [withheld] = tree.withheld;
  if (withheld) {
    const ways = `Ignore or remove them, or a person accepts one with \`${waiveCommand(withheld)}\``;
    const why = `these would enter the commit:\n${objectionLines(tree.withheld)}\n${ways}`;
    return { kind: "held", why, command: GATE };
  }
  if (isVerified(ledger, step, tree.hash)) {
    return { kind: "commit", why: `step ${step.id} is verified`, command: "dev-loop commit" };
  }
  return gatesPassed(ledger, tree.hash, step) ? afterTheGates(ledger, step, tree) : beforeTheGates(ledger, step, tree);
}

function afterTheGates(ledger: Ledger, step: Step, tree: WorkingTree): Action {
  const round = freshRound(ledger, step, tree.hash);
  const judgement = round && judgeRound(ledger, step, round);
  if (judgement?.state === "fix") {
    const findings = plural(judgement.blocking.length, "finding");
    return { kind: "fix", why: `the review left ${findings} to fix (\`dev-loop review\` lists them)`, command: GATE };
  }
  const state =
    judgement?.state === "waiting" ? `waits for ${judgement.missing.join(", ")}` : "has not passed on these files";
  return { kind: "review", why: `the review ${state}`, command: "dev-loop review" };
}

function beforeTheGates(ledger: Ledger, step: Step, tree: WorkingTree): Action {
  const evidence = freshGates(ledger, tree.hash, step);
  const objections = evidence ? openObjections(ledger, step, evidence) : [];
  if (objections.some(isAboutGate)) {
    const failed = evidence?.results.some(({ outcome }) => outcome === "failed");
    const why = failed ? "the gates failed" : "a gate is due, since its waiver is gone";
    return { kind: "gate", why, command: GATE };
  }
  const [first] = objections;
  if (first) {
    const ways = `Mend that, or a person accepts it with \`${waiveCommand(first)}\``;
    const why = `something stands in the way of the commit:\n${objectionLines(objections)}\n${ways}`;
    return { kind: "waive", why, command: GATE };
  }
  if (tree.changed.length === 0) {
    return { kind: "implement", why: `step ${step.id} has changed no file yet`, command: GATE };
  }
  const why = step.evidence?.gates ? "files changed after the gates ran" : "the gates have not run";
  return { kind: "gate", why, command: GATE };
}
