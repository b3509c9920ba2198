// Starts a new plan from beginning to end, or takes back all that it did.
import { existsSync, lstatSync, readdirSync, renameSync, rmdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Ledger } from "../../../schema/ledger.ts";
import type { Settings, WrittenSettings } from "../../../schema/settings.ts";
import { SetupFailure } from "../gates/setup.ts";
import { backupOf, planLocationOf, requireCheckout, slugFile } from "../ledger/paths.ts";
import { LEDGER, SCRATCH } from "../ledger/rules/own_files.ts";
import { isOpen } from "../ledger/rules/steps.ts";
import type { LedgerFile } from "../ledger/rules/versions.ts";
import {
  archive,
  archiveFolder,
  findLedger,
  ledgerText,
  type OpenPlan,
  unreadableLedgerError,
} from "../ledger/store.ts";
import { consumeDraft, type Draft } from "../plan/inputs.ts";
import { refreshedPlanText } from "../plan/rules/changes.ts";
import { takeWorkLock } from "../step/open_plan.ts";
import type { Checkout } from "../system/checkout.cjs";
import { say } from "../system/cli.ts";
import { lock, readIfExists, writeAtomically } from "../system/files.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import { hash } from "../system/rules/hash.ts";
import { command } from "../system/rules/text.ts";
import { removeBranch } from "../worktree/safekeeping/refs.ts";
import { removeWorktree } from "../worktree/safekeeping/worktrees.ts";
import { addWorktree } from "../worktree/worktree.ts";
import { chooseLocation, type LocationRequest } from "./choose_location.ts";
import { carryClaudeSettings } from "./claude_settings.ts";
import { installPlan, runSetupAndBaseline } from "./install_plan.ts";
import { accountForLeftBehind, warnAbout } from "./warnings.ts";

interface NewPlan extends Draft {
  /** Where the plan was read from. */
  file: string;
  project: WrittenSettings | undefined;
  settings: Settings;
  location: LocationRequest;
  replace: boolean;
}

/** Steps that take back what was done, newest last. */
type Undo = (() => unknown)[];

export async function startPlan(checkout: Checkout, request: NewPlan): Promise<OpenPlan> {
  const undo: Undo = [];
  try {
    // Two plans that start at once must get different names.
    const release = await lock(join(checkout.commonDir, "dev-loop-init"), Infinity);
    const work = await createPlan(checkout, request, undo).finally(() => release?.());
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
    const log = error instanceof SetupFailure ? await keepSetupLog(checkout, request.location.slug, error.output) : "";
    throw new CliError(error.exit, `${error.message}\n${log}The plan was not started.${task}`, error.next);
  }
}

/** The setup's own log has gone with the worktree. */
async function keepSetupLog(checkout: Checkout, slug: string, output: string): Promise<string> {
  const log = `${archiveFolder(checkout, slug)}-setup.log`;
  await writeAtomically(log, output);
  return `Log: ${log}\nIf the first step creates the project, list its manifest under Files.\n`;
}

async function createPlan(checkout: Checkout, request: NewPlan, undo: Undo): Promise<OpenPlan> {
  const ledger = await chooseLocation(checkout, request.plan, request.settings, request.location);
  const planText = refreshedPlanText(request.source, ledger);
  ledger.planHash = hash(planText);
  const inPlace = ledger.worktree === checkout.root;
  if (inPlace) await archiveEarlierPlan(checkout, request.replace, undo);

  // The record comes first: after a kill at any later moment, `resume` finds the plan and finishes the job.
  const backup = backupOf({ ...checkout, slug: ledger.slug });
  undo.push(() => rmSync(backup.folder, { recursive: true, force: true }));
  await writeAtomically(backup.plan, planText);
  await writeAtomically(backup.ledger, ledgerText(ledger));

  const target = inPlace ? checkout : await makeWorktree(checkout, ledger, undo);
  if (!inPlace) await archiveEarlierPlan(target, request.replace, undo);
  if (lstatSync(join(target.root, ".claude"), { throwIfNoEntry: false })?.isDirectory() === false) {
    const why = "Cannot start the plan: .claude is a link or a file, and git cannot commit the plan through it";
    const look = command("ls", "-ld", join(checkout.root, ".claude"));
    throw new CliError(EXIT.refused, `${why}. Make it a folder, and link its entries instead`, look);
  }
  const ownScratch = existsSync(join(target.root, SCRATCH)) ? `${SCRATCH}/logs` : SCRATCH;
  undo.push(() => {
    const files = [LEDGER, ledger.planDoc, ownScratch].map((file) => join(target.root, file));
    for (const path of [slugFile(target), ...files]) rmSync(path, { recursive: true, force: true });
    for (const folder of [dirname(ledger.planDoc), ".claude"]) removeIfEmpty(join(target.root, folder));
  });
  return installPlan(target, ledger, planText);
}

