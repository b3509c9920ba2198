// A whole plan in the real Claude Code, in each place where people launch it. No call of it may come back as an error.
import assert from "node:assert/strict";
import { call, runClaude } from "../../support/claude.ts";
import { LONG, rare, skip, test } from "../../support/harness.ts";
import { GATE, planOf, withPlan } from "../../support/plan.ts";
import { findProgram, makeRepo, withSandbox } from "../../support/sandbox.ts";

const { bash, write, next, enterWorktree, exitWorktree } = call;
const ARGS = ["--permission-mode", "acceptEdits", "--allowedTools", "Bash(dev-loop *)"];
const ONE_STEP = { plan: planOf(""), files: { "pkg/a.txt": "a\n" } };
const SETTINGS = ".claude/settings.json";
const RULES = JSON.stringify({
  permissions: { deny: ["Edit(/migrations/**)"] },
  hooks: { PreToolUse: [{ matcher: "Write", hooks: [{ type: "command", command: "! grep -q generated || exit 2" }] }] },
});

/** From the edit to the merge, by the `Next:` lines alone: gate, commit, finish, finish merge, and the last one. */
function restOfPlan(work) {
  return [write(work.path("b")), next, next, next, next, next];
}

async function runWithoutError(place, turns, args = []) {
  const run = await runClaude(place, { prompt: "/step", args: [...ARGS, ...args], turns, approve: () => true });
  const errors = run.toolResults.filter(({ isError }) => isError).map(({ input, text }) => ({ input, text }));
  assert.deepEqual(errors, []);
  assert.equal(run.unusedTurns, 0);
  const commands = run.toolResults.flatMap(({ input }) => input.command ?? []);
  assert.doesNotMatch(commands.join("\n"), /^cd /m);
  return run;
}

function assertMerged(repo, work) {
  assert.equal(repo.git("show", "main:b"), "x");
  assert.ok(!work.has("."), "the worktree's folder is still there");
}

for (const [where, folder] of Object.entries({ "at the top": ".", "in a subfolder": "pkg" })) {
  test(`launched ${where}, start names EnterWorktree and the plan runs to its merge`, () =>
    withPlan(ONE_STEP, async ({ repo, work }) => {
      const turns = [bash("dev-loop start"), enterWorktree(work.dir), ...restOfPlan(work), exitWorktree()];
      const { toolResults } = await runWithoutError(repo.at(folder), turns);
      assert.ok(toolResults[0].text.includes(`EnterWorktree tool, path: ${work.dir}\n`), toolResults[0].text);
      assertMerged(repo, work);
    }));
}

rare("launched in the plan's worktree, the merge that removes it is no error", () =>
  withPlan(ONE_STEP, async ({ repo, work }) => {
    const { toolResults } = await runWithoutError(work, [bash("dev-loop start"), ...restOfPlan(work)]);
    assert.doesNotMatch(toolResults[0].text, /EnterWorktree/);
    assertMerged(repo, work);
  }),
);

rare("with claude --worktree, the session leaves its own worktree for the plan's", () =>
  withPlan(ONE_STEP, async ({ repo, work }) => {
    const turns = [bash("dev-loop start"), exitWorktree(), enterWorktree(work.dir), ...restOfPlan(work)];
    const { toolResults } = await runWithoutError(repo, turns, ["--worktree", "x"]);
    assert.match(toolResults[0].text, /ExitWorktree/);
    assertMerged(repo, work);
  }),
);

for (const kind of ["ignored", "uncommitted"]) {
  rare(`the deny rules and hooks of an ${kind} .claude/ hold for a session that is launched in the worktree`, () => {
    const files = { ".gitignore": kind === "ignored" ? ".claude/\n" : "" };
    return withPlan({ files, before: (repo) => repo.write(SETTINGS, RULES) }, async ({ work }) => {
      const names = ["migrations/1.sql", "generated.js", "allowed.js"];
      await runClaude(work, { prompt: "go", args: ARGS, turns: names.map((name) => write(work.path(name))) });
      assert.deepEqual(names.filter(work.has), ["allowed.js"]);
    });
  });
}

