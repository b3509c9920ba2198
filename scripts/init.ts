#!/usr/bin/env -S npx tsx --tsconfig /dev/null
// Start a plan: its worktree, plan file and ledger, then the setup and the baseline.
//
// Usage: dev-loop init --plan FILE|- [options]
//   --gate NAME=CMD         a gate; repeat for each
//   --setup CMD             run in the new worktree before the baseline, such as "npm ci"
//   --gate-timeout SECONDS  for each gate (default 1800)
//   --slug NAME             the name of the branch and the worktree (default: from the plan's title)
//   --branch NAME           the branch's own name, such as feature/AB-12 (default: dev-loop/{slug})
//   --base BRANCH           the branch to start from and merge into (default: the current one)
//   --worktree-dir DIR      the folder in which the worktree is made (default .worktrees)
//   --current-tree          no worktree: run here, on the current branch
//   --no-review             commit steps after the gates, without a review
//   --replace               archive this tree's unfinished plan (a person's decision)
// Flags win over the plan's front matter, and that over the project's .dev-loop.yml.
import { resolve } from "node:path";
import type { Plan } from "../schema/plan.ts";
import { type LocationRequest, worktreeParent } from "./lib/init/choose_location.ts";
import { startPlan } from "./lib/init/start_plan.ts";
import { commandFor, plansOf } from "./lib/ledger/find_plan.ts";
import { requireCheckout } from "./lib/ledger/paths.ts";
import { settingsFrom } from "./lib/ledger/rules/settings.ts";
import { isOpen, mayChangeOf } from "./lib/ledger/rules/steps.ts";
import { type OpenPlan, soundLedgerIn } from "./lib/ledger/store.ts";
import { type Draft, gatesFromFlags, parseDraft, readDraftText, readProjectSettings } from "./lib/plan/inputs.ts";
import { changedSteps } from "./lib/plan/rules/changes.ts";
import { isSlug, NO_STEPS, slugOf } from "./lib/plan/rules/parse.ts";
import { openReadOnly } from "./lib/step/open_plan.ts";
import { refuseSecretsInCommands } from "./lib/step/plan_commands.ts";
import { nextFor } from "./lib/step/snapshot.ts";
import type { Checkout } from "./lib/system/checkout.cjs";
import { cli, done, ifDryRun, positive, required, say } from "./lib/system/cli.ts";
import { CliError, EXIT } from "./lib/system/rules/cli_error.ts";
import { command, oneLine, plural } from "./lib/system/rules/text.ts";

const { flags } = cli(import.meta.url, {
  plan: { type: "string" },
  gate: { type: "string", multiple: true },
  setup: { type: "string" },
  "gate-timeout": { type: "string" },
  slug: { type: "string" },
  branch: { type: "string" },
  base: { type: "string" },
  "worktree-dir": { type: "string" },
  "current-tree": { type: "boolean" },
  "no-review": { type: "boolean" },
  replace: { type: "boolean" },
});
const { "gate-timeout": timeout, "worktree-dir": worktreeDir, replace = false } = flags;
const file = required("--plan", flags.plan);
const { source, plan } = await readNewPlan(file);
const flagSettings = {
  gates: gatesFromFlags(flags.gate),
  setup: flags.setup,
  gateTimeout: timeout === undefined ? undefined : positive("--gate-timeout", timeout, "decimal"),
  worktreeDir: worktreeDir === undefined ? undefined : resolve(worktreeDir),
  review: flags["no-review"] ? false : undefined,
};
const slug = flags.slug ?? slugOf(plan.title);
if (!isSlug(slug)) {
  const form = "letters, digits, - and _, up to 100 bytes";
  throw new CliError(EXIT.usage, `Cannot use "${slug}" as a slug: it must be ${form}`);
}

const checkout = requireCheckout();
const project = await readProjectSettings(checkout.root);
const settings = settingsFrom({ review: true }, project ?? {}, plan.frontMatter, flagSettings);
await refuseSecretsInCommands({ ...settings, steps: plan.steps });
const parent = flags["current-tree"] ? undefined : await worktreeParent(checkout, settings);
if (flags.branch !== undefined && parent === undefined) {
  const why =
    "Cannot use --branch: here the plan runs on the current branch. Switch to a new one, and leave the flag out";
  throw new CliError(EXIT.usage, why, command("git", "switch", "-c", flags.branch));
}
const branch = flags.branch ?? plan.frontMatter.branch ?? project?.branch;
const location = { slug, exact: flags.slug !== undefined, branch, base: flags.base, parent };

await ifDryRun(async () => {
  const old = parent === undefined ? (await openReadOnly(checkout))?.ledger : undefined;
  if (!old) return [`It starts the plan "${plan.title}", and no running plan is in its way.`];
  return [`It archives plan ${old.slug} (${old.title}), with ${plural(old.steps.filter(isOpen).length, "step")} open.`];
});
const running = replace ? undefined : samePlan(checkout, plan, location);
if (running) say("This plan is running already, and keeps the settings in its ledger.");
const work = running ?? (await startPlan(checkout, { file, source, plan, project, settings, location, replace }));

const { root, ledger } = work;
say(`Plan ${ledger.slug}: ${plural(ledger.steps.length, "step")}, on branch ${ledger.branch}, in ${root}`);
for (const step of ledger.steps) {
  if (step.check) say(`  Step ${step.id} is checked by: ${oneLine(step.check)}`);
  const paths = mayChangeOf([step]).join(", ");
  if (paths) say(`  Step ${step.id} may delete or skip tests, or change what a gate runs, in: ${paths}`);
}
const next = (await nextFor(work)).command;
done(next && commandFor(root, next), {
  worktree: root,
  branch: ledger.branch,
  planDoc: ledger.planDoc,
  slug: ledger.slug,
  steps: ledger.steps.map((step) => ({
    id: step.id,
    title: step.title,
    check: step.check,
    mayChange: mayChangeOf([step]),
  })),
});

/** A plan without steps may be in another tool's format, so it is pointed to `import`. */
async function readNewPlan(file: string): Promise<Draft> {
  const text = await readDraftText(file);
  try {
    return parseDraft(text);
  } catch (error) {
    if (!(error instanceof CliError) || !error.message.includes(NO_STEPS)) throw error;
    const advice =
      "If this plan is in another format, `dev-loop import` makes a draft of it, and /plan-init refines that.";
    const next = file === "-" ? "dev-loop import --help" : command("dev-loop", "import", file);
    throw new CliError(error.exit, `${error.message}\n${advice}`, next, error.fields);
  }
}

/** `init` is safe to repeat: a running plan with the same name and the same steps is this plan. */
function samePlan(checkout: Checkout, plan: Plan, request: LocationRequest): OpenPlan | undefined {
  for (const { slug, place, isHere, ledgerFiles } of plansOf(checkout)) {
    const ledger = soundLedgerIn(...ledgerFiles);
    if (!ledger || ledger.closed || (request.parent === undefined && !isHere)) continue;
    const hasSameName = request.exact ? slug === request.slug : ledger.title === plan.title;
    const hasSameSteps = ledger.steps.length === plan.steps.length && changedSteps(plan, ledger.steps).length === 0;
    if (!hasSameName || !hasSameSteps) continue;
    if (place) return { ...place, ledger };
    const why = `Cannot start plan ${slug} again: it exists, but its worktree is gone`;
    throw new CliError(EXIT.refused, why, `dev-loop resume ${slug}`);
  }
  return undefined;
}
