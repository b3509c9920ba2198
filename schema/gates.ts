// What the ledger holds of the gates: results, baselines, objections and their waivers.
import * as z from "zod/mini";
import { count, list, objectId } from "./common.ts";
import { ledgerProbeFields } from "./probes.ts";

/** Something that stands between a tree and its commit, until it is mended or a person waives its key. */
export const Objection = z.object({ key: z.string(), message: z.string() });

/** An objection that lets steps go on, and stops the plan from landing. */
export const Doubt = z.extend(Objection, {
  /** For this machine only: failures, logs, advice. */
  details: z.optional(z.array(z.string())),
  /** What it consists of, where that can grow. A waiver accepts only those that were there when it was given. */
  items: z.optional(z.array(z.string())),
});

export const Waiver = z.object({
  key: z.string(),
  reason: z.string(),
  about: z.optional(z.string()),
  /** The `items` of the doubt that it accepts. Such a waiver answers nothing else, even under the same key. */
  covers: z.optional(z.array(z.string())),
  /** It holds only while this commit is being merged in. */
  merge: z.optional(z.string()),
});

/** A red gate's failures: how often each one, by its id, occurs. */
const Known = z.object({
  failures: z.record(z.string(), count),
  ran: z.optional(count),
  /** Why they could not be read. */
  doubt: z.optional(z.string()),
  /** It runs tests, and counted none that passed. */
  nonePassed: z.optional(z.boolean()),
  /** The first few, in words. */
  examples: z.optional(z.array(z.string())),
  /** Hashes of what they said. A further one suggests that a test now fails for another reason. */
  errors: z.optional(z.array(z.string())),
});

export const GateResult = z.object({
  name: z.string(),
  command: z.string(),
  /** `no-worse`: red, with no failure beyond the baseline's. `flaky`: red, then green on the same tree.
   * `skipped`: waived before the run, or not reached. */
  outcome: z.enum(["passed", "no-worse", "flaky", "failed", "skipped"]),
  /** The faster form ran, or the step's check: it says nothing about the baseline. */
  partial: z.boolean(),
  /** At the finish: it failed with the plan file in place, and this is its result without. */
  mindsPlan: z.optional(z.boolean()),
  /** For a flaky one: its `retries` allowed for that. */
  withinRetries: z.optional(z.boolean()),
  why: z.optional(z.string()),
  known: z.optional(Known),
  /** How many tests its runner counted. */
  ran: z.optional(count),
  seconds: z.number(),
  logs: z.array(z.string()),
});

/** A `merge` of the base, an `adopted` stray commit, or the whole branch at its `finish`. */
export const CandidateKind = z.enum(["step", "merge", "adopted", "finish"]);

export const GateEvidence = z.looseObject({
  fingerprint: z.string(),
  tree: objectId,
  results: z.array(GateResult),
  /** At the finish: the done steps' Checks. */
  checks: z.optional(z.array(GateResult)),
  objections: z.array(Objection),
  /** For the reviewers: suppressions, and weakenings that the plan declares. */
  remarks: list(z.string()),
  /** What the agent has been told, so that it is not told twice. */
  warnings: z.optional(z.array(z.string())),
  /** What was judged, and against which commit or tree. Version 0.1.0 recorded neither. */
  kind: z.optional(CandidateKind),
  from: z.optional(z.string()),
  /** For a merge: the two commits, with a space between them. */
  parents: z.optional(z.string()),
  /** The setup command that was in force. */
  setup: z.optional(z.nullable(z.string())),
  /** A hash of what else bears on the run: new ignored files, included files, Checks. */
  beside: z.optional(z.string()),
  /** How the gates did in the clean checkout, if they ran there. */
  clean: z.optional(z.enum(["passed", "failed"])),
  /** How many times in a row a gate has been red. */
  redRuns: z.optional(count),
});

export const GateBaseline = z.object({
  command: z.string(),
  /** The setup command under which it was measured. Version 0.1.0 did not record it. */
  setup: z.optional(z.nullable(z.string())),
  /** Absent when the gate is green. */
  known: z.optional(Known),
  ran: z.optional(count),
  /** Failures that this plan has fixed. A sync with the base does not bring them back. */
  fixed: z.optional(z.record(z.string(), count)),
});

/** Part of an open step's evidence. */
export const stepGateEvidenceFields = {
  gates: z.optional(GateEvidence),
};

export const ledgerGateFields = {
  baseline: z.looseObject({
    commit: z.string(),
    gates: z.record(z.string(), GateBaseline),
    /** By gate, the failures that `init` measured, which `knownRed` accepts. */
    failingAtStart: z.optional(z.record(z.string(), z.array(z.string()))),
  }),
  /** Those of old failures are not here, since they follow from the baseline. */
  doubts: z.optional(z.array(Doubt)),
  /** Files that the gates themselves write again with the same content, as a code generator does. */
  rewrittenByGates: z.optional(z.array(z.string())),
  /** Gates that object to our own files, and so run with those set aside. */
  hideFrom: list(z.string()),
  /** The last run of the full gates outside a step: for `sync`, `recover --adopt` or `finish`. */
  checked: z.optional(GateEvidence),
  ...ledgerProbeFields,
};

export type Objection = z.infer<typeof Objection>;
export type Doubt = z.infer<typeof Doubt>;
export type Known = z.infer<typeof Known>;
export type Waiver = z.infer<typeof Waiver>;
export type CandidateKind = z.infer<typeof CandidateKind>;
export type GateResult = z.infer<typeof GateResult>;
export type GateEvidence = z.infer<typeof GateEvidence>;
export type GateBaseline = z.infer<typeof GateBaseline>;
