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
import { worktreeParent } from "./lib/init/choose_location.ts";
import { readNewPlan } from "./lib/init/read_new_plan.ts";
import { samePlan } from "./lib/init/same_plan.ts";
import { startPlan } from "./lib/init/start_plan.ts";
import { commandFor } from "./lib/ledger/find_plan.ts";
import { requireCheckout } from "./lib/ledger/paths.ts";
import { mayChangeOf } from "./lib/ledger/rules/declarations.ts";
import { settingsFrom } from "./lib/ledger/rules/settings.ts";
import { isOpen } from "./lib/ledger/rules/steps.ts";
import { readProjectSettings, gatesFromFlags } from "./lib/plan/inputs.ts";
import { isSlug, slugOf } from "./lib/plan/rules/parse.ts";
import { refuseSecretsInCommands, requirePerson } from "./lib/step/consent.ts";
import { openReadOnly } from "./lib/step/open_plan.ts";
import { nextFor } from "./lib/step/snapshot.ts";
import { cli, done, positive, required, say } from "./lib/system/cli.ts";
import { ifDryRun } from "./lib/system/dry_run.ts";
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
if (replace) requirePerson("replace the plan");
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