async function makeWorktree(checkout: Checkout, ledger: Ledger, undo: Undo): Promise<Checkout> {
  const { worktree, slug } = ledger;
  const branch = ledger.branch ?? "";
  undo.push(async () => {
    if (existsSync(join(worktree, ".git"))) await removeWorktree({ ...requireCheckout(worktree), slug });
    await removeBranch({ ...checkout, slug }, branch);
    removeIfEmpty(dirname(worktree));
  });
  try {
    return await addWorktree(checkout, worktree, branch, ledger.head);
  } catch (error) {
    if (!(error instanceof CliError)) throw error;
    // With git-crypt, for one, no second checkout can ever be made, so trying again leads nowhere.
    const choice = "A person mends that, or gives --current-tree to run the plan here, on the current branch.";
    throw new CliError(EXIT.person, `${error.message}\n${choice}`, "dev-loop init --help");
  }
}

/** An unfinished plan needs `--replace`, and another tool's file stays. */
export async function archiveEarlierPlan(checkout: Checkout, replace = false, undo: Undo = []): Promise<void> {
  const path = join(checkout.root, LEDGER);
  const earlier = planLocationOf(checkout);
  const text = readIfExists(path);
  const found = findLedger(path);
  if (!found && !earlier) return;
  if (found?.kind === "newer") throw unreadableLedgerError(path, found);
  if (found?.kind === "foreign" && !earlier) {
    const why = `${LEDGER} belongs to another tool (${found.why}), and dev-loop keeps its ledger there`;
    const look = command("git", "-C", checkout.root, "status", "--ignored", "--", LEDGER);
    throw new CliError(EXIT.refused, `Cannot start the plan: ${why}`, look);
  }
  if (!isOver(found) && !replace) {
    const why = "Cannot start the plan: this tree's plan is unfinished. `init --replace` would archive it";
    throw new CliError(EXIT.refused, why, "dev-loop status");
  }

  const folder = archiveFolder(checkout, earlier?.slug ?? "original");
  if (earlier) archive(earlier, folder);
  if (text !== undefined) await writeAtomically(join(folder, "dev-state.json"), text);
  say(`Archived the earlier ledger in ${folder}`);
  undo.push(async () => {
    if (text !== undefined && existsSync(checkout.root)) await writeAtomically(path, text);
    rmSync(join(folder, "dev-state.json"), { force: true });
    if (!earlier) return removeIfEmpty(folder);
    await writeAtomically(slugFile(checkout), `${earlier.slug}\n`);
    renameSync(folder, backupOf(earlier).folder);
  });
}

/** A ledger that is missing or damaged may stand for unfinished work. */
function isOver(found: LedgerFile | undefined): boolean {
  if (found?.kind === "ours") return found.ledger.closed !== undefined || !found.ledger.steps.some(isOpen);
  if (found?.kind !== "original") return false;
  return [found.json.steps].flat().every((step) => /^(?:done|deferred)$/.test(Object(step).status));
}

function removeIfEmpty(folder: string): void {
  if (existsSync(folder) && readdirSync(folder).length === 0) rmdirSync(folder);
}
