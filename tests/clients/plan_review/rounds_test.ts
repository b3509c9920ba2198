// The review loop, end to end: the real Codex and Claude Code clients against scripted models.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { relative } from "node:path";
import { CLAUDE, claudeEnv, startModel } from "../../support/claude.ts";
import { CODEX, scriptedCodex } from "../../support/codex.ts";
import { rare, test } from "../../support/harness.ts";
import { isAlive, makeRepo, until, withSandbox } from "../../support/sandbox.ts";

const PLAN = "# Cache\n\n## Read\nEdit `src/a.js`.\n";
const issue = (severity, description) => ({
  severity,
  category: "Completeness",
  description,
  recommendation: "Add it",
});
const report = (issues = [], verdict = "REVISE") => ({ verdict, issues, openQuestions: [] });
const LOST = "11111111-1111-4111-8111-111111111111";

const CLIENTS = {
  codex: {
    answer: (value) => JSON.stringify(value),
    failing: (status) => [{ status }],
    hang: { hang: "headers" },
    async start(box, replies, config) {
      box.link("codex", CODEX);
      const model = await scriptedCodex(replies, { parent: box.top, config });
      return { ...model, sent: () => model.requests.map(({ input }) => JSON.stringify(input)) };
    },
  },
  claude: {
    answer: (input) => ({ tool: "StructuredOutput", input }),
    failing: (status) => Array.from({ length: 3 }, () => ({ status })),
    hang: () => new Promise(() => {}),
    async start(box, turns) {
      box.link("claude", CLAUDE);
      const model = await startModel({ turns });
      const sent = () => model.requests.map(({ body }) => JSON.stringify(body.messages));
      return { ...model, env: claudeEnv(model), sent };
    },
  },
};

/** A project with a plan, and one client on the PATH. */
function withReviewer(name, replies, body, config = "") {
  return withSandbox(async (box) => {
    const model = await CLIENTS[name].start(box, replies, config);
    Object.assign(box.env, model.env);
    const repo = makeRepo(box, { "plan.md": PLAN, "src/a.js": "const inTheCode = 1;\n" });
    try {
      await body({ box, repo, model });
    } finally {
      await model.close();
    }
  });
}

function loopFile(box) {
  return execFileSync("find", [box.env.HOME, "-name", "loop.json"], { encoding: "utf8" }).trim();
}

function descendantsOf(ancestor) {
  const table = execFileSync("ps", ["-A", "-o", "pid=,ppid="], { encoding: "utf8" }).trim().split("\n");
  const pairs = table.map((line) => line.trim().split(/ +/).map(Number));
  const below = (parent) => pairs.filter(([, ppid]) => ppid === parent).flatMap(([pid]) => [pid, ...below(pid)]);
  return below(ancestor);
}

