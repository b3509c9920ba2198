// The one function that says what comes next: `nextAction`. Every verb, the status view and the hooks ask it.
import { Ledger, type Step } from "../../../../schema/ledger.ts";
import { freshGates, gatesPassed, openObjections } from "../../ledger/rules/evidence.ts";
import { isAboutGate, objectionLines, waiveCommand } from "../../ledger/rules/objections.ts";
import {
  refusalUntil,
  type Remedy,
  type Snapshot,
  type Stray,
  uncommittedPaths,
  type WorkingTree,
} from "../../ledger/rules/snapshot.ts";
import { isOpen, readySteps, stepInProgress, stepInTree, unmetDependencies } from "../../ledger/rules/steps.ts";
import { freshRound, isVerified, judgeRound } from "../../review/rules/verdict.ts";
import { type CliError, EXIT } from "../../system/rules/cli_error.ts";
import { command, listed, oneLine, plural } from "../../system/rules/text.ts";

const GATE = "dev-loop gate";

export interface Action {
  kind:
    | "closed"
    | "branch"
    | "stray"
    | "drift"
    | "trouble"
    | "sync"
    | "held"
    | "dirty"
    | "blocked"
    | "start"
    | "implement"
    | "gate"
    | "waive"
    | "review"
    | "fix"
    | "commit"
    | "finish";
  why: string;
  command: string | null;
  conflicts?: string[];
  step?: Step;
}

/** Refuses to do `what`, because `action` comes first. */
export function refusal(what: string, action: Action): CliError {
  const exit = ["held", "waive", "blocked"].includes(action.kind) ? EXIT.person : EXIT.refused;
  return refusalUntil(what, { ...action, command: action.command ?? "dev-loop status" }, exit);
}

export function nextAction(snapshot: Snapshot): Action {
  const { ledger, tree } = snapshot;
  const first = obstacleOf(snapshot);
  if (first) return first;
  if (ledger.merging) {
    return { kind: "sync", why: `the merge of ${ledger.merging.from} is pending`, command: "dev-loop sync" };
  }
  if (tree.unhashable) return { kind: "trouble", ...tree.unhashable };
  const working = stepInProgress(ledger);
  return working ? { ...withinStep(snapshot, working), step: working } : betweenSteps(snapshot);
}

function betweenSteps(snapshot: Snapshot): Action {
  const { ledger, tree } = snapshot;
  const [ready] = readySteps(ledger);
  const inTree = stepInTree(ledger);
  // An open step may be waiting for one that was deferred.
  const waitedFor = ledger.steps.some(isOpen) ? startable(ledger, "deferred") : undefined;
  const step = inTree ?? ready ?? startable(ledger, "blocked") ?? waitedFor;
  if (!inTree && uncommittedPaths(tree).length > 0) return { kind: "dirty", ...dirtyTreeRemedy(snapshot, step), step };
  if (!step) {
    return {
      kind: "finish",
      why: "every step is done or deferred; /plan-finish closes the plan",
      command: "dev-loop finish",
    };
  }
  if (step.status !== "blocked") {
    return { kind: "start", why: `step ${step.id} is next`, command: `dev-loop start ${step.id}`, step };
  }
  const tasks = (step.blocked?.tasks ?? []).map((task) => `\n  - ${oneLine(task)}`).join("");
  const answer = `\`dev-loop answer ${step.id} '<your answer>'\``;
  const why = `step ${step.id} is blocked. A person sees to this, then runs /step ${step.id} or ${answer}:${tasks}`;
  return { kind: "blocked", why, command: `dev-loop start ${(ready ?? step).id}`, step };
}

function startable(ledger: Ledger, status: Step["status"]): Step | undefined {
  return ledger.steps.find((step) => step.status === status && unmetDependencies(ledger, step).length === 0);
}

