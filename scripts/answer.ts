#!/usr/bin/env -S npx tsx --tsconfig /dev/null
// Answer what blocks a step, and queue it again (a person's decision).
//
// Usage: dev-loop answer ID TEXT
// The step's brief and its reviewers get the answer. For a done step, it settles the questions that its review left open.
import { isUnfilledBlank } from "./lib/ledger/rules/objections.ts";
import { stepById } from "./lib/ledger/rules/steps.ts";
import { update } from "./lib/ledger/store.ts";
import { openWithoutWorkLock } from "./lib/step/open_plan.ts";
import { answerStep } from "./lib/step/rules/answer.ts";
import { queueIfBlocked } from "./lib/step/settle_step.ts";
import { nextFor } from "./lib/step/snapshot.ts";
import { requirePerson } from "./lib/step/unattended.ts";
import { cli, done, required, say } from "./lib/system/cli.ts";
import { CliError, EXIT } from "./lib/system/rules/cli_error.ts";
import { oneLine } from "./lib/system/rules/text.ts";

const MAX_CHARACTERS = 4000;

const { args } = cli(import.meta.url, {}, Infinity);
const id = required("ID", args[0]);
const answer = required("TEXT", oneLine(args.slice(1).join(" ")));
requirePerson("answer");
if (isUnfilledBlank(answer)) throw new CliError(EXIT.usage, `Cannot keep the answer: put it in place of ${answer}`);
if (answer.length > MAX_CHARACTERS) {
  throw new CliError(EXIT.usage, `Cannot keep the answer: the limit is ${MAX_CHARACTERS} characters`);
}

const work = await openWithoutWorkLock();
const step = stepById(work.ledger, id);
await update(work, (ledger) => answerStep(ledger, step, answer));
say(`Kept the answer for step ${step.id}.`);
await queueIfBlocked(work, step);
done((await nextFor(work)).command ?? "dev-loop status", { step: step.id });
