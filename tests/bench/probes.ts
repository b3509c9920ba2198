// Replays real commits that change code, each as the first step of a plan, and prints what the probes say, for someone to judge.
// Usage: node --import tsx tests/bench/probes.ts --gate CMD [--setup CMD] [--commits 25] REPO[@COMMIT]
import { parseArgs } from "node:util";
import { isLoadableCode } from "../../scripts/lib/gates/rules/probe_files.ts";
import { git, gitList } from "../../scripts/lib/system/git.ts";
import { replay } from "./replay.ts";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { gate: { type: "string" }, setup: { type: "string" }, commits: { type: "string", default: "25" } },
});
const [, root, newest = "HEAD"] = /^(.*?)(?:@([^@/]+))?$/.exec(positionals[0]);

const total = { replayed: 0, red: 0, withProbe: 0, withNotMeasured: 0, byExtraRuns: {} };
for (const line of (await git(root)`log --min-parents=1 --max-parents=1 '--format=%h %s' ${newest}`)
  .trim()
  .split("\n")) {
  if (total.replayed >= Number(values.commits)) break;
  const [id] = line.split(" ");
  if (!(await gitList(root)`diff-tree -r -z --name-only ${id}^ ${id}`).some(isLoadableCode)) continue;
  const result = await replay(root, id, values);
  console.log(`${line} [${result ? `${result.extraRuns} extra runs` : "red, left out"}]`);
  if (!result) {
    total.red += 1;
    continue;
  }
  for (const { kind, message } of result.probes) console.log(`    ${kind}: ${message}`);
  for (const reason of result.notMeasured) console.log(`    ${reason}`);
  total.replayed += 1;
  total.withProbe += Math.sign(result.probes.length);
  total.withNotMeasured += Math.sign(result.notMeasured.length);
  total.byExtraRuns[result.extraRuns] = (total.byExtraRuns[result.extraRuns] ?? 0) + 1;
}
console.log(root, total);
