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

/** What a reviewer says of one success criterion. `met` is null where it could not tell. */
const Claim = z.object({ id: z.string(), met: z.nullable(z.boolean()), evidence: z.string() });

/** How a criterion stands. The command and its output come from the tester's transcript, never from its report. */
export const Proof = z.object({
  id: z.string(),
  state: z.enum(["run", "reviewed", "unmet", "unchecked"]),
  evidence: z.string(),
  command: z.optional(z.string()),
  output: z.optional(z.string()),
  /** A file in the plan's folder in the git directory. */
  image: z.optional(z.string()),
});

/** What a headless reviewer is asked for. Strict structured output allows no optional field. */
export const StrictReport = z.object({
  perspective: z.string(),
  findings: z.array(Finding),
  criteria: z._default(z.array(Claim), []),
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
  criteria: z.optional(
    z.array(
      z.extend(Claim, {
        evidence: z._default(z.string(), ""),
        /** The tester's: the call that shows it, and a picture that it has looked at. */
        command: z.nullish(z.string()),
        image: z.nullish(z.string()),
      }),
    ),
  ),
  /** Why the reviewer could not do its job. Such a report is no review, least of all a clean one. */
  couldNotReview: z.nullish(z.string()),
});

export const KeyedFinding = z.extend(Finding, {
  key: z.string(),
  quoteFound: z.boolean(),
  /** For a finding in a dependency: the done step that last changed the file. */
  inStep: z.optional(z.int()),
  /** The id of the criterion that it says is not met. */
  criterion: z.optional(z.string()),
});

/** A finding as it outlives its step. `reason` is the agent's for a dismissal, or a person's waiver or answer. */
export const KeptFinding = z.extend(KeyedFinding, {
  perspectives: z.array(z.string()),
  fate: z.enum(["fixed", "dismissed", "waived", "answered", "follow-up", "open"]),
  reason: z.optional(z.string()),
});

export const stepReviewFields = { findings: z.optional(z.array(KeptFinding)), criteria: z.optional(z.array(Proof)) };

export const Round = z.looseObject({
  id: z.string(),
  /** Absent in a review of the whole plan. */
  stepId: z.optional(z.int()),
  fingerprint: z.string(),
  base: z.string(),
  tree: z.string(),
  perspectives: z.array(z.string()),
  reports: z.record(z.string(), z.array(KeyedFinding)),
  criteria: z.optional(z.array(Proof)),
  /** In a review of the whole plan: the keys of the earlier findings that its reviewer was shown. */
  askedAbout: z.optional(z.array(z.string())),
  /** Its tester was launched with nobody there to allow a command. */
  wasUnattended: z.optional(z.boolean()),
  /** The keys of earlier findings whose quoted code is no longer in this round's tree. */
  rewritten: z.optional(z.array(z.string())),
  /** Replies that were sent back, by reviewer: malformed, or given without reading the packet. */
  malformed: z._default(z.record(z.string(), count), {}),
  /** When someone first asked for the verdict in vain, since the last report came in. */
  waitingSince: z.optional(z.string()),
  /** It follows a round on other files that is still unanswered, so a file of reports may be meant for that one. */
  followsUnanswered: z.optional(z.boolean()),
  /** Why the round cannot be completed. */
  unavailable: z.optional(z.string()),
});

export type Finding = z.infer<typeof Finding>;
export type Proof = z.infer<typeof Proof>;
export type Report = z.infer<typeof Report>;
export type KeyedFinding = z.infer<typeof KeyedFinding>;
export type KeptFinding = z.infer<typeof KeptFinding>;
export type Round = z.infer<typeof Round>;
