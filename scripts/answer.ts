#!/usr/bin/env -S npx tsx --tsconfig /dev/null
// Answer what blocks a step, and queue it again (a person's decision).
//
// Usage: dev-loop answer ID TEXT
// The step's brief and its reviewers get the answer. For a done step, it settles the questions that its review left open.
import { Ledger } from "../schema/ledger.ts";
import { isUnfilledBlank } from "./lib/ledger/rules/objections.ts";
import { stepById } from "./lib/ledger/rules/steps.ts";
import { update } from "./lib/ledger/store.ts";
import { openQuestions } from "./lib/review/rules/fates.ts";
import { describeFinding } from "./lib/review/rules/findings.ts";
import { openWithoutWorkLock } from "./lib/step/open_plan.ts";
import { nextFor } from "./lib/step/snapshot.ts";
import { queueIfBlocked } from "./lib/step/take_up_step.ts";
import { cli, done, ifDryRun, required, say } from "./lib/system/cli.ts";
import { CliError, EXIT } from "./lib/system/rules/cli_error.ts";
import { oneLine } from "./lib/system/rules/text.ts";

const MAX_CHARACTERS = 4000;

const { args } = cli(import.meta.url, {}, Infinity);
const id = required("ID", args[0]);
const answer = required("TEXT", oneLine(args.slice(1).join(" ")));
if (isUnfilledBlank(answer)) throw new CliError(EXIT.usage, `Cannot keep the answer: put it in place of ${answer}`);
if (answer.length > MAX_CHARACTERS) {
  throw new CliError(EXIT.usage, `Cannot keep the answer: the limit is ${MAX_CHARACTERS} characters`);
}

const work = await openWithoutWorkLock();
const step = stepById(work.ledger, id);
await update(work, (ledger) => keepAnswer(ledger));
await ifDryRun(() => [
  `Step ${step.id} (${step.title}) asked: ${step.answers?.at(-1)?.question || "nothing new"}`,
  `The agent and the reviewers will take this as your answer: "${answer}"`,
  "These words go into the commit and the pull request. A token is masked there, but a password is not recognised.",
]);
say(`Kept the answer for step ${step.id}.`);
await queueIfBlocked(work, step);
done((await nextFor(work)).command ?? "dev-loop status", { step: step.id });

/** The answer is to all that the step asks: the tasks that block it, and its reviewers' questions. */
function keepAnswer(ledger: Ledger): void {
  const { tasks = [], findings: blocking = [] } = step.blocked ?? {};
  const questions = openQuestions(ledger, step).filter(({ key }) => !blocking.includes(key));
  // A step that waits in the queue may get a second answer: a correction, or the same command run again.
  const isQueued = step.status === "pending" && step.startedAt !== null;
  if (step.status !== "blocked" && questions.length === 0 && !isQueued) {
    const why = `Cannot answer step ${step.id}: it is ${step.status}, and asks nothing. \`dev-loop note\` keeps a remark for later steps`;
    throw new CliError(EXIT.refused, why, "dev-loop status");
  }

  const question = [...tasks, ...questions.map((asked) => `[${asked.key}] ${describeFinding(asked)}`)].join("; ");
  if (question === "" && step.answers?.at(-1)?.answer === answer) return;
  (step.answers ??= []).push({ question, answer, findings: [...blocking, ...questions.map(({ key }) => key)] });
  // Its own commit is made, so the next one carries the answer.
  if (step.status === "done") ledger.globalLearnings.push(`Step ${step.id} asked: ${question} Answer: ${answer}`);
}
