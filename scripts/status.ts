#!/usr/bin/env -S npx tsx --tsconfig /dev/null
// Show where the plan stands, and what comes next. It changes nothing.
//
// Usage: dev-loop status [--graph]
//   --graph  a Mermaid picture of the steps and their state
// In a checkout without a plan, it lists the repository's plans, and how many things in each need a person.
import { landedOn } from "./lib/branch/landed.ts";
import { commandFor, type KnownPlan, plansOf } from "./lib/ledger/find_plan.ts";
import { ledgerSettingWarnings } from "./lib/ledger/rules/settings_keys.ts";
import { currentStepOf } from "./lib/ledger/rules/steps.ts";
import { type OpenPlan, soundLedgerIn } from "./lib/ledger/store.ts";
import { CLEAN_UP, isRunAtWork, standingOf } from "./lib/report/gather.ts";
import { mayHaveObjection, type Need, needsText } from "./lib/report/rules/needs.ts";
import { mermaidOf, percentOf, tasksOf } from "./lib/report/rules/progress.ts";
import { type PlanRecord, recordOf, type StepRecord } from "./lib/report/rules/record.ts";
import { atWorkText } from "./lib/report/rules/report.ts";
import { regressionsOf, statusText } from "./lib/report/rules/report_text.ts";
import { checkoutAskedFor, openReadOnly } from "./lib/step/open_plan.ts";
import { reconcile } from "./lib/step/reconcile.ts";
import { cli, done, say } from "./lib/system/cli.ts";
import { thisSession, unattendedStepId } from "./lib/system/environment.ts";
import { gitLine } from "./lib/system/git.ts";
import { command, oneLine, plural } from "./lib/system/rules/text.ts";

/** A plan of another checkout. */
interface PlanGlance {
  slug: string;
  /** Null where the ledger cannot be read. */
  title: string | null;
  worktree: string | null;
  branch: string | null;
  percent: number | null;
  closed: string | null;
  /** Their commands are for the plan's worktree. */
  needsYou: Need[];
  openQuestions: number;
  running: boolean;
  /** The base that holds its work already. */
  landed: string | null;
}

const { flags } = cli(import.meta.url, { graph: { type: "boolean" } });
const checkout = checkoutAskedFor();
const isMain = checkout.gitDir === checkout.commonDir;
const here = await openReadOnly(checkout);
const elsewhere = plansOf(checkout).filter(({ slug }) => slug !== here?.slug);
const others = (await Promise.all(elsewhere.map(glanceAt))).filter((plan) => plan !== undefined);
await (here ? showPlan(here) : listPlans());

async function showPlan(work: OpenPlan): Promise<void> {
  const { ledger } = work;
  const landed = await landedOn(work);
  const { record, action, running } = await standingOf(work, landed);
  // The run's own agent asks for the status too, and must hear what to do.
  const isOnlooker = running && unattendedStepId() === undefined;
  const now = isOnlooker ? { why: atWorkText(record), command: "dev-loop report" } : action;

  const graph = flags.graph ? mermaidOf(ledger) : undefined;
  const also = others.map((plan) => `Also: ${glanceText(plan)}`);
  if (graph) say("```mermaid", graph, "```");
  else say(...ledgerSettingWarnings(ledger), statusText(ledger, record), "", ...also, `Now: ${now.why}`);
  done(now.command, {
    slug: ledger.slug,
    worktree: work.root,
    branch: ledger.branch,
    planDoc: ledger.planDoc,
    currentStep: currentStepOf(ledger)?.id ?? null,
    percent: percentOf(ledger),
    state: action.kind,
    running,
    landed: landed ?? null,
    needsYou: record.needsYou,
    questions: record.questions,
    steps: record.steps.map(stepFields),
    regressions: regressionsOf(ledger),
    tasks: tasksOf(ledger),
    learnings: ledger.globalLearnings,
    plans: isMain ? others : [],
    graph,
  });
}

function stepFields({ id, title, status, state, dependsOn, commit, verdict, dismissed, waivers }: StepRecord): object {
  return { id, title, status, state, dependsOn, commit, verdict, dismissed, waivers };
}

async function listPlans(): Promise<void> {
  const needsYou = others.flatMap((plan) => plan.needsYou.map((need) => ({ plan: plan.slug, ...need })));
  const running = others.some((plan) => plan.running);
  const fields = { currentStep: null, percent: null, running, needsYou, steps: [], plans: others };
  const first =
    others.find(hasNews) ?? others.find(({ landed }) => landed) ?? others.find(({ closed }) => !closed) ?? others[0];
  if (first) {
    say("This checkout holds no plan. The repository's plans:", ...others.map((plan) => `- ${glanceText(plan)}`));
    return done(wayTo(first), fields);
  }

  const refs = ["refs/heads/dev-loop/", "refs/remotes/origin/dev-loop/"];
  const branches = await gitLine(checkout.root)`for-each-ref '--format=%(refname:lstrip=2)' ${refs}`;
  if (branches) say("No plan runs here, but these branches may hold one:", branches);
  else say("No plan runs in this repository. /plan-init makes one.");
  done(branches ? "dev-loop resume" : "dev-loop detect", fields);
}

function hasNews({ needsYou, running }: PlanGlance): boolean {
  return needsYou.length > 0 || running;
}

function wayTo(plan: PlanGlance): string {
  if (!plan.worktree) return command("dev-loop", "resume", plan.slug);
  if (plan.landed) return commandFor(plan.worktree, CLEAN_UP);
  // Inside Claude Code a `cd` may be refused, and leaves the project's deny rules behind.
  if (hasNews(plan) || thisSession()) return command("dev-loop", "report", plan.slug);
  return `${command("cd", plan.worktree)} && dev-loop status`;
}

/** A plan's own worktree hears of another plan only where that needs a person. */
async function glanceAt({ slug, place, ledgerFiles }: KnownPlan): Promise<PlanGlance | undefined> {
  const ledger = soundLedgerIn(...ledgerFiles);
  const work = place && ledger && { ...place, ledger };
  const record = work ? await quickRecordOf(work) : ledger && recordOf(ledger);
  const { needsYou = [], questions = [] } = record ?? {};
  if (here && !isMain && needsYou.length === 0) return undefined;
  return {
    slug,
    title: ledger?.title ?? null,
    worktree: place?.root ?? null,
    branch: ledger?.branch ?? null,
    percent: ledger ? percentOf(ledger) : null,
    closed: ledger?.closed?.how ?? null,
    needsYou,
    openQuestions: questions.length,
    running: work !== undefined && isRunAtWork(work),
    landed: (work && (await landedOn(work))) ?? null,
  };
}

/** Reads the worktree's files only where an objection may stand. */
async function quickRecordOf(work: OpenPlan): Promise<PlanRecord> {
  if (!mayHaveObjection(work.ledger) || isRunAtWork(work)) return recordOf(work.ledger);
  await reconcile(work, "read");
  return (await standingOf(work)).record;
}

function glanceText(plan: PlanGlance): string {
  const state = plan.title === null ? ["unreadable"] : [oneLine(plan.title), `${plan.percent}%`];
  if (plan.closed) state.push("closed");
  const place = plan.worktree ? `in ${plan.worktree}` : "has lost its worktree";
  const news = [
    needsText(plan.needsYou),
    plan.openQuestions > 0 && plural(plan.openQuestions, "open question"),
    plan.running && "an unattended run is at work",
    plan.landed && `its work has landed on ${plan.landed}`,
  ].filter(Boolean);
  const line = `${plan.slug} (${state.join(", ")}) ${place}`;
  return news.length > 0 ? `${line}: ${news.join(", ")}` : line;
}
