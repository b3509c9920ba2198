// When a worktree is removed, only what git or a command can make again goes with it.
import assert from "node:assert/strict";
import { test } from "../../support/harness.ts";
import { LEDGER, planOf, withPlan } from "../../support/plan.ts";

/** The files that were saved, but for dev-loop's own logs. */
async function savedFiles(repo) {
  const { stdout } = await repo.sh(
    "cd .git/dev-loop/archive/*-files && find . -type f ! -path './.dev-loop/*' | sort",
    0,
  );
  return stdout.split("\n").filter(Boolean);
}

test("what the setup and the gates made goes, and what someone wrote is saved, whatever the folder's name", () => {
  const files = { ".gitignore": "build/\nmade/\nvendored/\n" };
  const gate = "mkdir -p made && touch made/output made/edited";
  const flags = `--no-review --setup 'mkdir -p vendored/a && touch vendored/a/x' --gate 'test=${gate}'`;
  return withPlan({ files, flags, plan: planOf("") }, async ({ repo, work }) => {
    await work.doStep({ b: "x", "src/build/steps.js": "mine", "vendored/a/patch": "mine" });
    await work.dl("finish");
    work.write("made/edited", "mine");
    await work.dl("finish discard --yes");
    assert.deepEqual(await savedFiles(repo), ["./made/edited", "./src/build/steps.js", "./vendored/a/patch"]);
    assert.ok(!work.has("."), "the worktree is still there");
  });
});

test("what a filter hides from git is saved, and so is a name that is not UTF-8", () => {
  const files = { ".gitattributes": "notebook filter=strip\n", ".gitignore": "*.bin\n", notebook: "cell\n", same: "x" };
  const before = (repo) => repo.git("config", "filter.strip.clean", "sed /^output/d");
  return withPlan({ files, before, plan: planOf("") }, async ({ repo, work }) => {
    await work.sh("echo mine > $(printf 'caf\\351.bin') && touch same", 0);
    await work.doStep({ notebook: "cell 2\noutput\n" });
    await work.dl("finish merge");
    assert.deepEqual(await savedFiles(repo), ["./caf\ufffd.bin", "./notebook"]);
  });
});

test("a folder that the main checkout only links to is no copy", () =>
  withPlan({ files: { ".gitignore": "data\n" } }, async ({ repo, work }) => {
    work.write("data/only", "mine");
    await repo.sh(`ln -s '${work.path("data")}' data`, 0);
    await work.dl("finish discard --yes");
    assert.deepEqual(await savedFiles(repo), ["./data/only"]);
  }));

test("an ignored file of over 2 GiB is moved, and a copy of the main checkout's is not saved again", () =>
  withPlan({ files: { ".gitignore": "*.db\n" } }, async ({ repo, work }) => {
    await work.sh(`node -e 'fs.ftruncateSync(fs.openSync("large.db", "w"), 2.2e9)'`, 0);
    for (const checkout of [repo, work]) checkout.write("same.db", "same");
    await work.dl("finish discard --yes");
    assert.deepEqual(await savedFiles(repo), ["./large.db"]);
  }));

test("package folders and tagged caches go, unless git tracks a file there or the name is only a word", () => {
  const files = { ".gitignore": "node_modules\ntarget\nvendor\n", "php/composer.json": "{}", ".next/kept": "x" };
  return withPlan({ files }, async ({ repo, work }) => {
    const tag = "Signature: 8a477f597d28d172789f06886806bc55\n";
    for (const path of ["node_modules/a/x", "php/vendor/x", "target/x", "vendor/x"]) work.write(path, "x");
    work.write("target/CACHEDIR.TAG", tag);
    await work.sh("mkdir .venv .next/vendor && echo '*' > .venv/.gitignore && echo mine > .next/vendor/x", 0);
    const { out } = await work.dl("finish discard --yes");
    assert.deepEqual(await savedFiles(repo), ["./.next/vendor/x", "./vendor/x"]);
    assert.match(out, /holds \d+ kB/);
  });
});

test("a file that was saved while a gate ran is kept, and so is one that the clean checkout only has a copy of", () => {
  const files = { ".gitignore": "data/\n.env\n", ".worktreeinclude": ".env\n" };
  // Only the worktree has a ledger, so this stands for a person who saves a file there during the gate.
  const flags = `--no-review --setup 'mkdir -p data' --gate 'test=! test -e ${LEDGER} || echo mine > data/labels'`;
  const before = (repo) => repo.write(".env", "mine");
  return withPlan({ files, flags, before, plan: planOf("") }, async ({ repo, work }) => {
    await work.doStep({ b: "x" });
    await work.dl("finish");
    repo.remove(".env");
    await work.dl("finish discard --yes");
    assert.deepEqual(await savedFiles(repo), ["./.env", "./data/labels"]);
  });
});

test("discard keeps what only git's own files hold: an autostash, and a version that is only staged", () =>
  withPlan({ files: { a: "a\n" } }, async ({ repo, work }) => {
    await work.doStep({ b: "x" });
    await work.sh("echo stashed > a && git rebase --autostash --exec false HEAD~", 1);
    await work.sh("echo staged > c && git add c && echo later > c", 0);
    const { out } = await work.dl("finish discard --yes");
    assert.equal(repo.git("show", `${/refs\S+autostash-\w+/.exec(out)}:a`), "stashed");
    assert.equal(repo.git("show", `${/refs\S+staged-\w+/.exec(out)}:c`), "staged");
  }));
