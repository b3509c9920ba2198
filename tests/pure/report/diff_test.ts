// Reading git's counts and patches for the report's page.
import assert from "node:assert/strict";
import { filesByCommit, linesIn, patchesIn } from "../../../scripts/lib/report/changes.ts";
import { test } from "../../support/harness.ts";

test("renames, binaries and a file that is named like a commit stay with their commit", () => {
  const first = "a".repeat(40);
  const second = "b".repeat(40);
  const commits = filesByCommit(
    [first, "1\t2\t", "old", "new\tname", `-\t-\t${second}`, second, "3\t0\tc", ""].join("\0"),
  );
  assert.deepEqual(commits.get(first), [
    { path: "new\tname", from: "old", added: 1, removed: 2 },
    { path: second, from: undefined, added: 0, removed: 0 },
  ]);
  assert.deepEqual(commits.get(second), [{ path: "c", from: undefined, added: 3, removed: 0 }]);
});

test("lines are numbered, also where their text looks like a patch's header", () => {
  const patch =
    "diff --git a/x b/x\n--- a/x\n+++ b/x\n@@ -7,2 +9,2 @@ f()\n same\n--- old\n+++ new\n\\ No newline at end of file\n";
  assert.deepEqual(linesIn(patch), [
    { kind: "hunk", number: 9, text: "f()" },
    { kind: "same", number: 9, text: "same" },
    { kind: "removed", number: 8, text: "-- old" },
    { kind: "added", number: 10, text: "++ new" },
  ]);
});

test("a file that became a link is one patch, so the files after it keep theirs", () => {
  const part = (name, line) => `diff --git a/${name} b/${name}\n--- a/${name}\n+++ b/${name}\n@@ -1 +1 @@\n${line}\n`;
  const patches = patchesIn(part("x", "-text") + part("x", "+target") + part("y", "+diff --git a/z b/z"));
  const texts = patches.map((patch) => linesIn(patch).flatMap(({ text }) => text || []));
  assert.deepEqual(texts, [["text", "target"], ["diff --git a/z b/z"]]);
});
