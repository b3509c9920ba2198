// `npm run demo`: takes a small project through a real plan in a temporary folder. It needs no account.
import { bash, workAt } from "./support/plan.ts";
import { makeRepo, withSandbox } from "./support/sandbox.ts";

const PLAN = `# Tidy prices

### Step 1 — Round to cents
- **Goal**: total() never returns a fraction of a cent.

### Step 2 — Format a price
- **Goal**: format(1.5) gives "$1.50".
- **Check**: \`node -e "require('./price.js').format(1)"\`
- **Depends on**: 1
`;
const total = (expression) => `exports.total = (prices) => ${expression};\n`;
const SUM = "prices.reduce((a, b) => a + b, 0)";
const ROUNDED = total(`Math.round(${SUM} * 100) / 100`);
const check = (title, call, expected) =>
  `require("node:test")("${title}", () => require("node:assert").strictEqual(require("./price.js").${call}, ${expected}));\n`;

async function show(where, line, code = 0) {
  const { out, next } = await where.sh(`${line} 2>&1`, code);
  console.log(`\n$ ${line}\n${out.trimEnd()}`);
  return next;
}

function edit(where, what, files) {
  console.log(`\n# Canned edit: ${what}`);
  for (const [name, content] of Object.entries(files)) where.write(name, content);
}

console.log(`The edits in this demo are canned, and the review, which needs a model, is off.
Everything else is the real product: its commands, its hook, git and the tests.`);

await withSandbox(
  async (box) => {
    const repo = makeRepo(box, { "price.js": total(SUM), "sum.test.js": check("adds", "total([1, 2])", 3) }, "shop");
    const work = workAt(repo.path(".worktrees/tidy-prices"), box.env);
    edit(repo, "a plan of two steps", { ".dev-loop/plan.md": PLAN });
    await show(
      repo,
      await show(
        repo,
        "dev-loop init --plan .dev-loop/plan.md --gate 'test=node --test --test-reporter=spec' --no-review",
      ),
    );

    edit(work, "a new test, and a wrong fix", {
      "cents.test.js": check("rounds to cents", "total([0.1, 0.2])", 0.3),
      "price.js": total(`Math.round(${SUM})`),
    });
    await show(work, "dev-loop gate", 1);
    const { decision, text } = await bash(work, "git commit -am 'good enough'");
    console.log(`\n# The agent tries: git commit -am 'good enough'\n# The hook answers: ${decision}\n${text}`);

    edit(work, "the right fix", { "price.js": ROUNDED });
    await show(work, await show(work, await show(work, "dev-loop gate")));
    edit(work, "step 2", { "price.js": `${ROUNDED}exports.format = (price) => "$" + price.toFixed(2);\n` });
    await show(work, await show(work, "dev-loop gate"));
    await show(work, await show(work, await show(work, "dev-loop status")));
    await show(repo, "git log --oneline");
  },
  { throughTsx: true },
);
