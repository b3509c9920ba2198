#!/usr/bin/env -S npx tsx --tsconfig /dev/null
// Check that commits are what their trailers say. It needs no ledger, and runs nothing without --rerun.
//
// Usage: dev-loop verify [RANGE|COMMIT] [--rerun [--allow-plain]] [--base BRANCH]
//   RANGE          such as main..HEAD; the default is the base to HEAD
//   --rerun        also run the gates on each commit, in a clean checkout (a person's decision). A commit that was only
//                  rebased, and a merge that equals git's own result, are accepted if the gates pass at the tip
//   --allow-plain  also accept a commit that no step made, such as a bot's, if the gates pass on it
//   --base         the branch that the commits are meant for (default: the pull request's or the plan's)
// Exits 1 unless every commit is `verified`, `unbound` or `accepted`.
import { appendFileSync } from "node:fs";
import { checkoutAskedFor } from "./lib/step/open_plan.ts";
import { cli, done, ifDryRun, say } from "./lib/system/cli.ts";
import { CliError, EXIT } from "./lib/system/rules/cli_error.ts";
import { command, section } from "./lib/system/rules/text.ts";
import { judgeCommits } from "./lib/verify/judge_commits.ts";
import { readRange } from "./lib/verify/range.ts";
import { commandsToRerun, rerunGates } from "./lib/verify/rerun.ts";
import { acceptByGates, isSound, jobSummary, stateOf, verificationLines } from "./lib/verify/rules/commit_verdict.ts";

const { flags, args } = cli(
  import.meta.url,
  { rerun: { type: "boolean" }, "allow-plain": { type: "boolean" }, base: { type: "string" } },
  1,
);
const allowPlain = flags["allow-plain"] ?? false;
if (allowPlain && !flags.rerun) throw new CliError(EXIT.usage, "Cannot run verify: --allow-plain goes with --rerun");
const checkout = checkoutAskedFor();
const range = await readRange(checkout, args[0], flags.base);
await ifDryRun(async () =>
  section("It runs these here, on the code of each commit", await commandsToRerun(checkout.root, range)),
);
const verdicts = await judgeCommits(checkout.root, range);
const gatesFrom = flags.rerun ? await rerunGates(checkout, range, verdicts) : undefined;
if (flags.rerun) acceptByGates(verdicts, { allowPlain });

const verification = { range: range.name, gatesFrom, verdicts };
say(...verificationLines(verification));
const summaryFile = process.env.GITHUB_STEP_SUMMARY;
if (summaryFile) appendFileSync(summaryFile, jobSummary(verification));

const firstBad = verdicts.find((verdict) => !isSound(verdict));
const commits = verdicts.map((verdict) => ({ ...verdict, state: stateOf(verdict) }));
const next = firstBad ? command("git", "show", "--stat", firstBad.commit.slice(0, 12)) : null;
done(next, { commits, gatesFrom }, firstBad ? EXIT.failed : EXIT.ok);
