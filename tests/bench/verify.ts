// Times `verify` on 1,000 commits against 100 of the same history. Each commit changes a source file and adds a test.
import { spawnSync } from "node:child_process";
import { planOf } from "../support/plan.ts";
import { BIN, makeRepo, withSandbox } from "../support/sandbox.ts";

const ROUNDS = 3;
const PLAN = ".claude/dev-plans/demo.md";

/** For `git fast-import`. The commits name no tree, which costs `verify` the same work. */
function history(count) {
  const data = (text) => `data ${Buffer.byteLength(text)}\n${text}\n`;
  const plan = `---\ngates: { test: npm test }\n---\n${planOf(...Array(20).fill(""))}`;
  const commits = Array.from({ length: count }, (_, index) => [
    "commit refs/heads/work\ncommitter Test <test@example.invalid> 1900000000 +0000\n",
    data(`Step ${index}\n\nDev-Loop-Plan: ${PLAN}\nDev-Loop-Step: ${(index % 20) + 1}`),
    index === 0 ? `from refs/heads/main\nM 644 inline ${PLAN}\n${data(plan)}` : "",
    `M 644 inline src/${index % 50}.js\n${data(`export const value = ${index};`)}`,
    `M 644 inline test/${index % 50}.test.js\n${data(testsUpTo(Math.floor(index / 50)))}`,
  ]);
  return commits.flat().join("");
}

function testsUpTo(last) {
  return Array.from({ length: last + 1 }, (_, index) => `test("case ${index}", () => {});`).join("\n");
}

await withSandbox(
  async (box) => {
    const repo = makeRepo(box, { "package.json": '{"scripts":{"test":"node --test"}}' });
    await repo.sh("git fast-import --quiet", 0, { input: history(1000) });
    const seconds = (range) => {
      const started = performance.now();
      const options = { cwd: repo.dir, env: repo.env, encoding: "utf8" };
      const { status, stdout, stderr } = spawnSync(process.execPath, [BIN, "verify", range], options);
      if (status !== 0) throw new Error(`verify failed:\n${stdout}${stderr}`);
      return (performance.now() - started) / 1000;
    };
    const rounds = Array.from({ length: ROUNDS }, () => ({
      few: seconds("main..work~900"),
      many: seconds("main..work"),
    }));
    const median = (size) => rounds.map((round) => round[size]).sort((a, b) => a - b)[ROUNDS >> 1];
    const ratio = (median("many") / median("few")).toFixed(1);
    console.log(
      `verify: 1,000 commits take ${ratio} times what 100 take (${median("few").toFixed(1)} s). Target: ≤ 15`,
    );
  },
  { throughTsx: true },
);
