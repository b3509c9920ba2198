#!/usr/bin/env -S npx tsx --tsconfig /dev/null
// Tell what happened in a plan, and what needs a person. It changes nothing.
//
// Usage: dev-loop report [SLUG] [--html FILE]
//   SLUG    the plan, where the repository has several. A finished plan can be named too
//   --html  write it as one page, with the diffs and a timeline, in place of printing it
// It works from any checkout of the repository, also while a run is at work.
import { resolve } from "node:path";
import { landedOn } from "./lib/branch/landed.ts";
import { requireCheckout } from "./lib/ledger/paths.ts";
import { readDiffs } from "./lib/report/changes.ts";
import { findPlanToReport } from "./lib/report/find_plan.ts";
import { gatherReport } from "./lib/report/gather.ts";
import { reportText, TERMINAL } from "./lib/report/rules/report_text.ts";
import { writePage } from "./lib/report/write_page.ts";
import { cli, done, required, say, slugFlag } from "./lib/system/cli.ts";

const { flags, args } = cli(import.meta.url, { html: { type: "string" } }, 1);
const checkout = requireCheckout();
const plan = await findPlanToReport(checkout, args[0] ?? slugFlag());
const landed = plan.work && (await landedOn(plan.work));
const { report, changes, next } = await gatherReport(checkout, plan, landed);

if (flags.html === undefined) {
  say(reportText(report, TERMINAL), "");
  done(next, report);
} else {
  const page = resolve(required("--html FILE", flags.html));
  await readDiffs(checkout.root, plan.ledger, changes, report.steps);
  await writePage(page, report, changes);
  done(next, { ...report, page });
}
