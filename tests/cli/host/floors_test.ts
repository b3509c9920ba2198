// Where dev-loop cannot run, the first command says why, and the hooks trap nobody.
import assert from "node:assert/strict";
import { floorProblem } from "../../../scripts/lib/system/runtime.cjs";
import { test } from "../../support/harness.ts";
import { bash, withPlan } from "../../support/plan.ts";
import { BIN, findProgram } from "../../support/sandbox.ts";

const PLACES = {
  "an old Node": {
    pretend: 'Object.defineProperty(process.versions, "node", { value: "20.5.1" })',
    says: /needs Node 20\.6 or later, and this is 20\.5\.1/,
  },
  "native Windows": { pretend: 'Object.defineProperty(process, "platform", { value: "win32" })', says: /inside WSL/ },
};

async function assertTrapsNobody(work, env, says) {
  const { stderr, next } = await work.sh(`'${BIN}' start`, 4, { env });
  assert.match(stderr, says);
  assert.ok(next, "there is no Next: line");
  const commit = await bash(work, "git commit -m x", { env });
  assert.equal(commit.decision, undefined);
  assert.match(commit.text, says);
}

for (const [name, { pretend, says }] of Object.entries(PLACES)) {
  test(`on ${name}, a verb says so and a commit goes through`, () =>
    withPlan({}, async ({ box, work }) => {
      assert.equal((await bash(work, "git commit -m x")).decision, "deny");
      box.at().write("pretend.cjs", pretend);
      await assertTrapsNobody(work, { NODE_OPTIONS: `--require ${box.top}/pretend.cjs` }, says);
    }));
}

test("with an old git, a verb says so and a commit goes through", () =>
  withPlan({}, async ({ box, work }) => {
    const script = `#!/bin/sh\n[ "$1" = --version ] && echo git version 2.35.3 || exec '${findProgram("git")}' "$@"\n`;
    box.at("old").write("git", script, 0o755);
    await assertTrapsNobody(
      work,
      { PATH: `${box.top}/old:${box.env.PATH}` },
      /needs git 2\.36 or later, and this is 2\.35/,
    );
  }));

test("in an old Claude Code, a verb warns and goes on", () =>
  withPlan({}, async ({ work }) => {
    const { stderr } = await work.sh(`'${BIN}' status`, 0, { env: { AI_AGENT: "claude-code_2-1-138_agent" } });
    assert.match(stderr, /needs Claude Code 2\.1\.211 or later, and this is 2\.1\.138/);
  }));

test("versions compare by number", () => {
  for (const version of ["git version 2.36.0", "git version 2.100.1", "git version 3.0.0 (Apple Git-1)"]) {
    assert.equal(floorProblem("git", version), undefined, version);
  }
  for (const version of ["git version 2.9.5", "git version 1.99.0", undefined]) {
    assert.match(floorProblem("git", version), /needs git 2\.36/, version);
  }
});

test("in a removed folder, a verb names the cause and the way out", () =>
  withPlan({}, async ({ repo }) => {
    const { stderr, next } = await repo.sh(`mkdir -p a/b && cd a/b && rm -r ../../a && '${BIN}' gate`, 3);
    assert.equal(stderr, "Cannot run here: the shell's folder has been removed\n");
    assert.equal(next, `cd '${repo.dir}'`);
  }));
