// What the real clients show of a reviewer: Claude Code's transcripts, and the tools that Codex offers.
import assert from "node:assert/strict";
import { runClaude } from "../../support/claude.ts";
import { CODEX, scriptedCodex } from "../../support/codex.ts";
import { test } from "../../support/harness.ts";
import { openRound, packetFilesOf, readsPacket, withReview } from "../../support/review.ts";

const CLEAN = JSON.stringify({ perspective: "correctness", findings: [] });

function launch(place, { prompt }, reviewerTurns, args = []) {
  const input = { description: "review", subagent_type: "dev-loop:dev-reviewer", prompt, run_in_background: false };
  const agents = { "review packet is the file": reviewerTurns };
  return runClaude(place, { prompt: "go", args, turns: [{ tool: "Agent", input }, "Done."], agents });
}

test("a reviewer whose Read was denied cannot make the round clean", () =>
  withReview({}, async ({ work }) => {
    const [reviewer] = await openRound(work, 1);
    const denied = ["--disallowedTools", "Read(./.dev-loop/**)"];
    const run = await launch(work, reviewer, [readsPacket, CLEAN, CLEAN, CLEAN], denied);
    assert.equal(run.toolResults.find(({ tool }) => tool === "Read").isError, true);
    assert.match((await work.dl("review", 4)).out, /did not read its packet/);
  }));

test("a reviewer that stops halfway is sent back, and each part of a long packet comes whole in one Read", () =>
  withReview({}, async ({ work }) => {
    work.write("long.txt", `${"some words ".repeat(10)}\n`.repeat(2500) + `${"x".repeat(5000)}\r\n`);
    const [reviewer] = await openRound(work, 1);
    const [file_path, ...others] = packetFilesOf(reviewer.prompt);
    assert.ok(others.length >= 5, "the packet is too short to show anything");
    const run = await launch(work, reviewer, [
      { tool: "Read", input: { file_path, limit: 20 } },
      CLEAN,
      readsPacket,
      CLEAN,
    ]);
    assert.equal(run.unusedTurns, 0);
    assert.match(JSON.stringify(run.requests), /from line 21 on/);
    assert.equal((await work.dl("review")).next, "dev-loop commit");
  }));

test("Codex reviews without web search, whatever its settings, and can say that it could not review", () =>
  withReview({}, async ({ box, work }) => {
    box.link("codex", CODEX);
    const reply = JSON.stringify({ perspective: "correctness", findings: [], couldNotReview: "the diff is encrypted" });
    const codex = await scriptedCodex([reply], { config: 'web_search = "live"' });
    try {
      await openRound(work, 1);
      assert.match((await work.dl("review --with codex", 4, { env: codex.env })).out, /the diff is encrypted/);
      assert.doesNotMatch(codex.requests[0].tools.map(({ type }) => type).join(), /web_search/);
      const { schema } = codex.requests[0].text.format;
      assert.ok(schema.required.includes("couldNotReview"));
      assert.doesNotMatch(JSON.stringify(schema), /"default"/, "OpenAI's strict mode has refused it");
    } finally {
      await codex.close();
    }
  }));
