#!/usr/bin/env -S npx tsx --tsconfig /dev/null
// Start a plan: its worktree, plan file and ledger, then the setup and the baseline.
//
// Usage: dev-loop init --plan FILE|- [options]
//   --gate NAME=CMD         a gate; repeat for each. It adds to, or overrides, the plan's front matter
//   --setup CMD             run in the new worktree before the baseline, such as "npm ci"
//   --gate-timeout SECONDS  for each gate (default 1800)
//   --slug NAME             the name of the branch and the worktree (default: from the plan's title)
//   --base BRANCH           the branch to start from and merge into (default: the current one)
//   --worktree-dir DIR      the folder in which the worktree is made (default .worktrees)
//   --current-tree          no worktree: run here, on the current branch
//   --no-review             commit steps after the gates, without a review
//   --replace               archive this tree's unfinished plan (a person's decision)
import { join, resolve } from "node:path";
import { chooseLocation } from "./lib/init/choose_location.ts";
import { createPlan, type Undo } from "./lib/init/create_plan.ts";
import { runSetupAndBaseline } from "./lib/init/install_plan.ts";
import { warnAbout } from "./lib/init/warnings.ts";
import { backupOf, planLocationOf, planLocationsOf, requireCheckout } from "./lib/ledger/paths.ts";
import { settingsFrom } from "./lib/ledger/rules/settings.ts";
import { findLedger, type OpenPlan } from "./lib/ledger/store.ts";
import { consumeDraft, readPlan } from "./lib/plan/draft.ts";
import { readProjectSettings } from "./lib/plan/project_settings.ts";
import { changedSteps, refreshedPlanText } from "./lib/plan/rules/changes.ts";
import { gatesFromFlags } from "./lib/plan/rules/gate_flags.ts";
import { isSlug, slugOf } from "./lib/plan/rules/slug.ts";
import { takeWorkLock } from "./lib/step/open_plan.ts";
import { nextFor } from "./lib/step/snapshot.ts";
import { slugsOf } from "./lib/system/checkout.cjs";
import { cli, done, positive, required, say } from "./lib/system/cli.ts";
import { gitLine } from "./lib/system/git.ts";
import { lock } from "./lib/system/lock.ts";
import { CliError, EXIT } from "./lib/system/rules/cli_error.ts";
import { hash } from "./lib/system/rules/hash.ts";
import { command, plural } from "./lib/system/rules/text.ts";
import { worktreesFolder } from "./lib/worktree/worktree.ts";

const [text, on] = [{ type: "string" }, { type: "boolean" }] as const;
const { flags } = cli(import.meta.url, {
  plan: text,
  gate: { ...text, multiple: true },
  setup: text,
  "gate-timeout": text,
  slug: text,
  base: text,
  "worktree-dir": text,
  "current-tree": on,
  "no-review": on,
  replace: on,
});
const file = required("--plan", flags.plan);
const { source, plan } = await readPlan(file);
const gateTimeout =
  flags["gate-timeout"] === undefined ? undefined : positive("--gate-timeout", flags["gate-timeout"], "decimal");
const checkout = requireCheckout();
const project = await readProjectSettings(checkout.root);
const settings = settingsFrom({ review: true }, project ?? {}, plan.frontMatter, {
  gates: gatesFromFlags(flags.gate),
  setup: flags.setup,
  gateTimeout,
  review: flags["no-review"] ? false : undefined,
});
const slug = flags.slug ?? slugOf(plan.title);
if (!isSlug(slug)) {
  throw new CliError(
    EXIT.usage,
    `Cannot use "${slug}" as a slug: it must be letters, digits, - and _, up to 100 bytes`,
  );
}

const isSubmodule = (await gitLine(checkout.root)`rev-parse --show-superproject-working-tree`) !== "";
const inPlace = flags["current-tree"] || checkout.gitDir !== checkout.commonDir || isSubmodule;
const parent = inPlace ? undefined : resolve(flags["worktree-dir"] ?? worktreesFolder(checkout));

const work = (flags.replace ? undefined : samePlan()) ?? (await create());
const { root, ledger } = work;
say(`Plan ${ledger.slug}: ${plural(ledger.steps.length, "step")}, on branch ${ledger.branch}, in ${root}`);
const next = (await nextFor(work)).command;
done(root === checkout.root ? next : `${command("cd", root)} && ${next}`, {
  worktree: root,
  branch: ledger.branch,
  planDoc: ledger.planDoc,
  slug: ledger.slug,
});

/** `init` is safe to repeat: a running plan with this name and these steps is this plan. */
function samePlan(): OpenPlan | undefined {
  for (const known of inPlace ? [planLocationOf(checkout)?.slug ?? []].flat() : slugsOf(checkout)) {
    const found = findLedger(backupOf({ ...checkout, slug: known }).ledger);
    if (
      found?.kind !== "ours" ||
      found.ledger.closed ||
      (flags.slug ? known !== slug : found.ledger.title !== plan.title)
    ) {
      continue;
    }
    if (found.ledger.steps.length !== plan.steps.length || changedSteps(plan, found.ledger.steps).length > 0) continue;
    const place = planLocationsOf(checkout).find((candidate) => candidate.slug === known);
    if (!place) {
      throw new CliError(
        EXIT.refused,
        `Cannot start plan ${known} retryCommand: it exists, but its worktree is gone`,
        `dev-loop resume ${known}`,
      );
    }
    say("This plan is running already, and keeps the settings in its ledger.");
    return { ...place, ledger: found.ledger };
  }
  return undefined;
}

async function create(): Promise<OpenPlan> {
  const undo: Undo = [];
  const release = await lock(join(checkout.commonDir, "dev-loop-init"), Infinity);
  try {
    const fresh = await chooseLocation(checkout, plan, settings, {
      slug,
      exact: flags.slug !== undefined,
      base: flags.base,
      parent,
    });
    const planText = refreshedPlanText(source, fresh);
    const made = await createPlan(
      checkout,
      { ...fresh, planHash: hash(planText) },
      planText,
      flags.replace === true,
      undo,
    ).finally(release);
    await takeWorkLock(made);
    await runSetupAndBaseline(made);
    await warnAbout(made, checkout);
    consumeDraft(checkout, file);
    return made;
  } catch (error) {
    for (const step of undo.toReversed()) await step();
    if (!(error instanceof CliError) || undo.length === 0) throw error;
    const retryCommand = file === "-" ? undefined : command("dev-loop", "init", ...process.argv.slice(2));
    throw new CliError(
      error.exit,
      `${error.message}\nNothing was left behind.`,
      error.exit === EXIT.person ? retryCommand : error.next,
    );
  }
}
