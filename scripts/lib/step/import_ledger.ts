// Takes over a ledger that the repository has no record of, such as the original dev-loop plugin's in mid-plan.
import { basename, join } from "node:path";
import type { Ledger } from "../../../schema/ledger.ts";
import { backupOf, planLocationOf } from "../ledger/paths.ts";
import { LEDGER } from "../ledger/rules/own_files.ts";
import { type LedgerFile, migrate } from "../ledger/rules/versions.ts";
import {
  freeName,
  type OpenPlan,
  readLedger,
  register,
  unreadableLedgerError,
  withLedgerLock,
} from "../ledger/store.ts";
import { parsePlan, slugOf } from "../plan/rules/parse.ts";
import { type Checkout, slugsOf } from "../system/checkout.cjs";
import { say } from "../system/cli.ts";
import { readIfExists, writeAtomically } from "../system/files.ts";
import { commitOf, git } from "../system/git.ts";
import { branchOf } from "../system/head.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import { hash } from "../system/rules/hash.ts";
import { command } from "../system/rules/text.ts";
import { guessBase } from "../worktree/base_branch.ts";
import { untrustedPlanError } from "./plan_commands.ts";

export async function importLedger(
  checkout: Checkout,
  found: LedgerFile,
  mode: "read" | "write" | "trusted",
): Promise<OpenPlan> {
  const path = join(checkout.root, LEDGER);
  const result = found.kind === "original" ? await fromOriginal(checkout, found.json) : found;
  if (result.kind === "newer") throw unreadableLedgerError(path, result);
  if (result.kind !== "ours") {
    const why = "why" in result ? result.why : "it is not one of ours";
    const message = `Cannot read the ledger ${path}: ${why}. There is no backup; mend it, or move it away`;
    throw new CliError(EXIT.refused, message, command("mv", "-n", path, `${path}.damaged`));
  }
  const slug = freeName(slugOf(result.ledger.slug), (name) => slugsOf(checkout).includes(name));
  const ledger: Ledger = { ...result.ledger, slug };
  const work = { ...checkout, slug, ledger };
  if (mode === "read") return work;
  const cameWithRepository = (await git(checkout.root)`ls-files -- ${LEDGER}`) !== "";
  if (cameWithRepository && mode !== "trusted") throw untrustedPlanError(ledger, "dev-loop resume --trust");

  return withLedgerLock(work, async () => {
    const taken = planLocationOf(checkout);
    if (taken) return { ...taken, ledger: readLedger(taken) };
    const copy = join(backupOf(work).folder, "ledger.before-migration.json");
    await writeAtomically(copy, readIfExists(path) ?? "");
    await register(work);
    say(`Migrated the ledger to version ${ledger.version}. The earlier one is kept at ${copy}`);
    return work;
  });
}

async function fromOriginal(
  checkout: Checkout,
  json: Record<string, unknown> & { planDoc: string },
): Promise<LedgerFile> {
  const { root } = checkout;
  const text = readIfExists(join(root, json.planDoc));
  if (text === undefined) return { kind: "damaged", why: `its planDoc, ${json.planDoc}, does not exist` };
  const plan = parsePlan(text);
  return migrate(json, plan, {
    project: basename(root),
    title: plan.title,
    slug: basename(json.planDoc, ".md").replace(/^\d{4}-\d\d-\d\d-/, ""),
    planDoc: json.planDoc.replace(/^\.\//, ""),
    baseBranch: (await guessBase(root)) ?? branchOf(checkout),
    worktree: root,
    head: (await commitOf(root, "HEAD")) ?? "",
    planHash: hash(text),
  });
}
