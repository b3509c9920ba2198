// Replays real commits as steps that declare nothing, and prints those that a weakened check stops, for someone to judge.
// Usage: node --import tsx tests/bench/false_stops.ts --gate CMD [--setup CMD] [--commits 50] REPO[@COMMIT]
// Where the finder suspects nothing, nothing can stop, so there the gate only runs once to show that it works here.
import { parseArgs } from "node:util";
import { findWeakenings } from "../../scripts/lib/gates/find_weakenings.ts";
import { gitLine } from "../../scripts/lib/system/git.ts";
import { isGreen, replay } from "./replay.ts";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { gate: { type: "string" }, setup: { type: "string" }, commits: { type: "string", default: "50" } },
});
const [, root, newest = "HEAD"] = /^(.*?)(?:@([^@/]+))?$/.exec(positionals[0]);

const total = { replayed: 0, red: 0, suspected: 0, stopped: 0 };
for (const line of (await gitLine(root)`log --min-parents=1 --max-parents=1 '--format=%h %s' ${newest}`).split("\n")) {
  if (total.replayed >= Number(values.commits)) break;
  const [id] = line.split(" ");
  const { suspects } = await findWeakenings({ root, from: `${id}^`, to: id, gates: [values.gate] });
  const result = suspects.length > 0 ? await replay(root, id, values) : await isGreen(root, id, values);
  if (!result) {
    total.red += 1;
    console.log(`${line} [red, left out]`);
    continue;
  }
  total.replayed += 1;
  if (suspects.length === 0) continue;
  total.suspected += 1;
  if (!result.ok) total.stopped += 1;
  console.log(`${line} [${result.ok ? "cleared" : "stopped"}]`);
  for (const { message } of result.ok ? suspects : result.objections) console.log(`    ${message}`);
}
console.log(root, total);
