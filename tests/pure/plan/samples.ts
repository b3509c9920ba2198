// A small clean plan, and ways to look at what the reader makes of its variants.
import assert from "node:assert/strict";
import { settingsFrom } from "../../../scripts/lib/ledger/rules/settings.ts";
import { parseNewPlan } from "../../../scripts/lib/plan/rules/parse.ts";
import { newLedger } from "../../../scripts/lib/step/rules/progress.ts";

export const CLEAN = `# Fix it

### Step 1 — First
- **Goal**: one
- **Depends on**: none

### Step 2 — Second
- **Goal**: two
- **Check**: \`test -e x\`

### Step 3 — Third
- **Goal**: three
- **Depends on**: 1, 2
- **Files**: \`a.js\`, \`b/c.js\`
`;

export function readingOf(text) {
  const { title, steps } = parseNewPlan(text);
  return [title, ...steps.map((step) => [step.id, step.title, step.goal, step.check, step.dependsOn, step.files])];
}

/** The one step of a plan whose step has these lines. */
export function stepWith(lines, parse = parseNewPlan) {
  return parse(`# P\n\n### Step 1 — One\n${lines}\n`).steps[0];
}

export function assertRefused(text, pattern) {
  assert.throws(() => parseNewPlan(text), pattern, `not refused with ${pattern}:\n${text.slice(0, 400)}`);
}

export function ledgerFor(plan, settings = settingsFrom({ review: true }, plan.frontMatter)) {
  const place = { project: "p", slug: "p", planDoc: "p.md", branch: "b", baseBranch: "main", worktree: "/w" };
  return newLedger(plan, settings, { ...place, head: "a".repeat(40) });
}
