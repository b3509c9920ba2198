// A plan reviewer's report, and the record of a review loop.
import * as z from "zod/mini";

export const SEVERITIES = ["CRITICAL", "HIGH", "MEDIUM", "LOW"] as const;

const Verdict = z.enum(["ACCEPTABLE", "REVISE"]);

const Issue = z.object({
  severity: z.enum(SEVERITIES),
  category: z.string(),
  description: z.string(),
  recommendation: z.string(),
});

const Question = z.object({ question: z.string(), recommendation: z.string() });

/** Its `verdict` is the reviewer's opinion, and decides nothing. */
export const PlanReport = z.object({ verdict: Verdict, issues: z.array(Issue), openQuestions: z.array(Question) });

const Verification = z.object({ on: z.boolean(), why: z.string() });

const PlanRound = z.object({
  reviewer: z.enum(["codex", "claude"]),
  thread: z.string(),
  /** The running total of that thread. */
  tokens: z.object({ input: z.number(), output: z.number() }),
  /** Of the text that was sent. */
  planHash: z.string(),
  verification: Verification,
  report: PlanReport,
});

export const Loop = z.object({
  plan: z.string(),
  /** The working folder of the latest round, from which a new session finds the loop again. */
  cwd: z.optional(z.string()),
  /** The loop waits for a person once it has this many rounds. */
  pauseAt: z.int(),
  rounds: z.array(PlanRound),
});

export type Verdict = z.infer<typeof Verdict>;
export type Issue = z.infer<typeof Issue>;
export type PlanReport = z.infer<typeof PlanReport>;
export type Verification = z.infer<typeof Verification>;
export type PlanRound = z.infer<typeof PlanRound>;
export type Loop = z.infer<typeof Loop>;
