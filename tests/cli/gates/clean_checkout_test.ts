// What a clean checkout holds, and what it must not, from one use to the next. No plan is needed for that.
import assert from "node:assert/strict";
import {
  inCleanCheckout,
  pointEnvironmentBack,
  removeCleanCheckout,
} from "../../../scripts/lib/gates/clean/checkout.ts";
import { checkoutOf } from "../../../scripts/lib/system/checkout.cjs";
import { test } from "../../support/harness.ts";
import { commitFiles } from "../../support/plan.ts";
import { makeRepo, withSandbox } from "../../support/sandbox.ts";

const COUNTED = 'echo >> "$HOME/setups"';
const INSTALL = `${COUNTED} && mkdir -p node_modules/dep && echo 1 > node_modules/dep/index.js`;
const PROJECT = { ".gitignore": "node_modules/\ndist/\n.venv/\n.env\n", "package.json": "{}\n", "a.js": "one\n" };

function setEnvironment(variables) {
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, variables);
}

function withRepo(body, files = PROJECT) {
  return withSandbox(async (box) => {
    const ownEnvironment = { ...process.env };
    setEnvironment(box.env);
    const repo = makeRepo(box, files);
    const home = box.at("home");
    const ledger = { setup: null, gateTimeout: 60, gateCommands: {} };
    const ownerAt = ({ dir }) => ({ ...checkoutOf(dir), slug: "demo", ledger, logFolder: home.path("logs") });

    /** Runs a line that must succeed in the clean checkout, and returns what it printed. */
    const clean = (line, treeish = "HEAD", source = repo) =>
      inCleanCheckout(ownerAt(source), treeish, { exact: false }, async (site) => {
        const { log, red } = await site.run({ name: "test", command: line, timeout: 60 });
        assert.equal(red?.output, undefined);
        return home.read(log.slice(home.dir.length)).trim();
      });
    const setups = () => home.read("setups").length;
    const pointBack = () => pointEnvironmentBack(ownerAt(repo));
    const remove = () => removeCleanCheckout(ownerAt(repo));
    await body({ box, repo, ledger, clean, setups, pointBack, remove }).finally(() => setEnvironment(ownEnvironment));
  });
}

const FILES = "find . -name .git -prune -o -type f -print | sort | xargs printf '%s '";

test("it holds the tree, the setup's packages and the included files, and nothing else", () =>
  withRepo(async ({ repo, ledger, clean }) => {
    ledger.setup = INSTALL;
    for (const name of [".env", "dist/old.js", "loose.txt"]) repo.write(name, "x");
    repo.write(".worktreeinclude", ".env\n");
    assert.equal(await clean(FILES), "./.env ./.gitignore ./a.js ./node_modules/dep/index.js ./package.json");
  }));

test("nothing that a gate wrote, and no file of an earlier tree, is there the next time", () =>
  withRepo(async ({ repo, ledger, clean, setups }) => {
    ledger.setup = INSTALL;
    await clean("mkdir dist node_modules/.cache && touch dist/a.js node_modules/.cache/x && chmod 500 dist");
    await clean("echo edited > package.json && git tag mine && test ! -e dist");
    repo.git("mv", "a.js", "b.js");
    repo.git("commit", "-qm", "Rename");
    assert.equal(await clean(FILES), "./.gitignore ./b.js ./node_modules/dep/index.js ./package.json");
    assert.equal(await clean("cat package.json; git tag; git status --porcelain"), "{}");
    assert.equal(repo.git("tag"), "");
    assert.equal(setups(), 1);
  }));

test("the setup runs again when it, a manifest or an included file changes, or when a package is damaged", () =>
  withRepo(async ({ repo, ledger, clean, setups }) => {
    ledger.setup = INSTALL;
    await clean("true");
    const causes = {
      manifest: () => commitFiles(repo, { "sub/package.json": "{}" }),
      command: () => (ledger.setup += " && true"),
      "included file": () => repo.sh("echo .env > .worktreeinclude && touch .env", 0),
      "edited package": () => clean("echo 2 > node_modules/dep/index.js"),
      "git clean": () => clean("git clean -qfdx"),
    };
    for (const [name, cause] of Object.entries(causes)) {
      const before = setups();
      await cause();
      assert.equal(await clean("cat node_modules/dep/index.js"), "1", name);
      assert.equal(setups(), before + 1, name);
    }
  }));

