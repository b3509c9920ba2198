// The plans of other checkouts, each in one line. Only their ledgers are read, so this stays quick.
import { plansOf } from "../ledger/list_plans.ts";
import type { Checkout } from "../system/checkout.cjs";
import { oneLine, plural } from "../system/rules/text.ts";
import { type Need, needsText } from "./rules/needs.ts";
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
}

export function glancesAt(checkout: Checkout, exceptSlug?: string): PlanGlance[] {
  const others = plansOf(checkout).filter(({ slug }) => slug !== exceptSlug);
  return others.map(({ slug, place, ledger }) => {
    const record = ledger && recordOf(ledger);
    return {
      slug,
      title: ledger?.title ?? null,
      worktree: place?.root ?? null,
      branch: ledger?.branch ?? null,
      percent: ledger ? percentOf(ledger) : null,
      closed: ledger?.closed?.how ?? null,
      needsYou: record?.needsYou ?? [],
      openQuestions: record?.questions.length ?? 0,
      running: ledger !== undefined && isRunAtWork({ ...checkout, slug }, ledger),
    };
  });
}

export function glanceText(plan: PlanGlance): string {
  const state = plan.title === null ? ["unreadable"] : [oneLine(plan.title), `${plan.percent}%`];
  if (plan.closed) state.push("closed");
  const place = plan.worktree ? `in ${plan.worktree}` : "has lost its worktree";
  const news = [
    needsText(plan.needsYou),
    plan.openQuestions > 0 && plural(plan.openQuestions, "open question"),
    plan.running && "an unattended run is at work",
  ].filter(Boolean);
  const line = `${plan.slug} (${state.join(", ")}) ${place}`;
  return news.length > 0 ? `${line}: ${news.join(", ")}` : line;
}
