// Runs the gates again on each commit, in a clean checkout of its own. Unlike the trailers, this cannot be forged.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { Settings } from "../../../schema/settings.ts";
import { removeCleanCheckout } from "../gates/clean/checkout.ts";
import type { Checkout } from "../system/checkout.cjs";
import { commitOf, tryGit } from "../system/git.ts";
import type { CommitRange } from "./range.ts";
import { rerunCommit } from "./rerun_commit.ts";
import { checksToRerun, settingsToRerun } from "./rerun_settings.ts";
import { type CommitVerdict, goesByTip } from "./rules/commit_verdict.ts";

/** Adds the results to `verdicts`, and returns where the gates came from. */
export async function rerunGates(checkout: Checkout, range: CommitRange, verdicts: CommitVerdict[]): Promise<string> {
  const { root } = checkout;
  const { source, byCommit } = await settingsToRerun(root, range);
  const logFolder = mkdtempSync(join(tmpdir(), "dev-loop-verify-"));
  const location = { ...checkout, slug: basename(logFolder), logFolder };
  try {
    for (const verdict of verdicts.filter((each) => each === verdicts.at(-1) || !goesByTip(each))) {
      const owner = { ...location, ledger: byCommit.get(verdict.commit) as Settings };
      const before = await commitBefore(root, verdict.commit, range.base?.commit);
      const checks = verdict === verdicts.at(-1) ? await checksToRerun(root, range, owner.ledger) : [];
      verdict.gates = await rerunCommit(owner, verdict, before, checks);
    }
  } finally {
    const last = [...byCommit.values()].at(-1);
    if (last) await removeCleanCheckout({ ...location, ledger: last });
    rmSync(logFolder, { recursive: true, force: true });
  }
  return source;
}

/** Where the commit's branch left the base, so that one commit's regression is no old failure for the next. */
async function commitBefore(root: string, commit: string, base: string | undefined): Promise<string | undefined> {
  const fork = base && (await tryGit(root)`merge-base ${commit} ${base}`).stdout.trim();
  return fork && fork !== commit ? fork : commitOf(root, `${commit}^`);
}