test("a setup that builds runs again for another tree", () =>
  withRepo(async ({ repo, ledger, clean }) => {
    ledger.setup = `${INSTALL} && mkdir -p dist && cp a.js dist/`;
    assert.equal(await clean("cat dist/a.js"), "one");
    commitFiles(repo, { "a.js": "two\n" });
    assert.equal(await clean("cat dist/a.js"), "two");
  }));

test("a setup that installs nothing in the checkout runs in the user's own afterwards, and one that does is spared", () =>
  withRepo(async ({ box, repo, ledger, clean, pointBack, setups }) => {
    ledger.setup = 'pwd > "$HOME/installed"';
    for (const _ of ["first use", "second use"]) {
      await clean('test "$(cat "$HOME/installed")" = "$PWD"');
      await pointBack();
      assert.equal(box.at("home").read("installed").trim(), repo.dir);
    }
    ledger.setup = INSTALL;
    await clean("true");
    await pointBack();
    assert.equal(setups(), 1);
  }));

test("it is a git checkout with the user's history, tags and filters, but none of their worktrees", () =>
  withRepo(async ({ repo, clean }) => {
    repo.git("tag", "-am", "First", "v1.0");
    repo.git("config", "filter.upper.smudge", "tr a-z A-Z");
    repo.git("config", "filter.upper.clean", "tr A-Z a-z");
    commitFiles(repo, { ".gitattributes": "loud filter=upper\n", loud: "hey\n" });
    assert.match(await clean("git describe && git rev-parse main && cat loud"), /^v1\.0-1-g\w+\n\w{40}\nHEY$/);
    assert.equal(repo.git("worktree", "list").split("\n").length, 1);
  }));

test("a tree that is no commit yet is staged on top of HEAD", () =>
  withRepo(async ({ repo, clean }) => {
    repo.write("new.js", "x");
    repo.git("add", "new.js");
    assert.equal(await clean("git status --porcelain", repo.git("write-tree")), "A  new.js");
  }));

test("a submodule is at its commit, pushed or not, and a gitlink that .gitmodules does not list stays empty", () =>
  withRepo(async ({ box, repo, clean }) => {
    const library = makeRepo(box, { "lib.txt": "old\n" }, "library");
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library.dir, "sub");
    repo.git("update-index", "--add", "--cacheinfo", `160000,${library.git("rev-parse", "HEAD")},unlisted`);
    repo.git("commit", "-qm", "Add a submodule");
    assert.equal(await clean("cat sub/lib.txt && ls unlisted && touch sub/junk"), "old");
    commitFiles(repo.at("sub"), { "lib.txt": "unpushed\n" });
    repo.git("commit", "-qm", "Move it", "sub");
    assert.equal(await clean("cat sub/* && git status --porcelain"), "unpushed");
  }));

test("a shallow clone and a SHA-256 repository work too", () =>
  withRepo(async ({ box, repo, clean }) => {
    commitFiles(repo, { "b.js": "x" });
    box.at().git("clone", "-q", "--depth=1", `file://${repo.dir}`, "shallow");
    assert.equal(await clean("git rev-list --count HEAD", "HEAD", box.at("shallow")), "1");
    box.at().git("init", "-q", "--object-format=sha256", "long");
    commitFiles(box.at("long"), { "c.js": "long ids" });
    assert.equal(await clean("git show HEAD:c.js", "HEAD", box.at("long")), "long ids");
  }));

test("it avoids a temporary folder below which packages would be found", () =>
  withRepo(async ({ box, clean, remove }) => {
    box.at("tmp").write("node_modules/leak/index.js", "");
    delete process.env.DEV_LOOP_CHECKOUTS;
    process.env.TMPDIR = box.at("tmp").dir;
    const folder = await clean("! node -e 'require(\"leak\")' 2>/dev/null && pwd");
    await remove();
    assert.ok(!folder.startsWith(process.env.TMPDIR), folder);
  }));

test("the worktree's activated environment does not reach it", () =>
  withRepo(async ({ repo, clean }) => {
    repo.write(".venv/bin/tool", "#!/bin/sh\n", 0o755);
    process.env.PATH = `${repo.path(".venv/bin")}:${process.env.PATH}`;
    await clean("! command -v tool");
  }));

test("the checkout of a repository that is gone is removed when another one is made", () =>
  withRepo(async ({ box, clean }) => {
    const other = makeRepo(box, PROJECT, "other");
    const orphan = await clean("pwd", "HEAD", other);
    box.at().remove("other");
    await clean(`test ! -e '${orphan}'`);
  }));
