// Replays real commits as steps, and prints those that a secret or a withheld file would have stopped.
// Usage: node --import tsx tests/bench/secrets.ts [--commits 100] REPO[@COMMIT]...
import { parseArgs } from "node:util";
import { withheldBetween } from "../../scripts/lib/gates/checks/withheld_files.ts";
import { gitLine } from "../../scripts/lib/system/git.ts";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { commits: { type: "string", default: "100" } },
});

for (const place of positionals) {
  const [, root, newest = "HEAD"] = /^(.*?)(?:@([^@/]+))?$/.exec(place);
  const only = ["--min-parents=1", "--max-parents=1", `--max-count=${values.commits}`];
  const ids = (await gitLine(root)`log ${only} --format=%h ${newest}`).split("\n");
  let stopped = 0;
  for (const id of ids) {
    const objections = await withheldBetween(root, `${id}^`, id);
    if (objections.length > 0) stopped++;
    for (const { message } of objections) console.log(`    ${id}: ${message}`);
  }
  console.log(`${root}: ${stopped} of ${ids.length} commits stopped, from ${ids.at(-1)} to ${ids[0]}`);
}
