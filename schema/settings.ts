// A plan's settings, as the ledger holds them and as the plan's front matter spells them.
import * as z from "zod/mini";
import { count } from "./common.ts";

const aboveZero = z.int().check(z.minimum(1));
const seconds = z.number().check(z.positive());
const shellLine = z.string().check(z.regex(/\S/, "expected a command"));

export const Label = z.enum(["must", "ask", "suggestion", "nits"]);

export const GateName = z
  .string()
  .check(z.regex(/^(?!step-check$)[\p{L}\p{N}][\p{L}\p{N}_.:-]{0,39}$/u, "expected a short name such as test"));

export const GateOptions = z.strictObject({
  timeout: z.optional(seconds),
  retries: z.optional(count.check(z.maximum(10))),
  /** A faster form for each step. The full command then runs at `finish`. */
  quick: z.optional(shellLine),
  parallel: z.optional(z.boolean()),
});

export const ReviewSettings = z.looseObject({
  enabled: z._default(z.boolean(), true),
  maxRounds: z._default(aboveZero, 3),
  blockOn: z._default(Label, "must"),
  autoFix: z._default(z.boolean(), true),
  /** Empty: picked from each step's diff. */
  perspectives: z._default(z.array(z.string()), []),
});

export const DEFAULT_SUBJECT = "Step {id}: {title}";

export const Settings = z.object({
  gateCommands: z.record(GateName, shellLine),
  gateOptions: z._default(z.record(z.string(), GateOptions), {}),
  gateTimeout: z._default(seconds, 1800),
  setup: z._default(z.nullable(z.string()), null),
  commitSubject: z._default(shellLine, DEFAULT_SUBJECT),
  review: z.optional(z.nullable(ReviewSettings)),
});

/** Other keys are the user's own, and are kept. */
export const FrontMatter = z.looseObject({
  gates: z.optional(z.record(GateName, z.union([shellLine, z.extend(GateOptions, { run: shellLine })]))),
  gateTimeout: z.optional(seconds),
  setup: z.optional(z.nullable(z.string())),
  commitSubject: z.optional(shellLine),
  review: z.optional(z.union([z.boolean(), ReviewSettings])),
  /** What a clone needs beyond the commits. dev-loop writes it. */
  progress: z.optional(
    z.looseObject({
      slug: z.string().check(z.regex(/^[\p{L}\p{N}][\p{L}\p{N}_-]*$/u)),
      base: z.string(),
      done: z.optional(z.record(z.string(), z.string())),
      deferred: z.optional(z.record(z.string(), z.string())),
      reopened: z.optional(z.record(z.string(), z.string())),
      dropped: z.optional(z.record(z.string(), z.string())),
    }),
  ),
});

export type Label = z.infer<typeof Label>;
export type GateOptions = z.infer<typeof GateOptions>;
export type ReviewSettings = z.infer<typeof ReviewSettings>;
export type Settings = z.infer<typeof Settings>;
export type FrontMatter = z.infer<typeof FrontMatter>;
