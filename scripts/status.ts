#!/usr/bin/env -S npx tsx --tsconfig /dev/null
// Show where the plan stands, and what comes next. It changes nothing.
//
// Usage: dev-loop status [--graph]
//   --graph  a Mermaid picture of the steps and their state
// In a checkout without a plan, it lists the repository's plans.
import { type PlanEntry, plansOf } from "./lib/ledger/list_plans.ts";
import { requireCheckout } from "./lib/ledger/paths.ts";
import { currentStepOf } from "./lib/ledger/rules/steps.ts";
import type { OpenPlan } from "./lib/ledger/store.ts";
import { mermaidOf } from "./lib/report/rules/mermaid.ts";
import { percentOf, regressionsOf, statusLines, tasksOf, verdictOf } from "./lib/report/rules/overview.ts";
import { openReadOnly } from "./lib/step/open_plan.ts";
import { nextFor } from "./lib/step/snapshot.ts";
import { cli, done, say } from "./lib/system/cli.ts";
import { gitLine } from "./lib/system/git.ts";
import { command, oneLine } from "./lib/system/rules/text.ts";

const { flags } = cli(import.meta.url, { graph: { type: "boolean" } });
const checkout = requireCheckout();
const here = await openReadOnly(checkout);
const isMain = checkout.gitDir === checkout.commonDir;
const others = here && !isMain ? [] : plansOf(checkout).filter(({ slug }) => slug !== here?.slug);
const plans = others.map(({ slug, place, ledger }) => ({
  slug,
  title: ledger?.title ?? null,
  worktree: place?.root ?? null,
  branch: ledger?.branch ?? null,
  percent: ledger ? percentOf(ledger) : null,
  closed: ledger?.closed?.how ?? null,
}));
await (here ? show(here) : list());

async function show(work: OpenPlan): Promise<void> {
  const { ledger } = work;
  const next = await nextFor(work);
  const graph = flags.graph ? mermaidOf(ledger) : undefined;
  if (graph) say("```mermaid", graph, "```");
  else {
    say([...statusLines(ledger), ...others.map((other) => `Also: ${describe(other)}`), `Now: ${next.why}`].join("\n"));
  }
  const steps = ledger.steps.map((step) => {
    const { id, title, status, dependsOn, commit, dismissed, waivers } = step;
    return {
      id,
      title,
      status,
      dependsOn,
      commit,
      verdict: verdictOf(ledger, step)?.verdict ?? null,
      dismissed,
      waivers,
    };
  });
  const { slug, branch, planDoc, globalLearnings: learnings } = ledger;
  const where = { slug, worktree: work.root, branch, planDoc, currentStep: currentStepOf(ledger)?.id ?? null };
  const lists = { steps, regressions: regressionsOf(ledger), tasks: tasksOf(ledger), learnings, plans, graph };
  done(next.command, { ...where, percent: percentOf(ledger), state: next.kind, ...lists });
}

async function list(): Promise<void> {
  const fields = { currentStep: null, percent: null, steps: [], plans };
  const first = others.find(({ ledger }) => !ledger?.closed) ?? others[0];
  if (first) {
    say("This checkout holds no plan. The repository's plans:", ...others.map((other) => `- ${describe(other)}`));
    return done(
      first.place ? `${command("cd", first.place.root)} && dev-loop status` : command("dev-loop", "resume", first.slug),
      fields,
    );
  }
  const branches = ["refs/heads/dev-loop/", "refs/remotes/origin/dev-loop/"];
  const pushed = await gitLine(checkout.root)`for-each-ref '--format=%(refname:lstrip=2)' ${branches}`;
  say(
    pushed
      ? `No plan runs here, but these branches may hold one:\n${pushed}`
      : "No plan runs in this repository. /plan-init makes one.",
  );
  done(pushed ? "dev-loop resume" : "dev-loop detect", fields);
}

function describe({ slug, place, ledger }: PlanEntry): string {
  const state = ledger
    ? `${oneLine(ledger.title)}, ${percentOf(ledger)}%${ledger.closed ? ", closed" : ""}`
    : "unreadable";
  return `${slug} (${state}) ${place ? `in ${place.root}` : "has lost its worktree"}`;
}
