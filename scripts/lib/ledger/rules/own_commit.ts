// The commit that shows one step's change, also after `finish pr --squash` has made one commit of all the steps.
import type { Ledger, Step } from "../../../../schema/ledger.ts";

export function ownCommitOf({ squashed }: Ledger, { id, commit }: Step): string | null {
  return commit === squashed?.commit ? (squashed.stepCommits?.[id] ?? commit) : commit;
}
