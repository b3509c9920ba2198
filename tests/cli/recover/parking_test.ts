// Parked edits come back exactly, and their ref goes only then.
import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { test } from "../../support/harness.ts";
import { commitFiles, withPlan } from "../../support/plan.ts";

const LINES = "1\n2\n3\n4\n5\n6\n";
const parkedRefs = (work) => work.git("for-each-ref", "refs/dev-loop");

function withAttribute(attribute, settings) {
  const before = (repo) => {
    for (const [key, value] of Object.entries(settings)) repo.git("config", key, value);
    commitFiles(repo, { ".gitattributes": `file ${attribute}\n`, file: LINES });
  };
  return { before };
}

const OURS = withAttribute("merge=ours", { "merge.ours.driver": "true" });
const FILTERS = {
  "strips lines": withAttribute("filter=f", { "filter.f.clean": "sed /^output/d" }),
  "stores one opaque line": withAttribute("filter=f", {
    "filter.f.clean": "tr '\\n' ,",
    "filter.f.smudge": "tr , '\\n'",
  }),
};

test("a merge driver that keeps one side drops no parked edit", () =>
  withPlan(OURS, async ({ repo, work }) => {
    await work.sh("dev-loop start && echo mine >> file", 0);
    commitFiles(repo, { file: `base\n${LINES}` });
    await work.dl("sync");
    assert.equal(work.read("file"), `base\n${LINES}mine\n`);
    assert.equal(parkedRefs(work), "");
  }));

test("where parked edits conflict, the ref is kept and named", () =>
  withPlan(OURS, async ({ repo, work }) => {
    await work.sh("dev-loop start && echo mine >> file", 0);
    commitFiles(repo, { file: `${LINES}base\n` });
    const [, ref] = /also stay under (\S+),/.exec((await work.sh("dev-loop sync")).out);
    assert.equal(work.git("show", `${ref}:file`), `${LINES}mine`);
    assert.match(work.read("file"), /<{7}[^]*base[^]*mine/);
  }));

for (const [what, project] of Object.entries(FILTERS)) {
  test(`under a filter that ${what}, parked edits are merged with the base's`, () =>
    withPlan(project, async ({ repo, work }) => {
      await work.sh("dev-loop start && printf 'mine\\noutput\\n' >> file", 0);
      commitFiles(repo, { file: `base\n${LINES}` });
      await work.dl("sync");
      assert.equal(work.read("file"), `base\n${LINES}mine\noutput\n`);
      assert.equal(parkedRefs(work), "");
    }));
}

test("line endings, modes, deletions and a file that became a folder come back as they were", () =>
  withPlan({ files: { ".gitattributes": "* text=auto\n", gone: "x", file: "x" } }, async ({ work }) => {
    await work.sh("dev-loop start && rm gone file", 0);
    work.write("file/mixed", "a\r\nb\n", 0o600);
    await work.dl("defer 1 --reason later");
    assert.equal(work.read("file"), "x");
    await work.dl("start 1");
    assert.equal(work.read("file/mixed"), "a\r\nb\n");
    assert.equal(statSync(work.path("file/mixed")).mode & 0o777, 0o600);
    assert.ok(!work.has("gone"), "the deleted file is back");
  }));

test("edits that 0.1.0 parked come back: a ref, and a shelf with ignored files only", () =>
  withPlan({}, async ({ repo, work }) => {
    const ref = "refs/dev-loop/demo/parked-1-0123456";
    await work.sh("dev-loop defer 1 --reason later && echo mine >> a.txt && echo data/ > .gitignore", 0);
    await work.sh(
      `git add a.txt .gitignore && git update-ref ${ref} $(git commit-tree -p HEAD -m x $(git write-tree))`,
      0,
    );
    work.git("reset", "-q", "--hard");
    repo.write(".git/dev-loop/parked/demo/parked-1-0123456/data/x", "shelved");
    work.editLedger((ledger) => (ledger.steps[0].parked = ref));
    await work.dl("start 1");
    assert.equal(work.read("a.txt"), "a\nmine\n");
    assert.equal(work.read("data/x"), "shelved");
    assert.equal(parkedRefs(work), "");
  }));

test("a step whose parked ref was deleted still starts, and the copies are named", () =>
  withPlan({}, async ({ work }) => {
    await work.sh("dev-loop start && echo mine > b && dev-loop defer 1 --reason later", 0);
    work.git("update-ref", "-d", work.ledger().steps[0].parked);
    const [, shelf] = /Copies of their files are in (.*)/.exec((await work.dl("start 1")).out);
    await work.sh(`grep mine '${shelf}/b'`, 0);
  }));

test("a version that is only staged is kept", () =>
  withPlan({}, async ({ repo, work }) => {
    await work.sh("dev-loop start && echo staged > c && git add c && echo later > c", 0);
    commitFiles(repo, { theirs: "x" });
    const { out } = await work.dl("sync");
    assert.equal(work.git("show", `${/refs\S+staged-\w+/.exec(out)}:c`), "staged");
    assert.equal(work.read("c"), "later\n");
  }));

test("a name that is not UTF-8 is refused before anything is parked", () =>
  withPlan({}, async ({ repo, work }) => {
    await work.sh("dev-loop start && echo mine > $(printf 'caf\\351')", 0);
    commitFiles(repo, { theirs: "x" });
    assert.match((await work.dl("sync", 4)).out, /not UTF-8\. A person renames caf/);
    await work.sh("mv caf* cafe && dev-loop sync && grep mine cafe", 0);
  }));
