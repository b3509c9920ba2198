#!/usr/bin/env -S npx tsx --tsconfig /dev/null
// Deal with a stray commit: undo it and keep its files, or adopt it.
//
// Usage: dev-loop recover [--adopt]
//   --adopt  run the gates and the checks on HEAD and accept it; this completes no step (a person's decision)
import { commitLines } from "./lib/finish/describe.ts";
import { adoptStray } from "./lib/recover/adopt.ts";
import { undoStray } from "./lib/recover/undo_stray.ts";
import { openWithWorkLock } from "./lib/step/open_plan.ts";
import { nextFor, requireWorkable } from "./lib/step/snapshot.ts";
import { cli, done, say } from "./lib/system/cli.ts";
import { ifDryRun, section } from "./lib/system/dry_run.ts";
import { CliError, EXIT } from "./lib/system/rules/cli_error.ts";

const { flags } = cli(import.meta.url, { adopt: { type: "boolean" } });
const work = await openWithWorkLock();
await ifDryRun(async () => {
  const commits = await commitLines(work.root, [work.ledger.head]);
  if (commits.length === 0) return ["The plan would go on from HEAD, which has no new commit."];
  return section(
    "If the gates pass, the plan takes in these commits, which no step made and nobody reviewed",
    commits,
    10,
  );
});
const snapshot = await requireWorkable("recover", work, "stray", "drift", "sync");
const { stray } = snapshot;

if (!stray) {
  say("There is no stray commit.");
} else if (flags.adopt) {
  await adoptStray(work, stray, snapshot);
} else if (stray.kind === "undo") {
  const ref = await undoStray(work, snapshot);
  const undone = `Undid ${stray.head.slice(0, 7)} and kept its files`;
  say(`${undone}: the branch is back at ${work.ledger.head.slice(0, 7)}. That commit stays under ${ref}.`);
} else {
  const why = "it is pushed, or comes from a merge or a rebase, so its changes are not this step's alone";
  const next = stray.kind === "adopt" ? "dev-loop recover --adopt" : "dev-loop resume";
  throw new CliError(EXIT.person, `Cannot undo HEAD: ${why}`, next);
}
done((await nextFor(work)).command);
