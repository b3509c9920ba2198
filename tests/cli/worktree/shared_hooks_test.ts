// A plan leaves the git hooks that all checkouts share, and the user's staging, as they were.
import assert from "node:assert/strict";
import { test } from "../../support/harness.ts";
import { GATE, withPlan } from "../../support/plan.ts";

const HOOK = "#!/bin/sh\nexit 0\n";

test("hooks that the setup points at the worktree are put back", () => {
  const setup = `hooks=$(git rev-parse --git-path hooks)
    for name in pre-commit commit-msg; do echo "exec '$PWD/.venv/checker'" > "$hooks/$name"; done
    git config core.hooksPath "$PWD/.husky"`;
  const before = (repo) => repo.write(".git/hooks/pre-commit", HOOK, 0o755);
  const flags = `${GATE} --no-review --setup 'sh setup.sh'`;
  return withPlan({ files: { "setup.sh": setup }, before, flags }, async ({ repo }) => {
    assert.equal(repo.read(".git/hooks/pre-commit"), HOOK);
    assert.ok(!repo.has(".git/hooks/commit-msg"));
    await repo.sh("test -x .git/hooks/pre-commit && ! git config core.hooksPath", 0);
  });
});
