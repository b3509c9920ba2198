// The plans of other checkouts, each in one line. To stay quick, it reads their files only where an objection may stand.
import type { Ledger } from "../../../schema/ledger.ts";
import { type KnownPlan, plansOf } from "../ledger/find_plan.ts";
import { type OpenPlan, soundLedgerIn } from "../ledger/store.ts";
import { reconcile } from "../step/reconcile.ts";
import { nextAction } from "../step/rules/next.ts";
import { takeSnapshot } from "../step/snapshot.ts";
import type { Checkout } from "../system/checkout.cjs";
import { oneLine, plural } from "../system/rules/text.ts";
import { mayHaveObjection, type Need, needsOf, needsText, worktreeNeeds } from "./rules/needs.ts";
import { percentOf } from "./rules/overview.ts";
import { recordOf } from "./rules/record.ts";
import { isRunAtWork } from "./run_at_work.ts";

export interface PlanGlance {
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

type PlanEntry = KnownPlan & { ledger?: Ledger };
type LandedOn = (work: OpenPlan) => Promise<string | undefined>;

export async function glancesAt(
  checkout: Checkout,
  here: OpenPlan | undefined,
  landedOn: LandedOn,
): Promise<PlanGlance[]> {
  const others = plansOf(checkout)
    .filter(({ slug }) => slug !== here?.slug)
    .map((plan) => ({ ...plan, ledger: soundLedgerIn(...plan.ledgerFiles) }));
  const needs = await Promise.all(others.map(needsAt));
  // A plan's own worktree hears of another plan only where that needs a person.
  const namesAll = !here || isMain(here);
  const glances = others.flatMap((entry, index) => {
    const needsYou = needs[index] ?? [];
    return namesAll || needsYou.length > 0 ? [glanceAt(entry, needsYou, landedOn)] : [];
  });
  return Promise.all(glances);
}

async function needsAt({ place, ledger }: PlanEntry): Promise<Need[]> {
  if (!ledger) return [];
  const work = place && { ...place, ledger };
  if (!work || !mayHaveObjection(ledger) || isRunAtWork(work)) return needsOf(ledger);
  await reconcile(work, "read");
  const snapshot = await takeSnapshot(work);
  return [...worktreeNeeds(snapshot, nextAction(snapshot)), ...needsOf(ledger)];
}

export function isMain({ gitDir, commonDir }: Checkout): boolean {
  return gitDir === commonDir;
}

async function glanceAt({ slug, place, ledger }: PlanEntry, needsYou: Need[], landedOn: LandedOn): Promise<PlanGlance> {
  const record = ledger && recordOf(ledger);
  const work = place && ledger && { ...place, ledger };
  const landed = work && (await landedOn(work));
  return {
    slug,
    title: ledger?.title ?? null,
    worktree: place?.root ?? null,
    branch: ledger?.branch ?? null,
    percent: ledger ? percentOf(ledger) : null,
    closed: ledger?.closed?.how ?? null,
    needsYou,
    openQuestions: record?.questions.length ?? 0,
    running: work !== undefined && isRunAtWork(work),
    landed: landed ?? null,
  };
}

export function glanceText(plan: PlanGlance): string {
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
