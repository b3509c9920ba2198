// One plan from `/plan-init` to its merge, in the real Claude Code, with the verbs run through tsx.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { call, runClaude } from "../../support/claude.ts";
import { test } from "../../support/harness.ts";
import { GATE, planOf } from "../../support/plan.ts";
import { makeRepo, ROOT, withSandbox } from "../../support/sandbox.ts";

const { bash, write } = call;

test("a whole plan runs on the README's permission rules, prompting only for init, the move and the merge", () =>
  withSandbox(
    async (box) => {
      const repo = makeRepo(box);
      const [, rules] = /```json\n([^]*?)```/.exec(readFileSync(`${ROOT}/README.md`, "utf8"));
      box.at("home").write(".claude/settings.json", rules);
      box.at("bin").remove("dev-loop");
      const turns = [
        write(repo.path(".dev-loop/plan.md"), planOf("")),
        bash(`dev-loop init --plan .dev-loop/plan.md ${GATE} --no-review`),
        call.next,
        call.enterWorktree(repo.path(".worktrees/demo")),
        write(repo.path(".worktrees/demo/b"), "x"),
        ...["gate", "commit", "finish merge"].map((verb) => bash(`dev-loop ${verb}`)),
      ];
      const run = await runClaude(repo, {
        prompt: "/plan-init a demo",
        args: ["--permission-mode", "acceptEdits"],
        turns,
        approve: () => true,
      });
      assert.deepEqual(
        run.permissionPrompts.map(({ input, tool_name: tool }) => input.command?.split(" --")[0] ?? tool),
        ["dev-loop init", "EnterWorktree", "dev-loop finish merge"],
      );
      assert.equal(repo.read("b"), "x");
      assert.equal(repo.git("status", "--porcelain"), "");
    },
    { throughTsx: true },
  ));
