// A code reviewer's report, and a round of them as the ledger holds it.
import * as z from "zod/mini";
import { count } from "./common.ts";
import { Label } from "./settings.ts";

/** The built-in perspectives. Their checklists are in skills/step/perspectives/. */
export const PERSPECTIVES = `principles architecture code-quality correctness testing security performance ui-ux
  documentation ai-generated pr-basics process quality-model`.split(/\s+/);

export const Finding = z.object({
  label: Label,
  scope: z.enum(["in-step", "out-of-scope", "dependency"]),
  requiresHuman: z.boolean(),
  autoFixable: z.boolean(),
  file: z.string(),
  line: z.nullable(z.int()),
  evidence: z.string(),
  summary: z.string().check(z.minLength(1)),
});

/** What a headless reviewer is asked for. Strict structured output allows no optional field. */
export const StrictReport = z.object({
  perspective: z.string(),
  findings: z.array(Finding),
  couldNotReview: z._default(z.nullable(z.string()), null),
});

/** What we accept: a finding about the change as a whole may have no place or quote. */
export const Report = z.object({
  perspective: z.string(),
  findings: z
    .array(
      z.extend(Finding, {
        file: z._default(z.string(), ""),
        line: z._default(z.nullable(z.int()), null),
        evidence: z._default(z.string(), ""),
      }),
    )
    .check(z.maxLength(200)),
  /** Why the reviewer could not do its job. Such a report is no review, least of all a clean one. */
  couldNotReview: z.nullish(z.string()),
});

export const KeyedFinding = z.extend(Finding, {
  key: z.string(),
  quoteFound: z.boolean(),
  /** For a finding in a dependency: the done step that last changed the file. */
  inStep: z.optional(z.int()),
});

/** A finding as it outlives its step. `reason` is the agent's for a dismissal, or a person's waiver or answer. */
export const KeptFinding = z.extend(KeyedFinding, {
  perspectives: z.array(z.string()),
  fate: z.enum(["fixed", "dismissed", "waived", "answered", "follow-up", "open"]),
  reason: z.optional(z.string()),
});

export const stepReviewFields = { findings: z.optional(z.array(KeptFinding)) };

export const Round = z.object({
  id: z.string(),
  /** Absent in a review of the whole plan. */
  stepId: z.optional(z.int()),
  fingerprint: z.string(),
  base: z.string(),
  tree: z.string(),
  perspectives: z.array(z.string()),
  reports: z.record(z.string(), z.array(KeyedFinding)),
  /** The keys of earlier findings whose quoted code is no longer in this round's tree. */
  rewritten: z.optional(z.array(z.string())),
  /** Replies that were sent back, by reviewer: malformed, or given without reading the packet. */
  malformed: z._default(z.record(z.string(), count), {}),
  /** Calls to `review` since the last report came in. */
  fruitlessCalls: z._default(count, 0),
  /** Why the round cannot be completed. */
  unavailable: z.optional(z.string()),
});

export type Finding = z.infer<typeof Finding>;
export type Report = z.infer<typeof Report>;
export type KeyedFinding = z.infer<typeof KeyedFinding>;
export type KeptFinding = z.infer<typeof KeptFinding>;
export type Round = z.infer<typeof Round>;
