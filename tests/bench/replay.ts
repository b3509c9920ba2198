// Plays a real commit in a sandbox: as the first step of a plan, or with its gate alone.
// The gate runs with this shell's PATH, but in a scratch HOME.
import { gitLine } from "../../scripts/lib/system/git.ts";
import { command } from "../../scripts/lib/system/rules/text.ts";
import { planOf, startPlan } from "../support/plan.ts";
import { withSandbox } from "../support/sandbox.ts";

const LONG_WAIT = { timeout: 900_000 };

function withFilesOf(root, body) {
  return withSandbox(async (box) => {
    box.env.PATH += `:${process.env.PATH}`;
    const gitDir = await gitLine(root)`rev-parse --absolute-git-dir`;
    const repo = box.at("repo");
    const checkOut = (commit) => {
      const line = command("git", `--git-dir=${gitDir}`, "--work-tree=.", "read-tree", "--reset", "-u", commit);
      return repo.sh(line, 0, { env: { GIT_INDEX_FILE: box.at().path("index") } });
    };
    box.at().git("init", "-q", "repo");
    return body({ box, repo, checkOut });
  });
}

export function isGreen(root, id, { gate, setup = "true" }) {
  return withFilesOf(root, async ({ repo, checkOut }) => {
    await checkOut(id);
    return (await repo.sh(`${setup} && ${gate}`, undefined, LONG_WAIT)).code === 0;
  });
}

/** The JSON of `dev-loop gate`. Undefined where the commit's own gate is red here. */
export function replay(root, id, { gate, setup = "" }) {
  return withFilesOf(root, async ({ box, repo, checkOut }) => {
    await checkOut(`${id}^`);
    await repo.sh("git add -Af && git commit -qm Begin", 0);
    const flags = ["--no-review", "--current-tree", "--gate", `test=pwd >> "$HOME/runs"; ${gate}`];
    const work = await startPlan(repo, planOf(""), command(...flags, ...(setup ? ["--setup", setup] : [])));
    await work.dl("start");
    await checkOut(id);
    box.at("home").write("runs", "");
    const { json } = await work.sh("dev-loop gate --json", undefined, LONG_WAIT);
    if (!json.gates?.every(({ outcome }) => outcome !== "failed")) return undefined;
    const folders = box.at("home").read("runs").trim().split("\n");
    return { ...json, extraRuns: folders.filter((folder) => folder !== repo.dir).length };
  });
}
