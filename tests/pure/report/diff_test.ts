// Reading git's counts and patches for the report's page.
import assert from "node:assert/strict";
import { filesIn, linesIn, patchesIn } from "../../../scripts/lib/report/changes.ts";
import { test } from "../../support/harness.ts";

test("renames, binaries and a name with a tab are read from git's counts", () => {
  assert.deepEqual(filesIn(["1\t2\t", "old", "new\tname", "-\t-\timage", ""].join("\0")), [
    { path: "new\tname", from: "old", added: 1, removed: 2 },
    { path: "image", from: undefined, added: 0, removed: 0 },
  ]);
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
