// Takes away all that a one-off has put into the user's checkout and into the git directory. Their own files stay.
import { rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { removeCleanCheckout } from "../gates/clean/checkout.ts";
import { setupRecord } from "../gates/setup.ts";
import { backupOf, slugFile } from "../ledger/paths.ts";
import { LEDGER, ONE_OFF, SCRATCH } from "../ledger/rules/own_files.ts";
import type { OpenPlan } from "../ledger/store.ts";
import { namesIn, statOf } from "../system/files.ts";

export async function endOneOff(work: OpenPlan): Promise<void> {
  const { root } = work;
  await removeCleanCheckout(work);
  const inCheckout = [LEDGER, ONE_OFF, ...["logs", "review", "output"].map((name) => `${SCRATCH}/${name}`)].map(
    (path) => join(root, path),
  );
  const inGit = [slugFile(work), setupRecord(work), backupOf(work).folder];
  for (const path of [...inGit, ...inCheckout]) rmSync(path, { recursive: true, force: true });
  for (const folder of [SCRATCH, dirname(LEDGER)].map((path) => join(root, path))) {
    if (statOf(folder)?.isDirectory() && namesIn(folder).length === 0) rmSync(folder, { recursive: true });
  }
}
