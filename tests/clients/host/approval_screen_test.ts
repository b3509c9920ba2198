// What a person sees in the interactive Claude Code when the agent calls one of their decisions.
import assert from "node:assert/strict";
import { call } from "../../support/claude.ts";
import { LONG, skip, test } from "../../support/harness.ts";
import { withPlan } from "../../support/plan.ts";
import { TMUX, withTerminal } from "../../support/tmux.ts";

const MODES = ["bypassPermissions", ...(LONG ? ["default", "acceptEdits", "auto"] : [])];

for (const mode of MODES) {
  const title = `in ${mode} mode the question names the gate that an amend drops, and a no changes nothing`;
  if (!TMUX) {
    skip(title, "tmux is not installed");
    continue;
  }
  test(title, () =>
    withPlan({ flags: "--gate lint=true --gate unittests=true --no-review" }, async ({ box, work }) => {
      work.write(".dev-loop/plan.md", work.read(work.planDoc).replace(/.*unittests.*\n/, ""));
      const turns = [call.bash("dev-loop amend --plan .dev-loop/plan.md --reason tidy")];
      const args = ["--allowedTools", "Bash(dev-loop *)", "--permission-mode", mode, "Tidy the plan"];
      await withTerminal(box, work, { args, turns }, async (terminal) => {
        const screen = await terminal.shows(/Do you want to proceed/);
        assert.match(screen, /amend is a person's decision[^]*Dropped gate unittests/);
        terminal.press("Escape");
        await terminal.shows(/Interrupted|rejected/);
      });
      assert.deepEqual(Object.keys(work.ledger().gateCommands), ["lint", "unittests"]);
    }),
  );
}
