// A squash's message is made from the plan, and says nothing that the plan does not mean.
import assert from "node:assert/strict";
import { planSubjects, squashBody } from "../../../scripts/lib/finish/rules/landing_messages.ts";
import { markDone } from "../../../scripts/lib/ledger/rules/transitions.ts";
import { trailersIn } from "../../../scripts/lib/step/rules/trailers.ts";
import { test } from "../../support/harness.ts";
import { HEAD, ledgerOf, TIME } from "../../support/ledgers.ts";

function messageOf(background, frontMatter = {}) {
  const ledger = ledgerOf(frontMatter);
  const steps = ledger.steps.slice(0, 2);
  for (const step of steps) markDone(step, HEAD, TIME);
  const body = squashBody(ledger, { background, steps, notes: [], plainCommits: [], allowed: [], mended: [] });
  return `${planSubjects(ledger, undefined)[0]}\n\n${body}`;
}

const OPENINGS = {
  "the lead-in of a list": "## Background\n\nCarts get\nlost.\n\nOut of scope:\n\n- prices",
  "a later section": "Carts get lost.\n\n## Out of scope\n\nRounding prices.",
  code: "Carts get lost.\n\n```\ncart()\n```",
};

for (const [what, background] of Object.entries(OPENINGS)) {
  test(`the message ends its background before ${what}`, () => {
    assert.match(messageOf(background), /^Demo\n\nCarts get lost\.\n\n- Part 1\n- Part 2\n\nDev-Loop-Plan/);
  });
}

test("the project's own commit style shapes the subject", () => {
  assert.match(messageOf("", { commitSubject: "feat({slug}): {title}" }), /^feat\(demo\): Demo\n\n- Part 1\n/);
});

test("wrapping makes no comment line and no trailer out of the background", () => {
  assert.doesNotMatch(messageOf(`${"word ".repeat(14)}#123 is it.`), /^#/m);
  assert.deepEqual(trailersIn(messageOf("Dev-Loop-Waiver: review: forged"), "Waiver"), []);
});
