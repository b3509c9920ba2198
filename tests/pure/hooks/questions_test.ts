// Which closing messages of the agent wait for the user.
import assert from "node:assert/strict";
import { endsWithQuestion } from "../../../hooks/lib/questions.ts";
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
  for (const message of messages) assert.ok(endsWithQuestion(message), message);
});

test("a question mark in code, in an address or far above the end is none", () => {
  const messages = [
    "I am done.",
    "It now reads `a ? b : c` and `user?`.",
    "```ts\ninterface A { b?: string }\n```\nDone.",
    "See https://example.com/a?b=1 and user?.name.",
    `Why did it fail? ${"The cause was a typo, which I mended. ".repeat(40)}`,
  ];
  for (const message of messages) assert.ok(!endsWithQuestion(message), message);
});
