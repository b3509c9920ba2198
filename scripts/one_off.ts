#!/usr/bin/env -S npx tsx --tsconfig /dev/null
// Begin one step with no plan: here, on this branch, with the uncommitted changes.
//
// Usage: dev-loop one-off TITLE [--goal TEXT]
//   TITLE   the commit's subject
//   --goal  what is true afterwards, for the reviewers (default: the title)
// The gates come from the committed .dev-loop.yml. `gate` and `commit` follow, and the commit ends it.
// `dev-loop finish discard` gives it up, and keeps the files.
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Settings } from "../schema/settings.ts";
import { setupRecord } from "./lib/gates/setup.ts";
import { chooseLocation } from "./lib/init/choose_location.ts";
import { installPlan } from "./lib/init/install_plan.ts";
import { archiveEarlierPlan } from "./lib/init/start_plan.ts";
import { madeFile, planLocationOf, requireCheckout } from "./lib/ledger/paths.ts";
import { ONE_OFF } from "./lib/ledger/rules/own_files.ts";
import { settingsFrom } from "./lib/ledger/rules/settings.ts";
import { stepById } from "./lib/ledger/rules/steps.ts";
import { newStep } from "./lib/ledger/rules/transitions.ts";
import type { OpenPlan } from "./lib/ledger/store.ts";
import { committedProjectSettings, readProjectSettings } from "./lib/plan/inputs.ts";
import { withAddedStep } from "./lib/plan/rules/amend.ts";
import { PROJECT_SETTINGS } from "./lib/plan/rules/settings_files.ts";
import { openWithWorkLock, takeWorkLock } from "./lib/step/open_plan.ts";
import { refusal } from "./lib/step/rules/next.ts";
import { nextFor, snapshotWithoutTree } from "./lib/step/snapshot.ts";
import { takeUpStep } from "./lib/step/take_up_step.ts";
import { cli, done, requirePerson, required } from "./lib/system/cli.ts";
import { writeAtomically } from "./lib/system/files.ts";
import { branchOf } from "./lib/system/head.ts";
import { CliError, EXIT } from "./lib/system/rules/cli_error.ts";
import { hash } from "./lib/system/rules/hash.ts";
import { command, oneLine } from "./lib/system/rules/text.ts";

const { flags, args } = cli(import.meta.url, { goal: { type: "string" } }, 1);
const title = oneLine(required("TITLE", args[0]));
requirePerson("begin a one-off");
const checkout = requireCheckout();
const work = (await begunAlready()) ?? (await begin());
const { next, fields } = await takeUpStep(work, stepById(work.ledger, 1));
done(next, fields);

/** `one-off` is safe to repeat. Any other work in this checkout comes first. */
async function begunAlready(): Promise<OpenPlan | undefined> {
  const place = planLocationOf(checkout);
  if (!place) return undefined;
  const found = await openWithWorkLock();
  const { oneOff, closed, steps } = found.ledger;
  if (closed && !existsSync(madeFile(place))) return undefined;
  if (!oneOff) {
    const why = `Cannot begin a one-off: this checkout holds plan ${place.slug}. Make the change a step of that`;
    throw new CliError(EXIT.refused, why, command("dev-loop", "add", "--now", "--", title));
  }
  if (found.ledger.title === title && steps[0]?.status !== "blocked") return found;
  const next = await nextFor(found);
  const why = `"${found.ledger.title}" is under way, and ${next.why}. \`dev-loop finish discard\` gives it up`;
  throw refusal("begin a one-off", { ...next, why });
}

async function begin(): Promise<OpenPlan> {
  const plan = { title, frontMatter: {}, background: "", steps: [] };
  const base = branchOf(checkout) ?? undefined;
  const place = { slug: "one-off", exact: false, base, parent: undefined };
  const ledger = await chooseLocation(checkout, plan, await committedSettings(), place);
  const { text, step } = withAddedStep("# One-off\n", ledger, { title, goal: flags.goal });
  const steps = [newStep({ ...step, subject: title })];
  // It belongs to no branch, so that the user can still make one for it.
  const ownFields = { oneOff: true, branch: null, planDoc: ONE_OFF, planHash: hash(text) };
  Object.assign(ledger, ownFields, { steps, preparing: undefined });

  const snapshot = await snapshotWithoutTree({ ...checkout, slug: ledger.slug, ledger });
  if (snapshot.operation) {
    const why = `Cannot begin a one-off: a ${snapshot.operation} is under way. Finish or abort that first`;
    throw new CliError(EXIT.refused, why, "git status");
  }
  await archiveEarlierPlan(checkout);
  await writeAtomically(join(checkout.root, ONE_OFF), text);
  const begun = await installPlan(checkout, ledger, text);
  await takeWorkLock(begun);
  // The user's own checkout is set up already.
  rmSync(setupRecord(begun), { force: true });
  return begun;
}

/** No finish follows, so each gate runs in full. */
async function committedSettings(): Promise<Settings> {
  await readProjectSettings(checkout.root);
  const settings = settingsFrom({ review: true }, (await committedProjectSettings(checkout.root, "HEAD")) ?? {});
  if (Object.keys(settings.gateCommands).length === 0) {
    const why = `its gates come from ${PROJECT_SETTINGS}, and none is committed. \`dev-loop detect --save\` writes one`;
    throw new CliError(EXIT.refused, `Cannot begin a one-off: ${why}`, "dev-loop detect");
  }
  for (const options of Object.values(settings.gateOptions)) delete options.quick;
  return { ...settings, keepPlan: false };
}
