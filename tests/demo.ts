// `npm run demo`: takes a small project through a real plan in a temporary folder. It needs no account.
import { bash, workAt } from "./support/plan.ts";
import { finding, reviewerStops } from "./support/review.ts";
import { makeRepo, withSandbox } from "./support/sandbox.ts";

const PLAN = `# Tidy prices

Customers see totals such as 0.30000000000000004. All prices are in dollars.

### Step 1 — Round to cents
- **Goal**: total() never returns a fraction of a cent.

### Step 2 — Format a price
- **Goal**: format(1.5) gives "$1.50".
- **Check**: \`node -e "require('./price.js').format(1)"\`
- **Depends on**: 1
`;

const SUM = "prices.reduce((a, b) => a + b, 0)";
const ROUNDED = totalAs(`Math.round(${SUM} * 100) / 100`);
const FORMAT = 'exports.format = (price) => "$" + price.toFixed(2);\n';
const FORMAT_TEST = testOf("formats", "format(1.5)", '"$1.50"');

function totalAs(expression) {
  return `exports.total = (prices) => ${expression};\n`;
}

function testOf(title, call, expected) {
  const assertion = `require("node:assert").strictEqual(require("./price.js").${call}, ${expected})`;
  return `require("node:test")("${title}", () => ${assertion});\n`;
}

async function show(where, line, code = 0) {
  const { out } = await where.sh(`${line} 2>&1`, code);
  console.log(`\n$ ${line}\n${out.trimEnd()}`);
}

function edit(where, what, files) {
  console.log(`\n# Scripted edit: ${what}`);
  for (const [name, content] of Object.entries(files)) where.write(name, content);
}

/** The reviewer's report reaches the ledger through the real hook, as it does in Claude Code. */
async function review(work, findings) {
  await show(work, "dev-loop review");
  console.log(`\n# Scripted reviewer: ${findings[0]?.summary ?? "no findings"}`);
  const { reviewers } = (await work.dl("review --json")).json;
  for (const reviewer of reviewers) await reviewerStops(work, reviewer, findings);
  await show(work, "dev-loop review", findings.some(({ label }) => label === "must") ? 1 : 0);
}

async function firstStep(work) {
  await show(work, "dev-loop start");
  edit(work, "a new test, and a wrong fix", {
    "cents.test.js": testOf("rounds to cents", "total([0.1, 0.2])", 0.3),
    "price.js": totalAs(`Math.round(${SUM})`),
  });
  await show(work, "dev-loop gate", 1);
  const { decision, text } = await bash(work, "git commit -am 'good enough'");
  console.log(`\n# The agent tries: git commit -am 'good enough'\n# The hook answers: ${decision}\n${text}`);

  edit(work, "a fix that passes the test", { "price.js": totalAs(`Math.floor(${SUM} * 100) / 100`) });
  await show(work, "dev-loop gate");
  await review(work, [finding("Rounds down, so total([0.29]) is 0.28", { file: "price.js", evidence: "Math.floor" })]);
  edit(work, "the right fix", { "price.js": ROUNDED });
  await show(work, "dev-loop gate");
  await review(work, []);
  await show(work, "dev-loop commit");
}

async function secondStep(work) {
  await show(work, "dev-loop start");
  edit(work, "step 2, with a test under a name that the runner does not find", {
    "price.js": ROUNDED + FORMAT,
    "format.spec.js": FORMAT_TEST,
  });
  await show(work, "dev-loop gate");
  work.remove("format.spec.js");
  edit(work, "the test is renamed", { "format.test.js": FORMAT_TEST });
  await show(work, "dev-loop gate");
  const question = { label: "ask", file: "price.js", line: 2, evidence: "price.toFixed(2)" };
  await review(work, [finding("Should a refund read -$1.50 rather than $-1.50?", question)]);
  await show(work, "dev-loop commit");
}

console.log(`The edits and the reviewers' findings in this demo are scripted, since they need a model.
Everything else is the real product: its commands, its hooks, git and the tests.`);

await withSandbox(
  async (box) => {
    const repo = makeRepo(box, { "price.js": totalAs(SUM), "sum.test.js": testOf("adds", "total([1, 2])", 3) }, "shop");
    const work = workAt(repo.path(".worktrees/tidy-prices"), box.env);
    edit(repo, "a plan of two steps", { ".dev-loop/plan.md": PLAN });
    await show(repo, "dev-loop init --plan .dev-loop/plan.md --gate 'test=node --test --test-reporter=spec'");
    await firstStep(work);
    await secondStep(work);
    await show(work, "dev-loop report");
    await show(work, "dev-loop verify --rerun");
    await show(repo, "dev-loop finish merge");
    await show(repo, "git log --oneline");
  },
  { throughTsx: true },
);
