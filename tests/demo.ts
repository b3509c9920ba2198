// `npm run demo`: takes a small project through a one-off and a plan, in a temporary folder. It needs no account.
import { bash, workAt } from "./support/plan.ts";
import { finding, ranEntries, reviewerStops } from "./support/review.ts";
import { makeRepo, withSandbox } from "./support/sandbox.ts";

const SETTINGS = "gates:\n  test: node --test --test-reporter=spec\n";
const PLAN = `# Show prices

Customers see bare numbers such as 1.5.

### Step 1 — Format a price
- **Goal**: format(1.5) gives "$1.50".

### Step 2 — Print a total
- **Success criteria**:
  - [ ] \`node total.js 1 2\` prints $3.00
  - [ ] with --euro it prints €3.00
- **Verification**: run total.js with some prices.
- **Depends on**: 1
`;

const SUM = "prices.reduce((a, b) => a + b, 0)";
const ROUNDED = totalAs(`Math.round(${SUM} * 100) / 100`);
const FORMAT = 'exports.format = (price, sign = "$") => sign + price.toFixed(2);\n';
const FORMAT_TEST = testOf("formats", "format(1.5)", '"$1.50"');

function programThatPrints(expression) {
  return `const { format, total } = require("./price.js");
const sign = process.argv.includes("--euro") ? "€" : "$";
const prices = process.argv.slice(2).map(Number).filter(Number.isFinite);
console.log(${expression});
`;
}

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

/** The reports reach the ledger through the real hook, as they do in Claude Code. */
async function reviewAndCommit(work, findings = [], criteria = []) {
  console.log(`\n# Scripted reviewer: ${findings[0]?.summary ?? "no findings"}`);
  const [reviewer] = (await work.dl("review --json")).json.reviewers;
  await reviewerStops(work, reviewer, JSON.stringify({ perspective: "correctness", findings, criteria }));
  await show(work, "dev-loop commit", findings.length > 0 ? 3 : 0);
}

async function oneOff(repo) {
  await show(repo, "dev-loop one-off 'Round totals to cents'");
  edit(repo, "a new test, and a wrong fix", {
    "cents.test.js": testOf("rounds to cents", "total([0.1, 0.2])", 0.3),
    "price.js": totalAs(`Math.round(${SUM})`),
  });
  await show(repo, "dev-loop gate", 1);
  const { decision, text } = await bash(repo, "git commit -am 'good enough'");
  console.log(`\n# The agent tries: git commit -am 'good enough'\n# The hook answers: ${decision}\n${text}`);

  edit(repo, "a fix that passes the test", { "price.js": totalAs(`Math.floor(${SUM} * 100) / 100`) });
  await show(repo, "dev-loop gate");
  const roundsDown = finding("Rounds down, so total([0.29]) is 0.28", { file: "price.js", evidence: "Math.floor" });
  await reviewAndCommit(repo, [roundsDown]);
  edit(repo, "the right fix", { "price.js": ROUNDED });
  await show(repo, "dev-loop gate");
  await reviewAndCommit(repo);
}

async function steps(work) {
  await show(work, "dev-loop start");
  edit(work, "step 1, with a test under a name that the runner does not find", {
    "price.js": ROUNDED + FORMAT,
    "format.spec.js": FORMAT_TEST,
  });
  await show(work, "dev-loop gate");
  work.remove("format.spec.js");
  edit(work, "the test is renamed", { "format.test.js": FORMAT_TEST });
  await show(work, "dev-loop gate");
  await reviewAndCommit(work, [], [{ id: "1.1", met: true, evidence: "format.test.js" }]);

  await show(work, "dev-loop start");
  edit(work, "step 2, with a flag that is parsed and ignored", {
    "total.js": programThatPrints("format(total(prices))"),
  });
  await show(work, "dev-loop gate");
  await reviewAndCommit(work);
}

/** The scripted tester really runs its commands, and compares what they print. */
async function tryThePlan(work, code) {
  await show(work, "dev-loop review --branch");
  const [reviewer, tester] = (await work.dl("review --branch --json")).json.reviewers;
  const calls = [];
  const criteria = [];
  for (const [id, command, expected] of [
    ["2.1", "node total.js 1 2", "$3.00"],
    ["2.2", "node total.js --euro 1 2", "€3.00"],
  ]) {
    const printed = (await work.sh(command, 0)).stdout.trim();
    console.log(`\n# Scripted tester: ${command} prints ${printed}`);
    calls.push(...ranEntries(command, printed));
    criteria.push({ id, command, met: printed === expected, evidence: `it prints ${printed}` });
  }
  await reviewerStops(work, reviewer, []);
  await reviewerStops(work, { ...tester, calls }, JSON.stringify({ perspective: "tester", findings: [], criteria }));
  await show(work, "dev-loop review --branch", code);
}

console.log(`The edits, the reviewers and the tester in this demo are scripted, since they need a model.
Everything else is the real product: its commands, its hooks, git and the tests.`);

await withSandbox(
  async (box) => {
    const files = {
      ".dev-loop.yml": SETTINGS,
      "price.js": totalAs(SUM),
      "sum.test.js": testOf("adds", "total([1, 2])", 3),
    };
    const repo = makeRepo(box, files, "shop");
    await oneOff(repo);

    const work = workAt(repo.path(".worktrees/show-prices"), box.env);
    edit(repo, "a plan of two steps", { ".dev-loop/plan.md": PLAN });
    await show(repo, "dev-loop init --plan .dev-loop/plan.md");
    await steps(work);
    await tryThePlan(work, 1);
    await show(work, "dev-loop finish merge", 4);

    await show(work, "dev-loop add 'Use the euro sign' --now");
    edit(work, "the flag takes effect", { "total.js": programThatPrints("format(total(prices), sign)") });
    await show(work, "dev-loop gate");
    await reviewAndCommit(work);
    await tryThePlan(work, 0);
    await show(work, "dev-loop report");
    await show(repo, "dev-loop finish merge");
    await show(repo, "git log --oneline");
  },
  { throughTsx: true },
);
