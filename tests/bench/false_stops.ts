// Replays real commits as steps with an empty plan, and prints what would have stopped them, for someone to label.
// Usage: node --import tsx tests/bench/false_stops.ts [--commits 40] [--gate CMD]... REPO[@COMMIT]...
import { parseArgs } from "node:util";
import { findWeakenings } from "../../scripts/lib/gates/find_weakenings.ts";
import { git } from "../../scripts/lib/system/git.ts";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { commits: { type: "string", default: "40" }, gate: { type: "string", multiple: true, default: [] } },
});
const gates = Object.fromEntries(values.gate.map((command) => [command, command]));

for (const place of positionals) {
  const [, root, newest = "HEAD"] = /^(.*?)(?:@([^@/]+))?$/.exec(place);
  const only = ["--min-parents=1", "--max-parents=1", `--max-count=${values.commits}`];
  const commits = (await git(root)`log ${only} '--format=%h %s' ${newest}`).trim().split("\n");
  const ids = commits.map((commit) => commit.split(" ")[0]);
  let stopped = 0;
  for (const [index, id] of ids.entries()) {
    const { stops } = await findWeakenings({ root, from: `${id}^`, to: id, ignore: [], gates, stepText: "" });
    if (stops.length === 0) continue;
    stopped++;
    console.log(commits[index]);
    for (const { file, line, message } of stops) console.log(`    ${file}:${line} ${message}`);
  }
  console.log(`${root}: ${stopped} of ${ids.length} commits stopped, from ${ids.at(-1)} to ${ids[0]}\n`);
}
