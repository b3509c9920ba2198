// Facts from running the tests in another way.
import * as z from "zod/mini";

export const Probe = z.object({
  kind: z.enum(["early-check", "blind-gate", "unrun-test", "changed-test"]),
  message: z.string(),
  /** For `changed-test`: the tests that, as they were before the step, fail on the new code. */
  tests: z.optional(z.array(z.string())),
  /** For `unrun-test`: the file. */
  file: z.optional(z.string()),
  /** For `early-check`: the Check that it speaks of, and whether that selected no test. */
  check: z.optional(z.object({ command: z.string(), ranNoTest: z.boolean() })),
});

/** What the probes learned of one tree. Each line of `notMeasured` names a probe that could not tell, and why. */
const ProbeResults = z.object({ probes: z.array(Probe), notMeasured: z.array(z.string()) });

export const ledgerProbeFields = {
  /** The results for the tree that was probed last. */
  probed: z.optional(z.extend(ProbeResults, { fingerprint: z.string() })),
  /** The test commands that have been seen to notice a change of the source. */
  seenToNotice: z.optional(z.string()),
};

/** They are kept with the step after its commit. */
export const stepProbeFields = { probes: z.optional(z.array(Probe)) };

export type Probe = z.infer<typeof Probe>;
export type ProbeResults = z.infer<typeof ProbeResults>;
