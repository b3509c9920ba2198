// Starts a new plan from beginning to end, or takes back all that it did.
import { join } from "node:path";
import type { Settings, WrittenSettings } from "../../../schema/settings.ts";
import type { OpenPlan } from "../ledger/store.ts";
import { consumeDraft, type Draft } from "../plan/inputs.ts";
import { refreshedPlanText } from "../plan/rules/changes.ts";
import { takeWorkLock } from "../step/open_plan.ts";
import type { Checkout } from "../system/checkout.cjs";
import { lock } from "../system/files.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import { hash } from "../system/rules/hash.ts";
import { chooseLocation, type LocationRequest } from "./choose_location.ts";
import { carryClaudeSettings } from "./claude_settings.ts";
import { createPlan } from "./create_plan.ts";
import { runSetupAndBaseline } from "./install_plan.ts";
import { accountForLeftBehind } from "./left_behind.ts";
import type { Undo } from "./undo.ts";
import { warnAbout } from "./warnings.ts";

export interface NewPlan extends Draft {
  /** Where the plan was read from. */
  file: string;
  project: WrittenSettings | undefined;
  settings: Settings;
  location: LocationRequest;
  replace: boolean;
}

export async function startPlan(checkout: Checkout, request: NewPlan): Promise<OpenPlan> {
  const undo: Undo = [];
  try {
    const work = await claimPlace(checkout, request, undo);
    await takeWorkLock(work);
    await carryClaudeSettings(checkout, work);
    await runSetupAndBaseline(work);
    await accountForLeftBehind(work, checkout, request.file);
    await warnAbout(work, checkout, request.project);
    consumeDraft(checkout, request.file);
    return work;
  } catch (error) {
    for (const step of undo.toReversed()) await step();
    if (!(error instanceof CliError) || undo.length === 0) throw error;
    const task = error.exit === EXIT.person && !error.next ? " A person mends the cause, then runs init again." : "";
    throw new CliError(error.exit, `${error.message}\nNothing was left behind.${task}`, error.next);
  }
}

/** Under a lock, so that two plans that start at once get different names. */
async function claimPlace(checkout: Checkout, request: NewPlan, undo: Undo): Promise<OpenPlan> {
  const release = await lock(join(checkout.commonDir, "dev-loop-init"), Infinity);
  try {
    const ledger = await chooseLocation(checkout, request.plan, request.settings, request.location);
    const text = refreshedPlanText(request.source, ledger);
    return await createPlan(checkout, { ...ledger, planHash: hash(text) }, text, { replace: request.replace, undo });
  } finally {
    release?.();
  }
}
