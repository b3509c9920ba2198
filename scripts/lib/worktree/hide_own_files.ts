// Sets our own files aside, in the git directory, while a tool that objects to them runs.
// `prettier --check .` and its like do not read `info/exclude`, and would judge the plan and the ledger.
import { cpSync, existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { asideFolder, type PlanLocation } from "../ledger/paths.ts";
import { ownPaths } from "../ledger/rules/own_files.ts";
import { type OpenPlan, withLedgerLock } from "../ledger/store.ts";
import { movePath } from "../system/files.ts";
import { git, tryGit } from "../system/git.ts";
import { restoreStaging } from "./staged_for_gates.ts";

const HIDDEN = ownPaths("evidence", "scratch", "plan");

/** With `keepStaged`, the plan stays in the index, for a commit. Otherwise tools that ask git for files miss it too. */
export async function withOwnFilesAside<T>(
  work: OpenPlan,
  body: () => Promise<T>,
  { keepStaged = false } = {},
): Promise<T> {
  try {
    await withLedgerLock(work, () => {
      for (const file of HIDDEN.filter((name) => existsSync(join(work.root, name)))) {
        movePath(join(work.root, file), join(asideFolder(work), file));
      }
    });
    if (!keepStaged) await git(work.root)`rm -rqf --cached --ignore-unmatch -- ${ownPaths("plan")}`;
    return await body();
  } finally {
    await returnOwnFiles(work);
  }
}

/** Puts right what a killed run left: our files set aside, and its tree staged. */
export async function putBack(place: PlanLocation): Promise<void> {
  await returnOwnFiles(place);
  await restoreStaging(place);
}

async function returnOwnFiles(place: PlanLocation): Promise<void> {
  const folder = asideFolder(place);
  if (!existsSync(folder)) return;
  await tryGit(place.root)`reset -q HEAD -- ${ownPaths("plan")}`;
  await withLedgerLock(place, () => {
    for (const file of HIDDEN.filter((name) => existsSync(join(folder, name)))) {
      const from = join(folder, file);
      const to = join(place.root, file);
      if (existsSync(to)) cpSync(from, to, { recursive: true });
      else movePath(from, to);
    }
    rmSync(folder, { recursive: true });
  });
}
