// A plan's settings. Each is declared once here; the ledger's form and the form that people write follow from that.
import * as z from "zod/mini";
import { count } from "./common.ts";

const aboveZero = z.int().check(z.minimum(1));
const positive = z.number().check(z.positive());
const shellLine = z.string().check(z.regex(/\S/, "expected a command"));
const words = z.string().check(z.regex(/\S/, "expected some text"));

/** An alias such as `opus`, or a full name. Where it is left out, the model is the session's own. */
const modelName = z.string().check(z.regex(/^\w[\w.:@/[\]-]*$/, "expected a model's name, such as opus"));
const issueNumbers = z.union(
  [aboveZero, z.array(aboveZero)],
  "expected an issue's number without #, or a list of them",
);

export const Label = z.enum(["must", "ask", "suggestion", "nits"]);

export const GateName = z
  .string()
  .check(z.regex(/^(?!step-check$)[\p{L}\p{N}][\p{L}\p{N}_.:-]{0,39}$/u, "expected a short name such as test"));

// The report is removed before each run, so it may not lie outside the checkout.
const pathInRepository = z
  .string()
  .check(z.regex(/^(?![/~]|(.*\/)?\.\.(\/|$)).*\S/, "expected a path inside the repository"));

export const GateOptions = z.strictObject({
  timeout: z.optional(positive),
  retries: z.optional(count.check(z.maximum(10))),
  /** A faster form for each step. The full command then runs at `finish`. */
  quick: z.optional(shellLine),
  /** Mends what the gate would object to, as a formatter does. It runs before a step's gates. */
  fix: z.optional(shellLine),
  parallel: z.optional(z.boolean()),
  /** A JUnit file that the command writes. Failures are read from it, and not from the output. */
  report: z.optional(pathInRepository),
  /** The failures that it has when a plan begins are accepted, so nobody is asked about them. */
  knownRed: z.optional(z.boolean()),
});

export const ReviewSettings = z.looseObject({
  enabled: z._default(z.boolean(), true),
  maxRounds: z._default(aboveZero, 3),
  blockOn: z._default(Label, "must"),
  autoFix: z._default(z.boolean(), true),
  /** Empty: picked from each step's diff. */
  perspectives: z._default(z.array(z.string()), []),
  model: z.optional(modelName),
});

/** What is left out takes `run`'s own default, and its flags win over all of these. */
export const RunSettings = z.strictObject({
  maxSteps: z.optional(aboveZero),
  maxMinutes: z.optional(positive),
  maxUsd: z.optional(positive),
  maxAttempts: z.optional(aboveZero),
  stepUsd: z.optional(positive),
  stepMinutes: z.optional(positive),
  allowedTools: z.optional(z.array(words)),
  keepAwake: z.optional(z.boolean()),
  model: z.optional(modelName),
});

const DEFAULT_SUBJECT = "Step {id}: {title}";

interface Traits {
  /** Shown by editors, through the JSON Schema. */
  about: string;
  /** When dev-loop writes it into the plan file, for a clone to read. Left out: when it differs from its default. */
  travels?: "always" | "never";
  /** It changes the gates' verdict on a tree, so it is part of the fingerprint once it differs from its default. */
  bindsEvidence?: true;
}

const TRAITS = z.registry<Traits>();

function setting<T extends z.ZodMiniType>(
  type: T,
  fallback: z.core.util.NoUndefined<z.output<T>>,
  traits: Traits,
): z.ZodMiniDefault<T> {
  const schema = z._default(type, fallback);
  TRAITS.add(schema, traits);
  return schema;
}

