// What the ledger holds of the gates: results, baselines, objections and their waivers.
import * as z from "zod/mini";
import { count, list, objectId } from "./common.ts";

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

/** Part of an open step's evidence. */
export const stepGateEvidenceFields = {
  gates: z.optional(GateEvidence),
  /** Ignored paths that the gates have made, rather than the implementer. */
  built: z.optional(z.array(z.string())),
};

export const ledgerGateFields = {
  baseline: z.looseObject({ commit: z.string(), gates: z.record(z.string(), GateBaseline) }),
  /** Gates that object to our own files, and so run with those set aside. */
  hideFrom: list(z.string()),
  /** The last run of the full gates outside a step: for `sync`, `recover --adopt` or `finish`. */
  checked: z.optional(GateEvidence),
};

export type Objection = z.infer<typeof Objection>;
export type Waiver = z.infer<typeof Waiver>;
export type GateResult = z.infer<typeof GateResult>;
export type GateEvidence = z.infer<typeof GateEvidence>;
export type GateBaseline = z.infer<typeof GateBaseline>;
