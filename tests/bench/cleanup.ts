// Times `finish merge` on a worktree with many installed files, against `rm -rf` of the same files.
// Usage: node --import tsx tests/bench/cleanup.ts [FILES]
import { mkdirSync, writeFileSync } from "node:fs";
import { withPlan, planOf } from "../support/plan.ts";

const FILES = Number(process.argv[2] ?? 300_000);
const PEAK = `data:text/javascript,process.on("exit",()=>console.error("peak",process.resourceUsage().maxRSS))`;

function install(folder) {
  for (let file = 0; file < FILES; file++) {
    const lib = `${folder}/package-${Math.floor(file / 100)}/lib-${Math.floor(file / 10) % 10}`;
    if (file % 10 === 0) mkdirSync(lib, { recursive: true });
    writeFileSync(`${lib}/${file}.js`, `export default ${file};\n`);
  }
}

async function timed(job) {
  const started = performance.now();
  const result = await job;
  if (result.code !== 0) throw new Error(result.out);
  return { ...result, seconds: ((performance.now() - started) / 1000).toFixed(1) };
}

await withPlan({ files: { ".gitignore": "node_modules\n" }, plan: planOf("") }, async ({ box, repo, work }) => {
  await work.doStep({ b: "x" });
  install(box.at("control").dir);
  const control = await timed(box.at().launch(["rm", "-rf", "control"], { timeout: 900_000 }).ended);

  install(work.path("node_modules"));
  const argv = ["node", "--import", PEAK, `${box.top}/bin/dev-loop`, "finish", "merge"];
  const merge = await timed(repo.launch(argv, { timeout: 900_000, env: { DEV_LOOP_COMPILED: "" } }).ended);
  const megabytes = Math.round(Number(/peak (\d+)/.exec(merge.stderr)[1]) / 1024);
  console.log(`${FILES} files: rm -rf ${control.seconds} s; finish merge ${merge.seconds} s, peak ${megabytes} MB`);
  console.log(work.has(".") ? "The worktree is still there." : "The worktree is gone.");
});