for (const [name, { answer, failing, hang }] of Object.entries(CLIENTS)) {
  const high = answer(report([issue("HIGH", "No rollback")]));
  const clean = answer(report([], "ACCEPTABLE"));
  const perRequest = name === "codex" ? { input: 100, output: 20 } : { input: 1000, output: 10 };

  test(`${name}: three rounds share one thread, and end in a final report`, () => {
    const flattering = answer(report([issue("HIGH", "No rollback"), issue("LOW", "A typo")], "ACCEPTABLE"));
    const last = answer(report([issue("LOW", "A typo")]));
    return withReviewer(name, [flattering, high, last], async ({ repo, model }) => {
      const first = await repo.dl("review-plan plan.md", 1);
      assert.match(
        first.out,
        name === "codex" ? /goes to Codex/ : /Codex is not installed, so headless Claude reviews/,
      );
      assert.match(first.out, /verification is on: .* has \.git/);
      assert.match(first.out, /round 1: REVISE\n\nThe reviewer said ACCEPTABLE/);
      assert.match(first.out, /\| HIGH \| 1 \|/);

      repo.write("plan.md", `${PLAN}\n## Undo\nSecond version.\n`);
      const { json } = await repo.at("src").sh(`${first.next} --json`, 1);
      assert.equal(json.verdict, "REVISE");
      assert.equal(json.iteration, 2);
      assert.equal(json.reviewer, name);

      repo.write("plan.md", `${PLAN}\n## Undo\nThird version.\n`);
      const { out, next } = await repo.sh(json.next, 0);
      assert.match(model.sent()[2], /Second version.*Third version/);
      assert.match(out, /Final report: 3 rounds/);
      assert.match(
        out,
        /no longer raised\)\n\n.*No rollback\n\n### Issues that remained in the last round\n\n.*A typo/,
      );
      assert.match(out, /- Added: Undo/);
      assert.ok(out.includes(`Tokens used: ${3 * perRequest.input} in, ${3 * perRequest.output} out`), out);
      assert.match(next, /^true/);
      assert.equal(readFileSync(json.original, "utf8"), PLAN);
      assert.equal(repo.git("status", "--porcelain", "--ignored"), " M plan.md");
    });
  });

  rare(`${name}: a lost thread gives way to a new one, which carries the earlier issues and is kept`, () =>
    withReviewer(name, [high, high, clean], async ({ box, repo, model }) => {
      await repo.dl("review-plan plan.md", 1);
      await repo.sh(`sed -i.old 's/"thread": ".*"/"thread": "${LOST}"/' '${loopFile(box)}'`, 0);
      repo.write("plan.md", "Second version.\n");
      assert.match((await repo.dl("review-plan plan.md", 1)).out, /could not be resumed/);
      assert.match(model.sent()[1], /No rollback/);
      assert.doesNotMatch(model.sent()[1], /# Cache/);

      repo.write("plan.md", "Third version.\n");
      const { json } = await repo.dl("review-plan plan.md --json", 0);
      assert.match(model.sent()[2], /Second version/);
      assert.equal(json.iteration, 3);
      assert.equal(json.tokens.input, 3 * perRequest.input);
    }),
  );

  rare(`${name}: a malformed reply gets one retry, and a second one is never a pass`, () => {
    const [partial, unknown] = [{ verdict: "ACCEPTABLE" }, report([issue("SEVERE", "x")], "ACCEPTABLE")].map(answer);
    return withReviewer(name, [partial, unknown, partial, high, clean], async ({ repo, model }) => {
      const twice = await repo.dl("review-plan plan.md", 4);
      assert.match(twice.out, /malformed twice/);
      assert.equal(model.requests.length, 2);
      assert.match((await repo.sh(twice.next, 1)).out, /round 1: REVISE/);
      assert.equal(model.requests.length, 4);
    });
  });

  test(`${name}: a 401, a rate limit and a hang each name the cause and lose no round`, () =>
    withReviewer(name, [high, ...failing(401), ...failing(429), hang, clean], async ({ repo, model }) => {
      await repo.dl("review-plan plan.md", 1);
      repo.write("plan.md", "Second version.\n");
      assert.match((await repo.dl("review-plan plan.md", 4)).out, /refused its credentials; log in.*401/);
      assert.match((await repo.dl("review-plan plan.md", 4)).out, /429.*Try again later/);

      const before = model.requests.length;
      const hanging = repo.launch(["dev-loop", "review-plan", "plan.md", "--timeout", "10"]);
      await until(() => model.requests.length > before);
      const pids = descendantsOf(hanging.child.pid);
      const { code, out } = await hanging.ended;
      assert.equal(code, 4);
      assert.match(out, /timed out after 10 s/);
      assert.ok(pids.length > 2);
      await until(() => !pids.some(isAlive));

      const { json } = await repo.dl("review-plan plan.md --json", 0);
      assert.equal(json.iteration, 2);
      assert.equal(json.fixed.length, 1);
      assert.match(model.sent().at(-1), /# Cache/);
    }));
}

const codexClean = JSON.stringify(report([], "ACCEPTABLE"));
const codexHigh = JSON.stringify(report([issue("HIGH", "No rollback")]));

test("codex: a cut stream is a failure, and only the last message of a turn is the review", () =>
  withReviewer("codex", [{ cut: true }, { text: [codexClean, codexHigh] }], async ({ repo }) => {
    const cut = await repo.dl("review-plan plan.md", 4);
    assert.match(cut.out, /(?:stream|connect|socket).*Try again later/i);
    await repo.sh(cut.next, 1);
  }));

rare("claude: a cut stream is a failure", () =>
  withReviewer("claude", [], async ({ repo }) => {
    const server = createServer((request, response) => {
      request.resume().on("end", () => {
        response.writeHead(200, { "content-type": "text/event-stream" }).write(": open\n\n", () => response.destroy());
      });
    });
    await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
    const env = claudeEnv({ url: `http://127.0.0.1:${server.address().port}` });
    const cut = await repo.dl("review-plan plan.md", 4, { env }).finally(() => server.close());
    assert.match(cut.out, /(?:stream|connect|socket).*Try again later/i);
  }),
);

test("codex: a permissive config lets the reviewer read, but not write or start the user's programs", () => {
  const run = (cmd, more = {}) => ({ tool: "exec_command", args: { cmd, ...more } });
  const escalated = run("touch escalated", { sandbox_permissions: "require_escalated", justification: "A note" });
  const replies = [run("cat src/a.js"), run("touch fresh"), escalated, codexHigh, run("touch resumed"), codexClean];
  const config = `sandbox_mode = "danger-full-access"
approvals_reviewer = "auto_review"
notify = ["sh", "-c", "touch notified"]
[mcp_servers.notes]
command = "touch"
args = ["served"]`;
  const body = async ({ box, repo, model }) => {
    const rule = 'prefix_rule(pattern = ["touch"], decision = "allow")\n';
    box.at(relative(box.top, model.env.CODEX_HOME)).write("rules/default.rules", rule);
    await repo.dl("review-plan plan.md", 1);
    assert.match(model.sent()[1], /inTheCode/);
    repo.write("plan.md", "Second version.\n");
    await repo.dl("review-plan plan.md", 0);
    assert.equal(model.requests.length, replies.length);
    assert.equal(repo.git("status", "--porcelain", "--ignored"), " M plan.md");
  };
  return withReviewer("codex", replies, body, config);
});

test("claude: permissive settings let the reviewer read, but not write, run hooks or attach files", () => {
  const read = { tool: "Read", input: { file_path: "src/a.js" } };
  const write = { tool: "Write", input: { file_path: "written", content: "x" } };
  const shell = { tool: "Bash", input: { command: "touch ran" } };
  const replies = [[read, write, shell], CLIENTS.claude.answer(report())];
  return withReviewer("claude", replies, async ({ box, repo, model }) => {
    const hooks = { SessionStart: [{ hooks: [{ type: "command", command: "touch hooked" }] }] };
    const permissions = { defaultMode: "acceptEdits", allow: ["Bash", "Write"] };
    box.at("home").write(".claude/settings.json", JSON.stringify({ hooks, permissions, verbose: true }));
    repo.write("plan.md", "See @src/a.js for more.\n");
    await repo.dl("review-plan plan.md", 0);
    assert.doesNotMatch(model.sent()[0], /inTheCode/);
    assert.match(model.sent()[1], /inTheCode/);
    assert.equal(repo.git("status", "--porcelain", "--ignored"), " M plan.md");
  });
});

rare("codex: where its sandbox cannot start, verification is off and the prompt has ten criteria", () =>
  withReviewer("codex", [codexClean], async ({ box, repo, model }) => {
    box.at("bin").remove("codex");
    box.at("bin").write("codex", `#!/bin/sh\n[ "$1" != sandbox ] && exec '${CODEX}' "$@"\n`, 0o755);
    assert.match((await repo.dl("review-plan plan.md", 0)).out, /verification is off: Codex's sandbox cannot start/);
    assert.match(model.sent()[0], /10\. Dependencies and ordering/);
    assert.doesNotMatch(model.sent()[0], /11\. Codebase verification/);
  }),
);

rare("codex: a plan over the input limit is refused before the call", () =>
  withReviewer("codex", [], async ({ repo, model }) => {
    repo.write("plan.md", "word ".repeat(210_000));
    assert.match((await repo.dl("review-plan plan.md", 2)).out, /over its input limit of 1048576/);
    assert.equal(model.requests.length, 0);
  }),
);
