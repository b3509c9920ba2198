// What gates see and may do in the worktree: git's index, the environment, the setup, and files that move under them.
import assert from "node:assert/strict";
import { rare, test } from "../../support/harness.ts";
import { commitFiles, LEDGER, planOf, withPlan } from "../../support/plan.ts";
import { makeRepo, until } from "../../support/sandbox.ts";

const withGate = (line, { setup = null } = {}) => ({
  plan: `---\ngates: ${JSON.stringify({ test: line })}\nsetup: ${JSON.stringify(setup)}\n---\n${planOf("", "")}`,
  flags: "--no-review",
});

for (const line of ["test ! -e bad | tail -1", "test ! -e bad\ntrue", "test ! -e bad &> /dev/null"]) {
  test(`the gate ${JSON.stringify(line)} fails when its command does`, () =>
    withPlan(withGate(line), async ({ work }) => {
      await work.sh("dev-loop start && touch bad", 0);
      await work.dl("gate", 1);
    }));
}

test("git's index holds the step's tree while gates run, and the user's own staging afterwards", () => {
  const files = { "a.txt": "a\n", gone: "x\n" };
  return withPlan({ files, ...withGate('git grep --cached "" > "$HOME/seen"') }, async ({ box, work }) => {
    await work.sh("dev-loop start && echo staged > a.txt && git add a.txt && echo later > a.txt && rm gone", 0);
    await work.sh("echo n > new && echo p > promised && git add -N promised", 0);
    const before = work.git("status", "--porcelain=v2");
    await work.dl("gate");
    assert.equal(box.at("home").read("seen"), "a.txt:later\nnew:n\npromised:p\n");
    assert.equal(work.git("status", "--porcelain=v2"), before);
  });
});

test("a gate's own repositories are not redirected by the caller's git variables", () =>
  withPlan(
    withGate('git init -q "$HOME/own" && cd "$HOME/own" && test -z "$(git ls-files)"'),
    async ({ repo, work }) => {
      await work.sh("dev-loop start && touch b", 0);
      await work.dl("gate", 0, { env: { GIT_DIR: repo.path(".git"), GIT_INDEX_FILE: repo.path(".git/index") } });
    },
  ));

const PAUSED = `pause() { touch "$HOME/$1"; until test -e "$HOME/$1-done"; do sleep 0.05; done; }
test -e "$HOME/armed" || exit 0
pause before; grep -q ok a.txt; code=$?; pause after; exit $code`;

for (const [how, change] of [
  ["an edit", "echo bad > a.txt"],
  ["a deletion", "rm a.txt"],
]) {
  test(`stashing ${how} while a gate reads the files gives no pass`, () =>
    withPlan({ files: { "a.txt": "ok\n", "g.sh": PAUSED }, ...withGate("sh g.sh") }, async ({ box, work }) => {
      const home = box.at("home");
      await work.sh(`dev-loop start && ${change} && touch "$HOME/armed"`, 0);
      const gate = work.launch(["dev-loop", "gate"]);
      for (const [moment, line] of Object.entries({ before: "git stash -q", after: "git stash pop -q" })) {
        await until(() => home.has(moment));
        await work.sh(`${line} && touch "$HOME/${moment}-done"`, 0);
      }
      const { code, out } = await gate.ended;
      assert.match(out, /Files changed while the gates ran, and changed back/);
      assert.equal(code, 1);
    }));
}

rare("a generator that writes the same bytes again passes, and costs an extra run only once", () =>
  withPlan(withGate('echo a > a.txt && git diff --exit-code && echo >> "$HOME/runs"'), async ({ box, work }) => {
    await work.doStep({ b: "x" });
    box.at("home").remove("runs");
    await work.doStep({ c: "x" });
    assert.equal(box.at("home").read("runs").length, 1);
  }),
);

const INSTALLED = {
  files: { ".gitignore": "node_modules/\n", "package.json": "1\n", "package-lock.json": "1\n" },
  ...withGate("cmp package.json node_modules/version", {
    setup:
      'grep -q "[0-9]" package.json && mkdir -p node_modules && tee node_modules/version package-lock.json < package.json',
  }),
};

test("the setup runs first after a manifest changes, and the lockfile that it updates is committed", () =>
  withPlan(INSTALLED, async ({ work }) => {
    await work.sh("dev-loop start && echo 2 > package.json", 0);
    assert.match((await work.dl("gate")).out, /Ran the setup first/);
    work.write("b", "x");
    assert.doesNotMatch((await work.dl("gate")).out, /setup/);
    await work.dl("commit");
    assert.equal(work.git("show", "HEAD:package-lock.json"), "2");
  }));

test("a failed setup stops the gates, which waiving it does not pass, and it runs again when the change is undone", () =>
  withPlan(INSTALLED, async ({ work }) => {
    await work.sh("dev-loop start && echo broken > package.json", 0);
    const { out } = await work.dl("gate", 1);
    assert.match(out, /^setup: FAILED/m);
    assert.match(out, /^test: not run$/m);
    await work.dl("waive gate:setup --reason offline");
    await work.dl("commit", 3);
    await work.sh("dev-loop waive --undo gate:setup && git checkout -q package.json && touch b", 0);
    assert.match((await work.dl("gate")).out, /Ran the setup first/);
  }));

