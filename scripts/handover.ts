#!/usr/bin/env -S npx tsx --tsconfig /dev/null
// Commit what the plan has gained since its last commit, such as a blocked step's task, for a colleague to resume.
//
// Usage: dev-loop handover
// The commit holds only the plan file and the notes. Uncommitted and parked edits stay here, and nothing is pushed.
import { commitPlan } from "./lib/branch/commit_plan.ts";
import { openWithWorkLock } from "./lib/step/open_plan.ts";
import { nextFor, requireWorkable } from "./lib/step/snapshot.ts";
import { cli, done, say } from "./lib/system/cli.ts";
import { CliError, EXIT } from "./lib/system/rules/cli_error.ts";

cli(import.meta.url, {});
const work = await openWithWorkLock();
await requireWorkable("hand the plan over", work);
if (!work.ledger.keepPlan) {
  const why =
    "Cannot hand the plan over: with `keepPlan: false` no commit holds it. Amend the plan to `keepPlan: true`";
  throw new CliError(EXIT.refused, why, "dev-loop amend --help");
}

const committed = await commitPlan(work);
say(committed ? "Committed the plan as it stands." : "The last commit has the plan as it stands.");
say("Once the branch is pushed, a colleague takes it up with `dev-loop resume`.");
done((await nextFor(work)).command, { head: work.ledger.head });
