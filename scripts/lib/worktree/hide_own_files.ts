// Sets our own files aside, in the git directory, while a tool that objects to them runs.
// `prettier --check .` and its like do not read `info/exclude`, and would judge the plan and the ledger.
import { cpSync, existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { asideFolder, LEDGER, type PlanLocation, PLANS, SCRATCH } from "../ledger/paths.ts";
import { type OpenPlan, withLedgerLock } from "../ledger/store.ts";
import { git, tryGit } from "../system/git.ts";

/** Where the original plugin kept its plan. */
const OLD_PLAN = ".claude/dev-plan.md";
const OWN = [LEDGER, PLANS, OLD_PLAN, SCRATCH];

export function mentionsOwnFiles(output: string): boolean {
  return /dev-state\.json|\bdev-plans\/|\.claude\/dev-plan\.md|\.dev-loop\//.test(output);
}

/** With `staged`, the plan stays in the index, for a commit. Otherwise tools that ask git for files miss it too. */
export async function withOwnFilesAside<T>(work: OpenPlan, body: () => Promise<T>, staged = false): Promise<T> {
  const { fs } = await import("zx");
  try {
    await withLedgerLock(work, () => {
      for (const file of OWN.filter((name) => existsSync(join(work.root, name)))) {
        fs.moveSync(join(work.root, file), join(asideFolder(work), file));
      }
    });
    if (!staged) await git(work.root)`rm -rqf --cached --ignore-unmatch -- ${PLANS} ${OLD_PLAN}`;
    return await body();
  } finally {
    await putBack(work);
  }
}

/** Also puts right what a killed run left aside. */
export async function putBack(place: PlanLocation): Promise<void> {
  const folder = asideFolder(place);
  if (!existsSync(folder)) return;
  const { fs } = await import("zx");
  await tryGit(place.root)`reset -q HEAD -- ${PLANS} ${OLD_PLAN}`;
  await withLedgerLock(place, () => {
    for (const file of OWN.filter((name) => existsSync(join(folder, name)))) {
      const from = join(folder, file);
      const to = join(place.root, file);
      if (existsSync(to)) cpSync(from, to, { recursive: true });
      else fs.moveSync(from, to);
    }
    rmSync(folder, { recursive: true });
  });
}
