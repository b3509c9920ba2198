// What the ledger holds of merges with the base, and of how the plan was finished.
import * as z from "zod/mini";
import { list, objectId } from "./common.ts";
import { GateBaseline } from "./gates.ts";
import { KeptFinding } from "./review.ts";

export const ledgerFinishFields = {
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
  closed: z.optional(z.object({ how: z.enum(["merge", "pr", "keep", "discard"]), at: z.string() })),
  pullRequest: z.optional(z.string()),
  /** The commit that `finish pr --squash` made of the branch, and the subjects of the plain commits that went into it. */
  squashed: z.optional(
    z.object({
      commit: objectId,
      plainCommits: z.array(z.string()),
      /** By step, the commit that it had before, which shows that step's own change. */
      stepCommits: z.optional(z.record(z.string(), z.string())),
    }),
  ),
  /** The last `finish pr`: the commit that it pushed, the remote whose base that is meant for, and `--no-plan`. */
  pushed: z.optional(z.object({ commit: objectId, baseRemote: z.string(), withoutPlan: z.boolean() })),
};
