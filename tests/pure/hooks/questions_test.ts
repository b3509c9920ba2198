// Which closing messages of the agent wait for the user.
import assert from "node:assert/strict";
import { asksUser } from "../../../hooks/stop.ts";
import { test } from "../../support/harness.ts";

test("a question is one, also before its options, in bold or in Japanese", () => {
  const messages = [
    "Should I keep the old field, or drop it?",
    "Which do you prefer?\n\n1. Keep it\n2. Drop it",
    "**Shall I drop `name`?** I can do either.",
    "Faut-il le garder ?",
    "古いフィールドを残しますか？",
    "Both work. Let me know which you want.",
  ];
  for (const message of messages) assert.ok(asksUser(message), message);
});

test("a question stands however long its options are", () => {
  const options = "\n\n1. Keep the field, and migrate the old rows in a later step.".repeat(40);
  const questions = [
    "**Which of these fits the plan?**",
    "Should I keep the old field? There are several ways.",
    "Please choose one of these.",
    "どちらにしますか？",
  ];
  for (const question of questions) assert.ok(asksUser(question + options), question);
});

test("a question mark in code, in an address or answered far above the end is none", () => {
  const messages = [
    "I am done.",
    "It now reads `a ? b : c` and `user?`.",
    "```ts\ninterface A { b?: string }\n```\nDone.",
    "See https://example.com/a?b=1 and user?.name.",
    `Why did it fail? ${"The cause was a typo, which I mended. ".repeat(40)}`,
  ];
  for (const message of messages) assert.ok(!asksUser(message), message);
});
