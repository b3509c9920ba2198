// Counts the reviewers that real commits get in a first round, here and under version 0.1.0's rule.
// Usage: node --import tsx tests/bench/reviewers.ts [--commits 25] REPO[@COMMIT]...
import { parseArgs } from "node:util";
import { pickPerspectives } from "../../scripts/lib/review/rules/perspectives.ts";
import { git } from "../../scripts/lib/system/git.ts";
import { diffOf } from "../../scripts/lib/worktree/diff.ts";
import { ROOT, withSandbox } from "../support/sandbox.ts";

const RELEASED_RULE = "b803229:scripts/rules/review/perspectives.ts";
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { commits: { type: "string", default: "25" } },
});

const released = await withSandbox(async (box) => {
  box.at().write("released.mts", await git(ROOT)`show ${RELEASED_RULE}`);
  return import(box.at().path("released.mts"));
});

const total = { commits: 0, released: 0, now: 0 };
for (const place of positionals) {
  const [, root, newest = "HEAD"] = /^(.*?)(?:@([^@/]+))?$/.exec(place);
  // A bot's version bumps are nobody's steps.
  const log = await git(root)`log --min-parents=1 --max-parents=1 '--format=%h %an' ${newest}`;
  const byPeople = log.split("\n").filter((line) => line && !/\[bot\]|dependabot|renovate/.test(line));
  const ids = byPeople.slice(0, Number(values.commits)).map((line) => line.split(" ")[0]);
  const counts = { commits: ids.length, released: 0, now: 0 };
  for (const id of ids) {
    const { paths, diff } = await diffOf({ root, ledger: { planDoc: "" } } as never, `${id}^`, id);
    counts.released += released.pickPerspectives(paths, diff, []).length;
    counts.now += pickPerspectives(paths, diff, []).length;
  }
  console.log(`${root}, ${ids.at(-1)} to ${ids[0]}:`, counts);
  for (const key of Object.keys(total)) total[key] += counts[key];
}
console.log(total, `ratio ${(total.now / total.released).toFixed(2)}`);
