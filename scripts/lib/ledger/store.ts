// Reads and changes the ledger: validated, locked while it changes, written atomically and backed up.
// A plan enters the repository's record with `register`, and leaves it with `archive`.
import { appendFileSync, existsSync, mkdirSync, readdirSync, renameSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { Ledger, LEDGER_VERSION } from "../../../schema/ledger.ts";
import type { Checkout } from "../system/checkout.cjs";
import { isDryRun } from "../system/environment.ts";
import { readIfExists, writeAtomically, lock } from "../system/files.ts";
import { tryGit } from "../system/git.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import { hash } from "../system/rules/hash.ts";
import { backupOf, homeFolder, lockOf, ownPath, type PlanLocation, slugFile } from "./paths.ts";
import { LEDGER, SCRATCH } from "./rules/own_files.ts";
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
  if (isDryRun()) return Promise.resolve(change(work.ledger));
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

/** Makes the checkout the plan's own, and writes its ledger there. */
export async function register(work: OpenPlan): Promise<void> {
  await exclude(work, [`${LEDGER}*`, `${SCRATCH}/`]);
  await writeLedger(work, work.ledger);
  await writeAtomically(slugFile(work), `${work.slug}\n`);
}

export function excludeFile({ commonDir }: Checkout): string {
  return join(commonDir, "info", "exclude");
}

export function excludePattern(path: string): string {
  return `/${path.replace(/[\\[?]/g, "\\$&")}`;
}

/** Adds each path to `info/exclude`, unless a rule ignores it already. Returns those that are still not ignored. */
export async function exclude(checkout: Checkout, paths: string[]): Promise<string[]> {
  const isIgnored = async (path: string): Promise<boolean> => {
    // Git needs a file's name: `folder/x` stands for a folder, and `namex` for `name*`.
    const example = path.replace(/\*$|(?<=\/)$/, "x");
    return (await tryGit(checkout.root)`check-ignore -q --no-index -- ${example}`).ok;
  };
  const file = excludeFile(checkout);
  const left: string[] = [];
  for (const path of paths) {
    if (await isIgnored(path)) continue;
    const text = readIfExists(file) ?? "";
    mkdirSync(dirname(file), { recursive: true });
    if (!text.split("\n").includes(excludePattern(path))) {
      const missingNewline = text === "" || text.endsWith("\n") ? "" : "\n";
      appendFileSync(file, `${missingNewline}${excludePattern(path)}\n`);
    }
    if (!(await isIgnored(path))) left.push(path);
  }
  return left;
}

/** A fresh folder's path for what a plan leaves behind. */
export function archiveFolder(checkout: Checkout, slug: string): string {
  const folder = join(homeFolder(checkout), "archive", `${slug}-${new Date().toISOString().replace(/\D/g, "")}`);
  mkdirSync(dirname(folder), { recursive: true });
  return folder;
}

/** Takes the plan out of its checkout and off the list. Its last ledger and plan stay in `folder`. */
export function archive(place: PlanLocation, folder = archiveFolder(place, place.slug)): string {
  if (existsSync(backupOf(place).folder)) renameSync(backupOf(place).folder, folder);
  rmSync(slugFile(place), { force: true });
  rmSync(join(place.root, LEDGER), { force: true });
  return folder;
}

/** `name`, or the first of `name-2`, `name-3`… that is not taken. */
export function freeName(name: string, isTaken: (candidate: string) => boolean): string {
  for (let count = 1; ; count++) {
    const candidate = count === 1 ? name : `${name}-${count}`;
    if (!isTaken(candidate)) return candidate;
  }
}
