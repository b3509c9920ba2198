// Makes a ledger from a plan, and brings its progress back from the commits' trailers.
import { Ledger, LEDGER_VERSION } from "../../../../schema/ledger.ts";
import type { Plan } from "../../../../schema/plan.ts";
import type { Settings } from "../../../../schema/settings.ts";
import { deferStep, markDone, newStep, reopenStep, returnToPending } from "../../ledger/rules/transitions.ts";
import { subjectOf, trailersIn, waiversIn } from "./commit_message.ts";

export interface PastCommit {
  hash: string;
  date: string;
  message: string;
}

type Facts = Pick<Ledger, "project" | "slug" | "planDoc" | "branch" | "baseBranch" | "worktree" | "head">;

export function newLedger(plan: Plan, settings: Settings, facts: Facts): Ledger {
  const baseline = { commit: facts.head, gates: {} };
  const start = { planHash: "", baseline, currentStep: null, steps: plan.steps.map(newStep), preparing: true };
  return Ledger.parse({ version: LEDGER_VERSION, title: plan.title, ...facts, ...settings, ...start });
}

function isOfPlan({ planDoc }: Pick<Ledger, "planDoc">, { message }: PastCommit): boolean {
  return trailersIn(message, "Plan").includes(planDoc);
}

/** Only trailers make a step done. A subject alone is something that any stray commit can have. */
export function replay(ledger: Ledger, { frontMatter: { progress } }: Plan, history: PastCommit[]): void {
  for (const { hash, date, message } of history.filter((commit) => isOfPlan(ledger, commit))) {
    const learnings = trailersIn(message, "Learning");
    const [, verdict, rounds] = /^(\w+), (\d+)r$/.exec(trailersIn(message, "Review")[0] ?? "") ?? [];
    const gates = trailersIn(message, "Gate").map((text) => [text.replace(/: [^:]*$/, ""), text.replace(/^.*: /, "")]);
    for (const step of ledger.steps.filter(({ id }) => trailersIn(message, "Step").includes(String(id)))) {
      const verification = {
        ...Object.fromEntries(gates),
        review: verdict ? { verdict, rounds: Number(rounds) } : null,
      };
      const said = {
        waivers: waiversIn(message, "Waiver"),
        dismissed: waiversIn(message, "Dismissed"),
        reopened: trailersIn(message, "Reopened")[0],
      };
      markDone(step, hash, date);
      Object.assign(step, { learnings, verification, ...said });
      ledger.waivers = waiversIn(message, "Plan-Waiver");
    }
    ledger.globalLearnings.push(...learnings.filter((text) => !ledger.globalLearnings.includes(text)));
    ledger.head = hash;
  }
  ledger.learningsCommitted = ledger.globalLearnings.length;
  ledger.dropped = progress?.dropped ?? {};
  for (const step of ledger.steps) {
    const reopened = progress?.reopened?.[step.id];
    const deferred = progress?.deferred?.[step.id];
    if (progress?.done?.[step.id]) {
      markDone(step, step.commit, step.completedAt);
      step.plainCommit = true;
    }
    if (reopened) reopenStep(step, reopened);
    if (deferred && step.status !== "done") deferStep(step, deferred);
  }
}

/** After a pull: the rebuilt ledger rules, but what only this clone knows is kept. */
export function overlay(local: Ledger, rebuilt: Ledger): Ledger {
  const steps = rebuilt.steps.map((step) => {
    const mine = local.steps.find(({ id }) => id === step.id);
    const isReopenedHere = mine?.earlierCommits?.includes(step.commit ?? "");
    if (!mine || (!isReopenedHere && (step.status !== "pending" || mine.status === "done"))) {
      return { ...mine, ...step, blocked: undefined, evidence: undefined };
    }
    const { title, goal, dependsOn, check, files, text } = step;
    return { ...mine, title, goal, dependsOn, check, files, text };
  });
  const unsent = local.globalLearnings.filter((text) => !rebuilt.globalLearnings.includes(text));
  const baseline = { ...local.baseline, gates: {} };
  return { ...local, ...rebuilt, steps, baseline, globalLearnings: [...rebuilt.globalLearnings, ...unsent] };
}

/** Returns the ids of the done steps whose commit `history` no longer holds. */
export function relink(ledger: Ledger, history: PastCommit[]): number[] {
  const lost: number[] = [];
  // The original plugin's steps have no trailers, and may lie before the baseline.
  for (const step of ledger.steps.filter(({ status, commit }) => status === "done" && /^\w{40,}$/.test(commit ?? ""))) {
    const mine = history.filter(
      (commit) =>
        commit.hash === step.commit ||
        (isOfPlan(ledger, commit)
          ? trailersIn(commit.message, "Step").includes(String(step.id))
          : commit.message.startsWith(subjectOf(ledger, step))),
    );
    const found =
      mine.find(({ hash }) => hash === step.commit) ??
      mine.findLast(({ hash }) => !step.earlierCommits?.includes(hash));
    if (found) step.commit = found.hash;
    else {
      returnToPending(step);
      lost.push(step.id);
    }
  }
  return lost;
}
