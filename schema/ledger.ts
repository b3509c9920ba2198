// The ledger, `.claude/dev-state.json`. Keys that we do not know are kept, since people and older tools write here too.
import * as z from "zod/mini";
import { Owner } from "./ledger_header.ts";
import { PlanStep } from "./plan.ts";
import { Round } from "./review.ts";
import { count, Settings } from "./settings.ts";

export const LEDGER_VERSION = 1;

const objectId = z.string().check(z.regex(/^[0-9a-f]{40,64}$/, "expected a git object id"));
const maybeText = z._default(z.nullable(z.string()), null);
const list = <T extends z.ZodMiniType>(item: T) => z._default(z.array(item), []);

/** Something that stands between a tree and its commit, until it is mended or a person waives its key. */
export const Objection = z.object({ key: z.string(), message: z.string() });
export const Waiver = z.object({ key: z.string(), reason: z.string(), about: z.optional(z.string()) });

/** A red gate's failures: how often each one, by its id, occurs. */
const Known = z.object({
  failures: z.record(z.string(), count),
  ran: z.optional(count),
  doubt: z.optional(z.string()),
});

export const GateResult = z.object({
  name: z.string(),
  command: z.string(),
  /** `no-worse`: red, with no failure beyond the baseline's. `flaky`: red, then green on the same tree.
   * `skipped`: waived before the run. */
  outcome: z.enum(["passed", "no-worse", "flaky", "failed", "skipped"]),
  /** The faster form ran, or the step's check: it says nothing about the baseline. */
  partial: z.boolean(),
  why: z.optional(z.string()),
  known: z.optional(Known),
  seconds: z.number(),
  logs: z.array(z.string()),
});

export const GateEvidence = z.object({
  fingerprint: z.string(),
  tree: objectId,
  results: z.array(GateResult),
  objections: z.array(Objection),
  /** For the reviewers: suppressions, and weakenings that the plan declares. */
  remarks: list(z.string()),
});

export const GateBaseline = z.object({
  command: z.string(),
  /** Absent when the gate is green. */
  known: z.optional(Known),
  /** Failures that this plan has fixed. A sync with the base does not bring them back. */
  fixed: z.optional(z.record(z.string(), count)),
});

export const Status = z.enum(["pending", "in-progress", "blocked", "done", "deferred"]);

export const Step = z.looseObject({
  ...PlanStep.shape,
  status: Status,
  startedAt: maybeText,
  completedAt: maybeText,
  commit: maybeText,
  /** `left`: work has moved on, so the working tree is no longer this step's. */
  blocked: z.optional(
    z.object({ by: z.enum(["request", "review"]), tasks: z.array(z.string()), left: z.optional(z.boolean()) }),
  ),
  deferred: z.optional(z.string()),
  reopened: z.optional(z.string()),
  /** It is done, but its commit has none of our trailers, so the front matter has to say so. */
  plainCommit: z.optional(z.boolean()),
  /** Its commits from before it was reopened. */
  earlierCommits: z.optional(z.array(z.string())),
  /** Reopened steps that this one was built on. */
  recheck: z.optional(z.array(z.int())),
  /** The ref that holds its edits while they are out of the tree. */
  parked: z.optional(z.string()),
  learnings: list(z.unknown()),
  waivers: list(Waiver),
  dismissed: list(Waiver),
  /** How it went, in words: a line for each gate, and the review's verdict. */
  verification: z.prefault(
    z.looseObject({
      review: z.optional(z.nullable(z.looseObject({ verdict: maybeText, rounds: z._default(count, 0) }))),
    }),
    {},
  ),
  /** Kept only while the step is open. */
  evidence: z.optional(
    z.object({
      gates: z.optional(GateEvidence),
      rounds: list(Round),
      /** Rounds before a person unblocked the step. They count towards no limit. */
      earlierRounds: list(Round),
      /** Ignored paths that the gates have made, rather than the implementer. */
      built: z.optional(z.array(z.string())),
      /** The trees that the Stop hook has spoken up about. */
      reminded: list(z.string()),
    }),
  ),
});

export const Ledger = z.looseObject({
  version: z.literal(LEDGER_VERSION),
  project: z.string(),
  title: z.string(),
  slug: z.string(),
  planDoc: z.string().check(z.regex(/^(?!\/|(.*\/)?\.\.\/).+/, "expected a path inside the repository")),
  branch: z.nullable(z.string()),
  baseBranch: z.string(),
  worktree: z.string(),
  ...Settings.shape,
  /** The last commit that was accepted. Any other HEAD is reconciled, or is a stray. */
  head: objectId,
  /** Of the plan file's bytes as last accepted. While it matches, nobody needs to parse the plan. */
  planHash: z.string(),
  baseline: z.looseObject({ commit: z.string(), gates: z.record(z.string(), GateBaseline) }),
  currentStep: z.nullable(z.int()),
  owner: z.optional(Owner),
  steps: z.array(Step),
  dropped: z._default(z.record(z.string(), z.string()), {}),
  globalLearnings: list(z.unknown()),
  /** How many of the learnings the commits already carry. */
  learningsCommitted: z._default(count, 0),
  waivers: list(Waiver),
  /** Gates that object to our own files, and so run with those set aside. */
  hideFrom: list(z.string()),
  /** Set until the worktree's setup and the baseline have run. */
  preparing: z.optional(z.boolean()),
  /** The last run of the full gates outside a step: for `sync`, `recover --adopt` or `finish`. */
  checked: z.optional(GateEvidence),
  /** A merge of the base that `sync` has begun. */
  merging: z.optional(
    z.object({
      from: z.string(),
      commit: objectId,
      conflicts: list(z.string()),
      /** Of those, the ones without markers, such as binary files. Only staging them shows that someone has chosen. */
      unmarked: z.optional(z.array(z.string())),
      baseline: z.optional(z.record(z.string(), GateBaseline)),
    }),
  ),
  closed: z.optional(z.object({ how: z.enum(["merge", "pr", "keep", "discard"]), at: z.string() })),
  pullRequest: z.optional(z.string()),
});

export type Objection = z.infer<typeof Objection>;
export type Waiver = z.infer<typeof Waiver>;
export type GateResult = z.infer<typeof GateResult>;
export type GateEvidence = z.infer<typeof GateEvidence>;
export type GateBaseline = z.infer<typeof GateBaseline>;
export type Status = z.infer<typeof Status>;
export type Step = z.infer<typeof Step>;
export type Ledger = z.infer<typeof Ledger>;
