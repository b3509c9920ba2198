// What must hold of a plan at any moment, judged from outside the product: by git, and by a log that the gate keeps.
import assert from "node:assert/strict";

/** Red while `broken` exists. When green, it logs the exact files that it saw. */
export const WITNESS = `--gate 'test=test ! -e broken && git ls-files -co --exclude-standard -- . ":!.claude" | sort -u | while read f; do test -e "$f" && echo "$(git hash-object "$f") $f"; done | git hash-object --stdin >> "$HOME/passed"'`;

export async function assertDoneStepsVerified(box, work) {
  const { steps } = work.ledger();
  for (const { id, commit } of steps.filter(({ status }) => status === "done")) {
    const { stdout } = await work.sh(
      `git ls-tree -r --format='%(objectname) %(path)' ${commit} | grep -v ' .claude/' | git hash-object --stdin`,
      0,
    );
    assert.ok(
      box.at("home").read("passed").includes(stdout.trim()),
      `step ${id} is done with files that no gate has passed`,
    );
    work.git("merge-base", "--is-ancestor", commit, work.ledger().head);
  }
}

/** A small seeded generator, so that a failing run can be repeated. */
export function seeded(seed) {
  let state = seed;
  return () => (state = (state * 48_271) % 2_147_483_647) / 2_147_483_647;
}
