// Facts from running the tests in another way.
import * as z from "zod/mini";

export const Probe = z.object({
  kind: z.enum(["early-check", "blind-gate", "unrun-test", "changed-test"]),
  message: z.string(),
  /** For `changed-test`: the tests that, as they were before the step, fail on the new code. */
  tests: z.optional(z.array(z.string())),
});

/** They are kept with the step after its commit. */
export const stepProbeFields = { probes: z.optional(z.array(Probe)) };

export type Probe = z.infer<typeof Probe>;
