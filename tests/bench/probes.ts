// Replays real commits that change code, each as the first step of a plan, and prints what the probes say, for someone to judge.
// Usage: node --import tsx tests/bench/probes.ts --gate CMD [--setup CMD] [--commits 25] REPO[@COMMIT]
// The gate runs with this shell's PATH, but in a scratch HOME.
import { parseArgs } from "node:util";
import { isLoadableCode } from "../../scripts/lib/gates/rules/probe_files.ts";
import { git, gitLine, gitList } from "../../scripts/lib/system/git.ts";
import { command } from "../../scripts/lib/system/rules/text.ts";
import { planOf, startPlan } from "../support/plan.ts";
import { withSandbox } from "../support/sandbox.ts";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { gate: { type: "string" }, setup: { type: "string" }, commits: { type: "string", default: "25" } },
});
const [, root, newest = "HEAD"] = /^(.*?)(?:@([^@/]+))?$/.exec(positionals[0]);
const gitDir = await gitLine(root)`rev-parse --absolute-git-dir`;
const setup = values.setup ? ["--setup", values.setup] : [];
const flags = command("--no-review", "--current-tree", "--gate", `test=pwd >> "$HOME/runs"; ${values.gate}`, ...setup);

/** Undefined where the commit's own gate is red here, so that no probe runs. */
function replay(id) {
  return withSandbox(async (box) => {
    box.env.PATH += `:${process.env.PATH}`;
    const repo = box.at("repo");
    const checkOut = (commit) => {
      const line = command("git", `--git-dir=${gitDir}`, "--work-tree=.", "read-tree", "--reset", "-u", commit);
      return repo.sh(line, 0, { env: { GIT_INDEX_FILE: box.at().path("index") } });
    };
    box.at().git("init", "-q", "repo");
    await checkOut(`${id}^`);
    await repo.sh("git add -Af && git commit -qm Begin", 0);
    const work = await startPlan(repo, planOf(""), flags);
    await work.dl("start");
    await checkOut(id);
    box.at("home").write("runs", "");
    const { json } = await work.sh("dev-loop gate --json", undefined, { timeout: 900_000 });
    if (!json.gates?.every(({ outcome }) => outcome !== "failed")) return undefined;
    const folders = box.at("home").read("runs").trim().split("\n");
    return { ...json, extraRuns: folders.filter((folder) => folder !== repo.dir).length };
  });
}

const total = { replayed: 0, red: 0, withProbe: 0, withNotMeasured: 0, byExtraRuns: {} };
for (const line of (await git(root)`log --min-parents=1 --max-parents=1 '--format=%h %s' ${newest}`)
  .trim()
  .split("\n")) {
  if (total.replayed >= Number(values.commits)) break;
  const [id] = line.split(" ");
  if (!(await gitList(root)`diff-tree -r -z --name-only ${id}^ ${id}`).some(isLoadableCode)) continue;
  const result = await replay(id);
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
