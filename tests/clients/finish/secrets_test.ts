// A token that a user, an agent or a command gives us is in nothing that is pushed or sent. All tokens here are invented.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { testWithGitHub } from "../../support/github.ts";
import { test } from "../../support/harness.ts";
import { planOf, reviewWith, startPlan, withPlan } from "../../support/plan.ts";
import { finding } from "../../support/review.ts";
import { makeRepo } from "../../support/sandbox.ts";

const planted = new Map();

/** Each place gets a token of its own, so that a failure names the place. `github_pat_` ones are too long for a line. */
function token(place) {
  const body = createHash("sha512").update(place).digest("hex");
  planted.set(place, body.slice(0, 10));
  return place.includes("long") ? `KEY=${"github"}_pat_${body.slice(0, 82)},,,,,,,,` : `${"ghp"}_${body.slice(0, 36)}`;
}

const PLAN = `---
probes: off
review: { perspectives: [correctness] }
---
# Demo

We sign in with ${token("background")} today.

### Step 1 — Replace ${token("title")}
- **Goal**: stop using ${token("goal")}

### Step 2 — Later
- **Goal**: later
`;

const FINDINGS = [
  finding(`It logs ${token("dismissed finding")}, which fixes #12`),
  finding(`[skip ci] is set, as is the key ${token("follow-up")}`, { scope: "out-of-scope" }),
];

for (const flags of ["", "--squash"]) {
  testWithGitHub(`finish pr ${flags} publishes no token, and no order to GitHub`, async ({ box, github }) => {
    const repo = makeRepo(box);
    github.addRemote(repo, "origin", "team");
    box.at("home").write("output", `${token("output")}\n`);
    const work = await startPlan(repo, PLAN, "--gate 'test=cat ~/output' --gate 'lint=cat ~/output; ! test -e b.js'");

    await work.sh(`dev-loop start && dev-loop block --reason 'Is ${token("task")} still good?'`, 0);
    await work.dl(`answer 1 'No, use ${token("answer")}'`);
    await work.dl("handover");
    assert.ok((await work.dl("start 1")).out.includes(token("answer")), "the agent does not get the answer");
    await work.dl(`note 'Keep ${token("long note")} [CI skip] closes team/r#3'`);

    work.write("b.js", `let b = "${token("file")}";\n`);
    await work.dl(`waive gate:lint --plan-wide --reason 'It rejects ${token("waiver")}. Resolves: #4'`);
    assert.equal((await work.dl("gate --json", 4)).json.objections[0].key, "file:b.js");
    work.write("b.js", "let b = 1;\n");
    await work.dl("gate");
    const [key] = /(?<=\[)[\w:-]+(?=\].*It logs)/.exec((await reviewWith(work, FINDINGS)).out);
    await work.dl(`review --dismiss ${key} --reason '${token("dismissal")} is revoked'`);
    await work.dl("commit");

    await work.dl(`waive review --plan-wide --reason later`);
    await work.doStep({ c: "x" }, 3);
    await work.dl(`reopen 3 --reason 'It lost ${token("reopening")}'`);
    await work.doStep({ c: "y" }, 3);
    await work.dl(`add 'Rotate ${token("added step")}'`);
    await work.doStep({ d: "x" }, 4);
    await work.dl(`defer 2 --reason 'It needs ${token("deferral")}'`);
    work.write(work.planDoc, work.read(work.planDoc).replace("today.", `or ${token("hand edit")} today.`));
    await work.dl(`note 'Last of all ${token("late note")}'`);
    await work.dl(`finish pr ${flags}`);

    const hub = box.at("hub", "team", "r.git");
    const published = `${hub.git("log", "--all", "-p")}${JSON.stringify(github.pulls)}`.replace(/↩\n +/g, "");
    const leaks = [...planted].filter(([, start]) => published.includes(start)).map(([place]) => place);
    assert.deepEqual(leaks, []);
    const messages = hub.git("log", "--all", "--format=%B").replace(/\s+/g, " ");
    assert.match(messages, /Answer: No, use \(hidden secret\)/);
    assert.match(github.pulls[0].body, /A person decided: No, use \(hidden secret\)/);
    assert.match(messages, /\(CI skip\) closes issue team\/r#3/);
    assert.doesNotMatch(messages, /\[(?:skip ci|ci skip)\]|(?:fixes|resolves:) #/i);
    await work.dl("verify");
  });
}

test("a command that holds a token is refused at init and at amend, and one with a variable is not", () =>
  withPlan({}, async ({ repo, work }) => {
    const input = planOf("");
    const refused = await repo.dl(`init --plan - --slug other --gate 'e2e=KEY=${token("gate")} true'`, 2, { input });
    assert.match(refused.out, /gate e2e.*environment variable/);
    await work.dl("amend --plan -", 2, { input: planOf(`- **Check**: \`KEY=${token("check")} true\``, "") });
    await work.dl("amend --plan -", 0, { input: planOf("- **Check**: `psql postgres://app:$PASSWORD@db/app`", "") });
  }));
