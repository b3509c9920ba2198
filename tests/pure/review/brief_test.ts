// The brief says what the plan and its people have decided, and stays short.
import assert from "node:assert/strict";
import { briefOf } from "../../../scripts/lib/step/take_up_step.ts";
import { test } from "../../support/harness.ts";
import { inStep } from "../../support/ledgers.ts";

test("a short background is in the brief, and a long one is named by its path", () => {
  const { ledger, step } = inStep();
  assert.match(briefOf(ledger, step, "/p", "Amounts are in cents.").join("\n"), /Amounts are in cents/);
  const long = briefOf(ledger, step, "/p", "word ".repeat(5000)).join("\n");
  assert.match(long, /Read the text outside the steps in \/p\/\.claude\/dev-plans\/demo\.md/);
  assert.doesNotMatch(long, /word word/);
});

test("of hundreds of notes, the brief has the newest and those on the step's files, and says where the rest are", () => {
  const { ledger, step } = inStep();
  step.files = ["src/cart.js"];
  const others = Array.from({ length: 500 }, (_, index) => `note ${index} ${"on a trap ".repeat(20)}`);
  ledger.globalLearnings = ["src/cart.js rounds down", ...others];
  const brief = briefOf(ledger, step, "/p", "").join("\n");
  assert.ok(brief.length < 4000, `the brief has ${brief.length} characters`);
  assert.match(brief, /rounds down[^]*note 499[^]*of 501 notes.*dev-state\.json/);
});

test("a person's answer is in the brief, with its question", () => {
  const { ledger, step } = inStep();
  step.answers = [{ question: "Which currency?", answer: "Euros" }];
  assert.match(briefOf(ledger, step, "/p", "").join("\n"), /Which currency\? Answer: Euros/);
});
