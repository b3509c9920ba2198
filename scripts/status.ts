#!/usr/bin/env -S npx tsx --tsconfig /dev/null
// Show where the plan stands, and what comes next. It changes nothing.
//
// Usage: dev-loop status [--graph]
//   --graph  a Mermaid picture of the steps and their state
// In a checkout without a plan, it lists the repository's plans, and how many things in each need a person.
import { landedOn } from "./lib/branch/landed.ts";
import { glancesAt } from "./lib/report/other_plans.ts";
import { mermaidOf } from "./lib/report/rules/mermaid.ts";
import { statusOf, statusWithoutPlan } from "./lib/report/status.ts";
import { openReadOnly, checkoutAskedFor } from "./lib/step/open_plan.ts";
import { cli, done, say } from "./lib/system/cli.ts";

const { flags } = cli(import.meta.url, { graph: { type: "boolean" } });
const checkout = checkoutAskedFor();
const here = await openReadOnly(checkout);
const others = await glancesAt(checkout, here, landedOn);

if (here) {
  const status = await statusOf(here, others, await landedOn(here));
  const graph = flags.graph ? mermaidOf(here.ledger) : undefined;
  say(...(graph ? ["```mermaid", graph, "```"] : [status.text]));
  done(status.next, { ...status.fields, graph });
} else {
  const status = await statusWithoutPlan(checkout, others);
  say(status.text);
  done(status.next, status.fields);
}