/** The settings that are spelled alike everywhere. A new one is a new row. */
export const PlainSettings = z.object({
  gateTimeout: setting(positive, 1800, { about: "Seconds that each gate may take.", travels: "always" }),
  setup: setting(z.nullable(z.string()), null, { about: "A command that readies a new checkout, such as npm ci." }),
  commitSubject: setting(words, DEFAULT_SUBJECT, { about: "The subject of a step's commit, with {id} and {title}." }),
  reviewTail: setting(z.boolean(), true, { about: "End each subject with [review: …]. The trailer stays either way." }),
  signoff: setting(z.boolean(), false, { about: "Add Signed-off-by to every commit that dev-loop makes." }),
  history: setting(z.enum(["merge", "linear", "squash"]), "merge", { about: "The shape in which a plan lands." }),
  keepPlan: setting(z.boolean(), true, { about: "Commit the plan file, so that a colleague can resume the plan." }),
  closes: setting(issueNumbers, [], { about: "Only in a plan's front matter: the issues that it closes." }),
  probes: setting(z.enum(["warn", "stop", "off"]), "warn", {
    about: "What follows when a probe doubts that the gates see a step's change.",
    bindsEvidence: true,
  }),
  worktreeDir: setting(z.nullable(words), null, {
    about: "The folder for plans' worktrees, from the top of the repository. The default is .worktrees.",
    travels: "never",
  }),
  run: setting(RunSettings, {}, { about: "Limits and permissions for dev-loop run." }),
});

export function traitsOf(key: keyof PlainSettings): Traits | undefined {
  return TRAITS.get(PlainSettings.shape[key]);
}

/** As the ledger holds them. */
export const Settings = z.object({
  gateCommands: z.record(GateName, shellLine),
  gateOptions: z._default(z.record(z.string(), GateOptions), {}),
  ...PlainSettings.shape,
  review: z.optional(z.nullable(ReviewSettings)),
});

type Defaulted = Record<string, z.ZodMiniDefault | z.ZodMiniOptional>;
type Optional<Shape extends Defaulted> = { [Key in keyof Shape]: z.ZodMiniOptional<Shape[Key]["def"]["innerType"]> };

/** Where people write settings, one that is left out stays out, so that a lower source can supply it. */
function withoutDefaults<Shape extends Defaulted>(shape: Shape): Optional<Shape> {
  const entries = Object.entries(shape).map(([key, schema]) => {
    const optional = z.optional(schema.def.innerType);
    z.globalRegistry.add(optional, { description: TRAITS.get(schema)?.about });
    return [key, optional];
  });
  return Object.fromEntries(entries);
}

export const WrittenGate = z.extend(GateOptions, { run: shellLine });
const writtenGates = z.record(GateName, z.union([shellLine, WrittenGate], "expected a command, or a map with run"));
const writtenReview = z.union(
  [z.boolean(), z.looseObject(withoutDefaults(ReviewSettings.shape))],
  "expected true, false, or a map of review settings",
);

/** As people write them: all of `.dev-loop.yml`, and most of a plan's front matter. */
export const WrittenSettings = z.strictObject({
  gates: z.optional(writtenGates).register(z.globalRegistry, { description: "Commands that must pass, by name." }),
  ...withoutDefaults(PlainSettings.shape),
  // Only `init` reads it. The ledger's `branch` is the name that came of it.
  branch: z.optional(words).register(z.globalRegistry, { description: "The name of a plan's branch, with {slug}." }),
  review: z.optional(writtenReview).register(z.globalRegistry, { description: "The review of each step." }),
});

const reasonsByStep = z.optional(z.record(z.string(), z.string()));

/** What a clone needs beyond the commits. dev-loop writes it. */
const Progress = z.looseObject({
  slug: z.string().check(z.regex(/^[\p{L}\p{N}][\p{L}\p{N}_-]*$/u)),
  base: z.string(),
  done: reasonsByStep,
  deferred: reasonsByStep,
  reopened: reasonsByStep,
  dropped: reasonsByStep,
  /** What a person has to do for each blocked step. */
  blocked: z.optional(z.record(z.string(), z.array(z.string()))),
  /** What a person has answered, for steps that are not done yet. */
  answers: z.optional(z.record(z.string(), z.array(z.object({ question: z.string(), answer: z.string() })))),
});

/** Other keys are the user's own, and are kept. */
export const FrontMatter = z.looseObject({ ...WrittenSettings.shape, progress: z.optional(Progress) });

export type Label = z.infer<typeof Label>;
export type GateOptions = z.infer<typeof GateOptions>;
export type ReviewSettings = z.infer<typeof ReviewSettings>;
export type RunSettings = z.infer<typeof RunSettings>;
export type PlainSettings = z.infer<typeof PlainSettings>;
export type Settings = z.infer<typeof Settings>;
export type WrittenSettings = z.infer<typeof WrittenSettings>;
export type Progress = z.infer<typeof Progress>;
export type FrontMatter = z.infer<typeof FrontMatter>;
