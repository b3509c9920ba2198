// Facts from running the tests in another way.
import * as z from "zod/mini";

export const Probe = z.object({
  kind: z.enum(["early-check", "blind-gate", "unrun-test", "changed-test", "fewer-tests"]),
  message: z.string(),
  /** For `changed-test`: the tests that, as they were before the step, fail on the new code. */
  tests: z.optional(z.array(z.string())),
  /** For `unrun-test`: the file. */
  file: z.optional(z.string()),
  /** For `early-check`: the Check that it speaks of, and whether that selected no test. */
  check: z.optional(z.object({ command: z.string(), ranNoTest: z.boolean() })),
});

/** A suspected weakening that needed no waiver: the step's `May change` `declared` it, or a run `cleared` it. */
const Allowed = z.object({ key: z.string(), message: z.string(), by: z.enum(["declared", "cleared"]) });

/** What the probes learned of one tree. Each line of `notMeasured` names a probe that could not tell, and why. */
const Probed = z.object({
  probes: z.array(Probe),
  notMeasured: z.array(z.string()),
  /** The keys of the suspects that the runs cleared, and by key why they did not clear the others. */
  cleared: z.optional(z.array(z.string())),
  stops: z.optional(z.record(z.string(), z.string())),
});

export const ledgerProbeFields = {
  /** The results for the tree that was probed last. */
  probed: z.optional(z.extend(Probed, { fingerprint: z.string(), from: z.optional(z.string()) })),
  /** The test commands that have been seen to notice a change of the source. */
  seenToNotice: z.optional(z.string()),
  /** The commands that have passed in the clean checkout, so that a red run of one needs no control. */
  seenToPassClean: z.optional(z.array(z.string())),
  /** A step has put off the `blind-gate` probe until the finish. */
  blindGateIsDue: z.optional(z.boolean()),
  /** Of the last tree that was checked outside a step. */
  allowed: z.optional(z.array(Allowed)),
};

/** They are kept with the step after its commit. */
export const stepProbeFields = { probes: z.optional(z.array(Probe)), allowed: z.optional(z.array(Allowed)) };

export type Allowed = z.infer<typeof Allowed>;
export type Probe = z.infer<typeof Probe>;
export type Probed = z.infer<typeof Probed>;
