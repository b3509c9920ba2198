#!/usr/bin/env -S npx tsx --tsconfig /dev/null
// Record something that later steps should know.
//
// Usage: dev-loop note TEXT
// The next commit carries it, and every later step's brief shows it. Put -- before a text that starts with a dash.
import { stepInTree } from "./lib/ledger/rules/steps.ts";
import { update } from "./lib/ledger/store.ts";
import { openWithoutWorkLock } from "./lib/step/open_plan.ts";
import { nextFor } from "./lib/step/snapshot.ts";
import { cli, done, required, say } from "./lib/system/cli.ts";
import { CliError, EXIT } from "./lib/system/rules/cli_error.ts";
import { oneLine } from "./lib/system/rules/text.ts";

const MAX_CHARACTERS = 4000;

const { args } = cli(import.meta.url, {}, Infinity);
const text = required("TEXT", oneLine(args.join(" ")));
if (text.length > MAX_CHARACTERS) {
  throw new CliError(EXIT.usage, `Cannot note it: the limit is ${MAX_CHARACTERS} characters`);
}

const work = await openWithoutWorkLock();
await update(work, (ledger) => {
  if (ledger.globalLearnings.includes(text)) return;
  ledger.globalLearnings.push(text);
  stepInTree(ledger)?.learnings.push(text);
});
say("Noted.");
if (work.ledger.closed) say("The plan is closed, so only `finish merge` or `finish pr` will commit it.");
done((await nextFor(work)).command);
