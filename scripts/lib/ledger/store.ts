// Reads and changes the ledger: validated, locked while it changes, written atomically and backed up.
import { existsSync, readdirSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { Ledger, LEDGER_VERSION } from "../../../schema/ledger.ts";
import { readIfExists, writeAtomically } from "../system/files.ts";
import { lock } from "../system/lock.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import { hash } from "../system/rules/hash.ts";
import { backupOf, lockOf, ownPath, type PlanLocation } from "./paths.ts";
import { LEDGER } from "./rules/own_files.ts";
import { currentStepOf, stepInProgress } from "./rules/steps.ts";
import { identifyLedger, type LedgerFile } from "./rules/versions.ts";

/** A plan in its checkout. The ledger and its steps keep their identity, so a step in the hand never goes stale. */
export interface OpenPlan extends PlanLocation {
  readonly ledger: Ledger;
}

export function findLedger(path: string): LedgerFile | undefined {
  const text = readIfExists(path);
  return text === undefined ? undefined : identifyLedger(text);
}

/** The ledger in the first of these files that holds a sound one. */
export function soundLedgerIn(...paths: string[]): Ledger | undefined {
  for (const path of paths) {
    const found = findLedger(path);
    if (found?.kind === "ours") return found.ledger;
  }
  return undefined;
}

export function readLedger(place: PlanLocation): Ledger {
  // The second look covers the instant in which a gate run sets the file aside or puts it back.
  const found = findLedger(ownPath(place, LEDGER)) ?? findLedger(ownPath(place, LEDGER));
  if (found?.kind === "ours") return found.ledger;
  throw unreadableLedgerError(join(place.root, LEDGER), found);
}

export function unreadableLedgerError(
  path: string,
  found: Exclude<LedgerFile, { kind: "ours" }> | undefined,
): CliError {
  if (found?.kind === "newer") {
    const why = `it has version ${found.version}, from a newer dev-loop; this one reads up to ${LEDGER_VERSION}`;
    return new CliError(
      EXIT.refused,
      `Cannot read the ledger ${path}: ${why}`,
      "claude plugin update dev-loop@dev-loop-marketplace",
    );
  }
  const why = found
    ? `it is damaged: ${"why" in found ? found.why : "an older tool rewrote it"}. Mend it, or restore`
    : "it is missing. Restore";
  return new CliError(EXIT.refused, `Cannot read the ledger ${path}: ${why} it from its backup`, "dev-loop resume");
}

/** Runs `body` while no other process changes the ledger. It must be quick. */
export async function withLedgerLock<T>(place: PlanLocation, body: () => T | Promise<T>): Promise<T> {
  const release = await lock(lockOf(place, "ledger"), 60_000);
  if (!release) {
    throw new CliError(EXIT.refused, "Cannot change the ledger: it has been locked for a minute", "dev-loop status");
  }
  try {
    return await body();
  } finally {
    release();
  }
}

/** Brings `work.ledger` and its steps up to date with what other processes have written. */
export function reloadLedger(work: OpenPlan): void {
  const stored = readLedger(work);
  const inHand = new Map(work.ledger.steps.map((step) => [step.id, step]));
  stored.steps = stored.steps.map((step) => overwrite(inHand.get(step.id) ?? step, step));
  overwrite(work.ledger, stored);
}

function overwrite<T extends Record<string, unknown>>(target: T, source: T): T {
  for (const key of Object.keys(target)) {
    if (!(key in source)) delete target[key];
  }
  return Object.assign(target, source);
}

/** Reloads the ledger, applies `change` and writes it, all under the ledger lock. */
export function update<T>(work: OpenPlan, change: (ledger: Ledger) => T): Promise<T> {
  return withLedgerLock(work, async () => {
    reloadLedger(work);
    const result = change(work.ledger);
    await writeLedger(work, work.ledger);
    return result;
  });
}

export function ledgerText(ledger: Ledger): string {
  return `${JSON.stringify(ledger, null, 2)}\n`;
}

export async function writeLedger(place: PlanLocation, ledger: Ledger): Promise<void> {
  ledger.currentStep = currentStepOf(ledger)?.id ?? null;
  ledger.worktree = place.root;
  if (!stepInProgress(ledger)) ledger.owner = undefined;
  const backup = backupOf(place);
  const text = ledgerText(Ledger.parse(ledger));
  for (const path of [backup.ledger, ownPath(place, LEDGER)]) {
    await writeAtomically(path, text);
    removeTemporaryFiles(path);
  }
  const plan = readIfExists(ownPath(place, ledger.planDoc));
  if (plan !== undefined && hash(plan) === ledger.planHash && plan !== readIfExists(backup.plan)) {
    await writeAtomically(backup.plan, plan);
  }
}

/** Removes the temporary files that a killed writer left beside `path`. */
export function removeTemporaryFiles(path: string): void {
  const orphan = (name: string): boolean => name.replace(/\.\d{6,}$/, "") === basename(path) && name !== basename(path);
  for (const name of existsSync(dirname(path)) ? readdirSync(dirname(path)).filter(orphan) : []) {
    rmSync(join(dirname(path), name), { force: true });
  }
}
