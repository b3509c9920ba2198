// `npm run bench`: times hooks and verbs as ratios within one run, and measures the context that the plugin adds.
// Every contestant of a table runs once per round, so a noisy moment hits them all. Figures are ratios of medians.
import { spawnSync } from "node:child_process";
import { availableParallelism, cpus } from "node:os";
import { markdownTable } from "../../scripts/lib/system/rules/text.ts";
import { contextBytes } from "../support/claude.ts";
import { planOf, startPlan } from "../support/plan.ts";
import { BIN, makeRepo, ROOT, withSandbox } from "../support/sandbox.ts";

const ROUNDS = 41;
const LOOP_ROUNDS = 7;
const FLAGS = "--no-review --gate noop=true";
const DETAIL = "- **Success criteria**:\n  - [ ] a criterion of the usual length, which a reviewer can check\n".repeat(
  3,
);

function node(where, args, input = "") {
  const { status, stdout, stderr } = spawnSync(process.execPath, args, {
    cwd: where.dir,
    env: where.env,
    input,
    encoding: "utf8",
  });
  if (status !== 0 || /hook failed/.test(stdout)) throw new Error(`${args.join(" ")} failed:\n${stdout}${stderr}`);
  return stderr;
}

function hook(where, name, tool_input) {
  return () =>
    node(where, [`${ROOT}/hooks/launch.cjs`, name], JSON.stringify({ cwd: where.dir, session_id: "A", tool_input }));
}

/** Each contestant's median time. The first round only fills the caches. */
function race(contestants, rounds) {
  const times = Object.fromEntries(Object.keys(contestants).map((name) => [name, []]));
  for (let round = 0; round <= rounds; round++) {
    for (const [name, run] of Object.entries(contestants)) {
      const started = performance.now();
      run(round);
      if (round > 0) times[name].push(performance.now() - started);
    }
  }
  return Object.fromEntries(Object.entries(times).map(([name, all]) => [name, all.sort((a, b) => a - b)[rounds >> 1]]));
}

async function planIn(box, name, fileCount, stepCount) {
  const files = Array.from({ length: fileCount }, (_, index) => [`src/${index % 500}/${index}.js`, `// ${index}\n`]);
  const repo = makeRepo(box, Object.fromEntries(files), name);
  return startPlan(repo, planOf(...Array(stepCount).fill(DETAIL)), FLAGS);
}

async function inMidStep(box, stepCount) {
  const work = await planIn(box, `steps-${stepCount}`, 50, stepCount);
  await work.sh("dev-loop start && touch edited", 0);
  return {
    work,
    edit: hook(work, "guard_edit", { file_path: work.path("edited") }),
    commit: hook(work, "guard_bash", { command: "git status" }),
    status: () => node(work, [BIN, "status"]),
  };
}

function oneStep(work) {
  return (round) => {
    node(work, [BIN, "start"]);
    work.write("src/0/0.js", `// round ${round}\n`);
    for (const verb of ["gate", "commit"]) node(work, [BIN, verb]);
  };
}

function verdict(value, target) {
  if (!target) return "";
  return value > target ? `≤ ${target} MISSED` : `≤ ${target}`;
}

await withSandbox(
  async (box) => {
    box.at("home").git("config", "--global", "gc.auto", "0");
    const bare = makeRepo(box);
    const short = await inMidStep(box, 50);
    const long = await inMidStep(box, 500);
    bare.write("empty.cjs", "");
    const time = race(
      {
        node: () => node(bare, ["empty.cjs"]),
        noPlan: hook(bare, "guard_bash", { command: "git status" }),
        line: hook(short.work, "status_line"),
        edit: short.edit,
        edit500: long.edit,
        commit: short.commit,
        commit500: long.commit,
        status: short.status,
        status500: long.status,
      },
      ROUNDS,
    );
    const loop = race(
      { small: oneStep(await planIn(box, "small", 50, 10)), large: oneStep(await planIn(box, "large", 50_000, 10)) },
      LOOP_ROUNDS,
    );
    const peak = "data:text/javascript,process.on('exit', () => console.error(process.resourceUsage().maxRSS / 1024))";
    const megabytes = Number(node(short.work, ["--import", peak, BIN, "status"]).trim().split("\n").at(-1));
    const context = await contextBytes(short.work);

    const rows = [
      ["a hook where no plan exists", time.noPlan / time.node, 1.2],
      ["the edit guard in a plan", time.edit / time.node, 1.3],
      ["the commit guard on git status", time.commit / time.node, 1.6],
      ["the status line, before the gates have run", time.line / time.node],
      ["dev-loop status", time.status / time.node, 13],
      ["dev-loop status, peak MB", megabytes, 150],
      ["start, gate and commit: 50,000 files against 50", loop.large / loop.small, 3],
      ["status: 500 steps against 50", time.status500 / time.status, 2],
      ["the edit guard: 500 steps against 50", time.edit500 / time.edit, 2],
      ["the commit guard: 500 steps against 50", time.commit500 / time.commit, 2],
      ["context, always on, bytes", context.always, 2500],
      ["context, more for /step, bytes", context.step, 4000],
    ];
    const cells = rows.map(([work, value, target]) => [
      work,
      value.toFixed(value < 50 ? 2 : 0),
      verdict(value, target),
    ]);
    console.log(
      `Node ${process.version}, ${availableParallelism()} × ${cpus()[0]?.model}. An empty node run takes ${time.node.toFixed(0)} ms.\n`,
    );
    console.log(markdownTable(["Work", "Measured", "Target"], cells));
  },
  { throughTsx: true },
);
