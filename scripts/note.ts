#!/usr/bin/env -S npx tsx --tsconfig /dev/null
// Record something that later steps should know.
//
// Usage: dev-loop note TEXT
// The next commit carries it, and every later step's brief shows it. Put -- before a text that starts with a dash.
import { cli, done, required, say } from "./io/cli.ts";
import { update } from "./io/ledger.ts";
import { openWork } from "./io/open.ts";
import { nextFor } from "./io/snapshot.ts";
import { stepInTree } from "./rules/steps.ts";
import { EXIT, Stop } from "./rules/stop.ts";
import { oneLine } from "./rules/text.ts";

const MOST_CHARACTERS = 4000;

const { args } = cli(import.meta.url, {}, Infinity);
const text = required("TEXT", oneLine(args.join(" ")));
if (text.length > MOST_CHARACTERS) {
  throw new Stop(EXIT.usage, `Cannot note it: the limit is ${MOST_CHARACTERS} characters`);
}

const work = await openWork();
await update(work, (ledger) => {
  if (ledger.globalLearnings.includes(text)) return;
  ledger.globalLearnings.push(text);
  stepInTree(ledger)?.learnings.push(text);
});
say("Noted.");
done((await nextFor(work)).command);