test("the setup runs first when a merge brings another manifest", () =>
  withPlan(INSTALLED, async ({ repo, work }) => {
    await work.doStep({ b: "x" });
    commitFiles(repo, { "package.json": "3\n" });
    assert.match((await work.dl("sync")).out, /Ran the setup first/);
    assert.equal(work.git("status", "--porcelain"), "");
  }));

test("a link that leaves the repository is withheld, even one that leads nowhere, and a link within it is not", () =>
  withPlan({}, async ({ repo, work }) => {
    await work.sh(`dev-loop start && ln -s '${repo.dir}' main && ln -s ../nowhere up && ln -s a.txt inside`, 0);
    const { out } = await work.dl("gate", 4);
    assert.deepEqual(out.match(/(?<=\[file:)\w+/g), ["main", "up"]);
  }));

test("a gate that runs git clean -fdx takes neither the ledger, the plan, its log nor the step's new files", () =>
  withPlan(withGate("test ! -e new || { git clean -qfdx && echo cleaned && test -e new; }"), async ({ work }) => {
    await work.sh("dev-loop start && touch new", 0);
    const [{ logs }] = (await work.dl("gate --json")).json.gates;
    assert.equal(work.read(logs[0].slice(work.dir.length)), "cleaned\n");
    for (const path of [LEDGER, work.planDoc, "new"]) assert.ok(work.has(path), path);

    work.write(".dev-loop/draft.md", "mine");
    await work.sh("touch more && dev-loop gate && dev-loop commit", 0);
    assert.equal(work.read(".dev-loop/draft.md"), "mine");
  }));

rare("a gitlink that .gitmodules does not list stops neither init, sync nor finish", () => {
  const before = (repo, box) => {
    const library = makeRepo(box, undefined, "library");
    box.at("home").git("config", "--global", "protocol.file.allow", "always");
    repo.git("submodule", "add", "-q", library.dir, "sub");
    repo.git("update-index", "--add", "--cacheinfo", `160000,${library.git("rev-parse", "HEAD")},unlisted`);
    repo.git("commit", "-qm", "Add gitlinks");
  };
  return withPlan(
    { before, plan: planOf(""), flags: "--no-review --gate 'test=cat sub/a.txt'" },
    async ({ repo, work }) => {
      await work.doStep({ b: "x" });
      repo.git("update-index", "--add", "--cacheinfo", `160000,${repo.git("rev-parse", "HEAD")},another`);
      repo.git("commit", "-qm", "Add one more");
      assert.match((await work.dl("finish")).out, /The gates ran in a clean checkout/);
    },
  );
});

test("a waiver is offered on the second failure in a row, and only then", () =>
  withPlan({}, async ({ work }) => {
    await work.sh("dev-loop start && touch broken", 0);
    assert.doesNotMatch((await work.dl("gate", 1)).out, /waive/);
    assert.match((await work.dl("gate", 1)).out, /a person can waive gate:test/);
    assert.doesNotMatch((await work.dl("gate", 1)).out, /waive/);
  }));

test("the gates after a red one do not run, and a waiver of that one does not pass them", () => {
  const flags = `--no-review --gate 'lint=! test -e broken' --gate 'test=echo >> "$HOME/runs"'`;
  return withPlan({ flags }, async ({ box, work }) => {
    await work.sh("dev-loop start && touch broken && rm ~/runs", 0);
    const { gates, objections } = (await work.dl("gate --json", 1)).json;
    assert.deepEqual([gates.map(({ outcome }) => outcome), objections.length], [["failed", "skipped"], 1]);
    await work.dl("waive gate:lint --reason later");
    await work.dl("commit", 3);
    assert.ok(!box.at("home").has("runs"));
    await work.sh("dev-loop gate && dev-loop commit && test -e ~/runs", 0);
  });
});

test("a pass after a failure on the same files is a doubt, unless the gate's retries allow for it", async () => {
  for (const retries of [0, 1]) {
    await withPlan(withGate({ run: '! rm "$HOME/fail" 2>/dev/null', retries }), async ({ work }) => {
      await work.sh("dev-loop start && touch b ~/fail; dev-loop gate; dev-loop gate && dev-loop commit", 0);
      assert.match(work.message(), /^Dev-Loop-Gate: test: flaky/m);
      const { needsYou } = (await work.dl("report --json")).json;
      assert.equal(JSON.stringify(needsYou).includes("flaky:test"), retries === 0);
    });
  }
});

test("where checkouts share a CARGO_TARGET_DIR, each site gets its own", () =>
  withPlan(withGate('echo "$CARGO_TARGET_DIR" >> "$HOME/targets"'), async ({ box, work }) => {
    box.at("home").remove("targets");
    const env = { CARGO_TARGET_DIR: "/shared" };
    await work.sh("dev-loop start && rm a.txt && dev-loop gate", 0, { env });
    const targets = box.at("home").read("targets").trim().split("\n");
    assert.equal(new Set([...targets, "/shared"]).size, 3);
  }));

test("a gate's fix runs first, and only the step's own files keep its changes", () => {
  const gate = { run: "! grep -q messy b", fix: "sed -i s/messy/tidy/ a b && touch stray" };
  return withPlan({ files: { a: "messy\n", b: "" }, ...withGate(gate) }, async ({ work }) => {
    await work.doStep({ b: "messy\n" });
    assert.deepEqual([work.read("a"), work.git("show", "HEAD:b")], ["messy\n", "tidy"]);
    assert.equal(work.git("status", "--porcelain"), "");
  });
});