/** Implement, gate, review, commit. */
function withinStep({ ledger, tree }: Snapshot, step: Step): Action {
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
    return { kind: "fix", why: `the review left ${findings} to fix, which \`dev-loop review\` lists`, command: GATE };
  }
  const state =
    judgement?.state === "waiting" ? `waits for ${judgement.missing.join(", ")}` : "has not passed on these files";
  return { kind: "review", why: `the review ${state}`, command: "dev-loop review" };
}

function beforeTheGates(ledger: Ledger, step: Step, tree: WorkingTree): Action {
  const evidence = freshGates(ledger, tree.hash, step);
  const objections = evidence ? openObjections(ledger, step, evidence) : [];
  if (objections.some(isAboutGate)) {
    const failed = objections.some((objection) => evidence?.objections.includes(objection) && isAboutGate(objection));
    const why = failed ? "the gates failed" : "a gate has not run yet";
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

/** What has to be put right before any work on the plan. */
export function obstacleOf(snapshot: Snapshot): Action | undefined {
  const { ledger, branch, operation, stray, drift } = snapshot;
  if (ledger.closed && ledger.oneOff) return { kind: "closed", why: "the one-off is committed", command: null };
  if (ledger.closed) {
    const why = `the plan is closed (finish ${ledger.closed.how}). \`dev-loop add\`, \`reopen\` and \`amend\` open it again`;
    return { kind: "closed", why, command: null };
  }
  if (ledger.preparing) return { kind: "trouble", why: "the setup did not finish", command: "dev-loop resume" };
  if (operation === "rebase") {
    const why = "a rebase is under way; finish it with `git rebase --continue`, or go back with `git rebase --abort`";
    return { kind: "branch", why, command: "dev-loop gate" };
  }
  if (ledger.branch !== null && branch !== ledger.branch) {
    const why = `the plan runs on branch ${ledger.branch}, but ${branch ?? "a detached HEAD"} is checked out`;
    return { kind: "branch", why, command: "dev-loop resume" };
  }
  if (operation === "merge" && !ledger.merging) {
    const why = "a merge that `dev-loop sync` did not begin is under way. `git merge --abort` drops its changes";
    return { kind: "branch", why, command: "git merge --quit" };
  }
  if (stray) return { kind: "stray", ...strayRemedy(ledger, stray) };
  return drift && { kind: "drift", ...drift };
}

function strayRemedy(ledger: Ledger, { head, kind }: Stray): Remedy {
  // The checkout is the user's own, and so are the commits that appear in it.
  if (ledger.oneOff) {
    const why =
      "HEAD has moved since the one-off began. Go on from there, or give it up with `dev-loop finish discard`";
    return { why, command: "dev-loop recover --adopt" };
  }
  if (kind === "relink") return { why: "the branch was rebased", command: "dev-loop resume" };
  if (kind === "pulled") return { why: "another clone has taken the plan further", command: "dev-loop resume" };
  const where = `it is at ${head.slice(0, 7)}, but the last verified commit is ${ledger.head.slice(0, 7)}`;
  const why = `HEAD is a stray commit: ${where}`;
  if (kind === "adopt") return { why, command: "dev-loop recover --adopt" };
  // In mid-step it is probably the agent's. Between steps it is probably a person's.
  if (stepInTree(ledger) || ledger.merging) return { why, command: "dev-loop recover" };
  return {
    why: `${why} (\`dev-loop recover\` goes back there, and keeps the files)`,
    command: "dev-loop recover --adopt",
  };
}

/** Uncommitted changes that belong to no step. */
export function dirtyTreeRemedy({ tree }: Snapshot, step?: Step): Remedy {
  const why = `the tree is dirty, with changes that belong to no step: ${listed(uncommittedPaths(tree))}`;
  const add = command("dev-loop", "add", "Take in uncommitted changes", "--now");
  if (!step) return { why: `${why}. Remove them, or make them a step of their own, under any title`, command: add };
  const ways = `Remove them, make them a step of their own (\`dev-loop add TITLE --now\`), or take them into step ${step.id}`;
  return { why: `${why}. ${ways}`, command: `dev-loop start ${step.id} --keep-changes` };
}