function withBubblewrap(title, body) {
  if (!findProgram("bwrap") || !findProgram("socat")) return skip(title, "bubblewrap or socat is not installed");
  test(title, () =>
    withPlan(ONE_STEP, (context) => {
      for (const name of ["bwrap", "socat"]) context.box.link(name, findProgram(name));
      return body(context);
    }),
  );
}

function sandboxArgs(more = {}) {
  return ["--settings", JSON.stringify({ sandbox: { enabled: true, failIfUnavailable: true, ...more } })];
}

withBubblewrap("in the Bash sandbox, start and doctor name the sandbox and its setting", async ({ repo, work }) => {
  const turns = [bash("dev-loop start"), bash("dev-loop doctor")];
  const { toolResults } = await runClaude(repo, { prompt: "/step", args: [...ARGS, ...sandboxArgs()], turns });
  assert.equal(toolResults.length, 2);
  for (const { text } of toolResults) assert.match(text, /^Exit code 4[^]*"excludedCommands": \["dev-loop \*"\]/);
  assert.deepEqual(work.statuses(), ["pending"]);
});

withBubblewrap("with that setting, a plan runs to its merge under the sandbox", async ({ repo, work }) => {
  const turns = [bash("dev-loop start"), enterWorktree(work.dir), ...restOfPlan(work)];
  await runWithoutError(repo, turns, sandboxArgs({ excludedCommands: ["dev-loop *"] }));
  assertMerged(repo, work);
});

test("an output that Claude Code would cut arrives as its gist, a file and Next:", () =>
  withPlan({ plan: planOf(`\n${"A line of a very long step.\n".repeat(1500)}`) }, async ({ work }) => {
    const [start] = (await runClaude(work, { prompt: "go", args: ARGS, turns: [bash("dev-loop start")] })).toolResults;
    assert.match(start.text, /Part 1[^]*Too long to show whole.*start\.txt\]\n[^]*\nNext: dev-loop gate$/);
    assert.equal(work.read(".dev-loop/output/start.txt").match(/A line of/g).length, 1500);
  }));

if (LONG) {
  test("with claude --worktree, a plan that begins in the session's own worktree runs there", () =>
    withSandbox(async (box) => {
      const repo = makeRepo(box);
      const own = repo.at(".claude/worktrees/x");
      const init = bash(`dev-loop init --plan .dev-loop/plan.md ${GATE} --no-review`);
      const turns = [write(own.path(".dev-loop/plan.md"), planOf("")), init, next, ...restOfPlan(own)];
      await runWithoutError(repo, turns, ["--worktree", "x"]);
      assert.equal(repo.git("show", "main:b"), "x");
    }));

  test("where EnterWorktree is refused, the plan runs to its merge from the main checkout", () =>
    withPlan(ONE_STEP, async ({ repo, work }) => {
      await runWithoutError(repo, [bash("dev-loop start"), ...restOfPlan(work)]);
      assertMerged(repo, work);
    }));

  test("after EnterWorktree, the deny rules and hooks of an ignored .claude/ still hold", () =>
    withPlan({ files: { ".gitignore": ".claude/\n" } }, async ({ repo, work }) => {
      repo.write(SETTINGS, RULES);
      const names = ["migrations/1.sql", "generated.js", "allowed.js"];
      const turns = [enterWorktree(work.dir), ...names.map((name) => write(work.path(name)))];
      await runClaude(repo, { prompt: "go", args: ARGS, turns, approve: () => true });
      assert.deepEqual(names.filter(work.has), ["allowed.js"]);
    }));

  const title = "the PowerShell tool meets the commit guard";
  if (!findProgram("pwsh")) skip(title, "pwsh is not installed");
  else {
    test(title, () =>
      withPlan({}, async ({ box, work }) => {
        box.at("bin").write("pwsh", `#!/bin/sh\nexec '${findProgram("pwsh")}' "$@"\n`, 0o755);
        const lines = ["git log --oneline", "git add -A; if ($?) { git commit --allow-empty -m wip }"];
        const turns = lines.map((command) => ({ tool: "PowerShell", input: { command } }));
        const env = { CLAUDE_CODE_USE_POWERSHELL_TOOL: "1" };
        const [log, commit] = (await runClaude(work, { prompt: "go", env, turns, approve: () => true })).toolResults;
        assert.match(log.text, /Begin/);
        assert.match(commit.text, /only a verified step/);
      }),
    );
  }
}
