// What a verb prints depends on who reads it.
import assert from "node:assert/strict";
import { test } from "../../support/harness.ts";
import { ROOT, makeRepo, withSandbox } from "../../support/sandbox.ts";

const IN_CLAUDE = { env: { CLAUDECODE: "1" } };

/** `body` gets a repository, and the command of a verb that runs `code`. */
function withVerb(code, body) {
  return withSandbox((box) => {
    const imports = `import { cli, done, progress, say } from "${ROOT}/scripts/lib/system/cli.ts";`;
    box.at().write("talk.mts", `${imports}\ncli(import.meta.url, {});\n${code}`);
    return body(makeRepo(box), `node --import '${import.meta.resolve("tsx")}' '${box.top}/talk.mts'`);
  });
}

function findings(count, exit) {
  return `for (let n = 1; n <= ${count}; n++) say("finding " + n + " ".padEnd(90, ".")); done("true", {}, ${exit});`;
}

test("a long failure is saved whole, and printed as its first and last lines", () =>
  withVerb(findings(150, 1), async (repo, verb) => {
    const { stdout } = await repo.sh(verb, 1, IN_CLAUDE);
    assert.ok(stdout.length < 10_000, `${stdout.length} characters`);
    assert.match(stdout, /^finding 1 [^]*\nfinding 150 .*\nNext: true\n$/);
    const [, from, file] = /from line (\d+), in (.*)\]/.exec(stdout);
    assert.match(stdout, new RegExp(`finding ${from} .*\n\\[Too long`));
    assert.equal((await repo.sh(`wc -l < '${file}'`)).stdout.trim(), "150");
    assert.equal(repo.git("status", "--porcelain"), "");
  }));

test("a success of that length is printed whole, since Claude Code keeps it", () =>
  withVerb(findings(150, 0), async (repo, verb) => {
    assert.equal((await repo.sh(verb, 0, IN_CLAUDE)).stdout.match(/finding/g).length, 150);
  }));

test("a pipe, a file, JSON and a reader outside Claude Code get all of it", () =>
  withVerb(findings(400, 1), async (repo, verb) => {
    const results = {
      pipe: await repo.sh(`${verb} | cat`, 0, IN_CLAUDE),
      file: await repo.sh(`${verb} > out; cat out`, 0, IN_CLAUDE),
      json: await repo.sh(`${verb} --json`, 1, IN_CLAUDE),
      outside: await repo.sh(verb, 1),
    };
    for (const [reader, { stdout }] of Object.entries(results)) {
      assert.equal(stdout.match(/finding/g).length, 400, reader);
    }
  }));

const TEN_MINUTES = `for (let second = 0; second <= 600; second += 15) {
  process.uptime = () => second;
  progress(String(second));
}`;

test("off a terminal, ten minutes of work print three signs of life", () =>
  withVerb(TEN_MINUTES, async (repo, verb) => {
    assert.equal((await repo.sh(verb, 0)).stderr, "30\n120\n480\n");
  }));

test("a terminal gets every sign of life", () =>
  withVerb(`process.stderr.isTTY = true;\n${TEN_MINUTES}`, async (repo, verb) => {
    assert.equal((await repo.sh(verb, 0)).stderr.trim().split("\n").length, 41);
  }));
