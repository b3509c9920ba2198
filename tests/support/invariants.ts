// What must hold of a plan at any moment, judged from outside the product: by git, and by a log that the gate keeps.
import assert from "node:assert/strict";

/** Prints one hash for the working files, without dev-loop's own. */
const HASH_FILES = `git ls-files -co --exclude-standard -- . ":!.claude" | sort -u | while read f; do if test -e "$f"; then echo "$(git hash-object "$f") $f"; fi; done | git hash-object --stdin`;

/** Red while `broken` exists. When green, it logs the exact files that it saw. */
export const WITNESS = `--gate 'test=test ! -e broken && ${HASH_FILES} >> "$HOME/passed"'`;

export async function filesIn(work) {
  return (await work.sh(HASH_FILES, 0)).stdout.trim();
}

/** `reviewed` holds each `filesIn` that a reviewer has passed, where review is on; `waived` the keys that a person has waived. */
export async function assertDoneStepsVerified(box, work, { reviewed, waived } = { reviewed: null, waived: new Set() }) {
  const { steps, head } = work.ledger();
  // An amended commit that a person has adopted is marked as such, and claims nothing.
  for (const { id, commit } of steps.filter(({ status, amended }) => status === "done" && !amended)) {
    const listing = `git ls-tree -r --format='%(objectname) %(path)' ${commit} | grep -v ' .claude/'`;
    const files = (await work.sh(`${listing} | git hash-object --stdin`, 0)).stdout.trim();
    const message = work.git("log", "-1", "--format=%B", commit);
    const isWaived = (key) => waived.has(key) && message.includes(`Dev-Loop-Waiver: ${key}: `);
    const gated = box.at("home").read("passed").includes(files);
    assert.ok(gated || isWaived("gate:test"), `step ${id} is done with files that no gate has passed`);
    assert.ok(
      !reviewed || reviewed.has(files) || isWaived("review"),
      `step ${id} is done with files that nobody has reviewed`,
    );
    work.git("merge-base", "--is-ancestor", commit, head);
  }
}

/** A small seeded generator, so that a failing run can be repeated. */
export function seeded(seed) {
  let state = seed;
  return () => (state = (state * 48_271) % 2_147_483_647) / 2_147_483_647;
}
