// What `init` does about Claude Code settings that git would not put in the worktree.
import assert from "node:assert/strict";
import { test } from "../../support/harness.ts";
import { withPlan } from "../../support/plan.ts";

const SHARED = ".claude/settings.json";
const LOCAL = ".claude/settings.local.json";
const SCRIPT = ".claude/hooks/check.sh";
const SETTINGS = { permissions: { deny: ["Edit(/migrations/**)"] }, hooks: { Stop: [] } };

function writeSettings(repo) {
  repo.write(SHARED, JSON.stringify(SETTINGS));
  repo.write(SCRIPT, "#!/bin/sh\n", 0o755);
}

test("an ignored .claude/ is copied with its hook scripts, and enters no commit", () =>
  withPlan({ files: { ".gitignore": ".claude/\n" }, before: writeSettings }, async ({ work }) => {
    assert.deepEqual(JSON.parse(work.read(SHARED)), SETTINGS);
    await work.sh(SCRIPT, 0);
    await work.doStep({ b: "x" });
    assert.equal(work.git("ls-files", SHARED, SCRIPT), "");
  }));

test("uncommitted rules hold as local settings, and init names the hooks that cannot", () =>
  withPlan({ before: writeSettings }, async ({ repo, work }) => {
    assert.deepEqual(JSON.parse(work.read(LOCAL)), { permissions: SETTINGS.permissions });
    assert.match(work.said, /Warning: the hooks in .* not under `dev-loop run`.*check\.sh/);
    await work.doStep({ b: "x" });
    assert.equal(work.git("ls-files", LOCAL), "");
    assert.match(repo.git("status", "--porcelain", "-uall"), /settings\.json/);
  }));

test("committed settings need no copy and no word", () =>
  withPlan({ files: { [SHARED]: JSON.stringify(SETTINGS) } }, async ({ work }) => {
    assert.ok(!work.has(LOCAL), "a copy was made");
    assert.doesNotMatch(work.said, /settings\.json/);
  }));
