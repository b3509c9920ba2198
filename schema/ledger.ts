// The ledger, `.claude/dev-state.json`. Keys that we do not know are kept, since people and older tools write here too.
import * as z from "zod/mini";
import { count, list, maybeText, objectId } from "./common.ts";
import { GateBaseline, ledgerGateFields, stepGateEvidenceFields, Waiver } from "./gates.ts";
import { Owner } from "./ledger_header.ts";
import { PlanStep } from "./plan.ts";
import { stepProbeFields } from "./probes.ts";
import { KeptFinding, Proof, Round, stepReviewFields } from "./review.ts";
import { ledgerRunFields } from "./run.ts";
import { Settings } from "./settings.ts";

export const LEDGER_VERSION = 1;

export const Status = z.enum(["pending", "in-progress", "blocked", "done", "deferred"]);

/** The reviewers' findings that a text is about. */
const findingKeys = z.optional(z.array(z.string()));

export const Step = z.looseObject({
  ...PlanStep.shape,
  status: Status,
  startedAt: maybeText,
  completedAt: maybeText,
  commit: maybeText,
  blocked: z.optional(
    z.object({
      by: z.enum(["request", "review"]),
      tasks: z.array(z.string()),
      findings: findingKeys,
      /** Work has moved on, so the working tree is no longer this step's. */
      left: z.optional(z.boolean()),
    }),
  ),
  /** The out-of-scope finding that this step was made from, and the step under review then. */
  followsUp: z.optional(z.object({ finding: z.string(), step: z.int() })),
  deferred: z.optional(z.string()),
  reopened: z.optional(z.string()),
  /** It is done, but no trailers vouch for its commit, so the front matter has to say so. */
  plainCommit: z.optional(z.boolean()),
  /** It is done, and its commit was rebased since. This goes once the gates have passed on the new tip. */
  rebased: z.optional(z.boolean()),
  /** Its commit was changed after it was checked, and a person has adopted the result. */
  amended: z.optional(z.boolean()),
  /** Its commits from before it was reopened. */
  earlierCommits: z.optional(z.array(z.string())),
  /** Reopened steps that this one was built on. */
  recheck: z.optional(z.array(z.int())),
  /** The ref that holds its edits while they are out of the tree. */
  parked: z.optional(z.string()),
  learnings: list(z.unknown()),
  waivers: list(Waiver),
  dismissed: list(Waiver),
  /** What a person has answered, with the tasks that blocked the step then. */
  answers: z.optional(z.array(z.object({ question: z.string(), answer: z.string(), findings: findingKeys }))),
  ...stepReviewFields,
  ...stepProbeFields,
  /** How it went, in words: a line for each gate, and the review's verdict. */
  verification: z.prefault(
    z.looseObject({
      review: z.optional(z.nullable(z.looseObject({ verdict: maybeText, rounds: z._default(count, 0) }))),
    }),
    {},
  ),
  /** Kept only while the step is open. */
  evidence: z.optional(
    z.looseObject({
      ...stepGateEvidenceFields,
      rounds: list(Round),
      /** Rounds before a person unblocked the step. They count towards no limit. */
      earlierRounds: list(Round),
      /** The trees that the Stop hook has spoken up about. */
      reminded: list(z.string()),
    }),
  ),
});

/** Merges with the base, and how the plan was finished. */
const ledgerFinishFields = {
  /** Merges of the base whose `files` differ from git's own result, because someone mended them by hand. */
  mendedMerges: z.optional(z.array(z.object({ commit: objectId, from: z.string(), files: z.array(z.string()) }))),
  /** A merge of the base that `sync` has begun. */
  merging: z.optional(
    z.object({
      from: z.string(),
      commit: objectId,
      conflicts: list(z.string()),
      /** Of those, the ones without markers, such as binary files. Only staging them shows that someone has chosen. */
      unmarked: z.optional(z.array(z.string())),
      /** `commit` is the plan's own branch on the remote. Unlike the base's, its failures excuse nothing. */
      ofOwnBranch: z.optional(z.boolean()),
      /** The files that differed from git's own result when the merge last went through the checkpoint. */
      mended: z.optional(z.array(z.string())),
      baseline: z.optional(z.record(z.string(), GateBaseline)),
    }),
  ),
  /** The blocking findings of `review --branch` that no later one has cleared. Each is a doubt. */
  branchFindings: z.optional(z.array(KeptFinding)),
  /** What the last tester made of the criteria, and on which commit. */
  tried: z.optional(z.object({ commit: objectId, criteria: z.array(Proof) })),
  closed: z.optional(z.object({ how: z.enum(["merge", "pr", "keep", "discard"]), at: z.string() })),
  pullRequest: z.optional(z.string()),
  /** The last commit of the branch as `finish pr` has laid it out. Only version 0.2.0 filled `plainCommits`. */
  squashed: z.optional(
    z.object({
      commit: objectId,
      plainCommits: z.array(z.string()),
      /** By step, the commit that it had before, which shows that step's own change. */
      stepCommits: z.optional(z.record(z.string(), z.string())),
    }),
  ),
  /** The last `finish pr`: the commit that it pushed, the remote whose base that is meant for, `--no-plan` and `--title`. */
  pushed: z.optional(
    z.object({ commit: objectId, baseRemote: z.string(), withoutPlan: z.boolean(), title: z.optional(z.string()) }),
  ),
};

export const Ledger = z.looseObject({
  version: z.literal(LEDGER_VERSION),
  project: z.string(),
  title: z.string(),
  slug: z.string(),
  planDoc: z.string().check(z.regex(/^(?!\/|(.*\/)?\.\.\/).+/, "expected a path inside the repository")),
  branch: z.nullable(z.string()),
  /** The branch that `init` made, which cleanup may delete. */
  madeBranch: z.optional(z.string()),
  baseBranch: z.string(),
  worktree: z.string(),
  ...Settings.shape,
  /** The last commit that was accepted. Any other HEAD is reconciled, or is a stray. */
  head: objectId,
  /** Of the plan file's bytes as last accepted. While it matches, nobody needs to parse the plan. */
  planHash: z.string(),
  ...ledgerGateFields,
  currentStep: z.nullable(z.int()),
  owner: z.optional(Owner),
  steps: z.array(Step),
  dropped: z._default(z.record(z.string(), z.string()), {}),
  globalLearnings: list(z.unknown()),
  /** How many of the learnings the commits already carry. */
  learningsCommitted: z._default(count, 0),
  waivers: list(Waiver),
  /** One step with no plan around it, in the user's own checkout. Its commit ends it. */
  oneOff: z.optional(z.boolean()),
  /** Set until the worktree's setup and the baseline have run. */
  preparing: z.optional(z.boolean()),
  ...ledgerFinishFields,
  ...ledgerRunFields,
});

export type Status = z.infer<typeof Status>;
export type Step = z.infer<typeof Step>;
export type Ledger = z.infer<typeof Ledger>;
