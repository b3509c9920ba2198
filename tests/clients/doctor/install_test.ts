// Every way of installing gives a working plugin. These download packages, so all but two run in `npm run test:long` only.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, existsSync } from "node:fs";
import { call, CLAUDE, claudeEnv, runClaude } from "../../support/claude.ts";
import { LONG, test } from "../../support/harness.ts";
import { GATE, planOf } from "../../support/plan.ts";
import { makeRepo, ROOT, withSandbox } from "../../support/sandbox.ts";

const ID = "dev-loop@dev-loop-marketplace";
const HOSTILE = {
  "tsconfig.json": '{"compilerOptions":{"baseUrl":".","paths":{"yaml":["./yaml.ts"]}}}',
  "yaml.ts": "throw 1",
};
const npmSetting = (name) => execFileSync("npm", ["config", "get", name], { encoding: "utf8" }).trim();

/** A sandbox with a copy of the project that has no packages, under a path with a space. */
function withSource(body) {
  return withSandbox(async (box) => {
    const source = box.at("dev loop");
    const files = execFileSync("git", ["ls-files", "-co", "--exclude-standard", "-z"], {
      cwd: ROOT,
      encoding: "utf8",
    }).split("\0");
    for (const file of files.filter((name) => name && existsSync(`${ROOT}/${name}`))) {
      cpSync(`${ROOT}/${file}`, source.path(file));
    }
    await source.sh("git init -q && git add -A && git commit -qm copy", 0);
    Object.assign(box.env, {
      npm_config_cache: npmSetting("cache"),
      npm_config_registry: npmSetting("registry"),
      npm_config_prefer_offline: "true",
    });
    if (npmSetting("cafile") !== "null") box.env.npm_config_cafile = npmSetting("cafile");
    box.at("bin").remove("dev-loop");
    box.at("home").write("plan.md", planOf(""));
    return body({ box, source, repo: makeRepo(box, HOSTILE) });
  });
}

/** No model is called, so the address leads nowhere. */
async function plugin(where, ...args) {
  const { code, out } = await where.launch([CLAUDE, "plugin", ...args], {
    env: claudeEnv({ url: "http://127.0.0.1:1" }),
  }).ended;
  assert.equal(code, 0, out);
}

/** Claude Code takes no file: URL, so git is told to read this address from the folder. */
async function addGitMarketplace(repo, source) {
  const url = "https://marketplace.invalid/dev-loop.git";
  repo.git("config", "--global", `url.file://${source.dir}.insteadOf`, url);
  await plugin(repo, "marketplace", "add", url);
}

function megabytesIn(folder) {
  return parseInt(execFileSync("du", ["-sm", folder], { encoding: "utf8" }));
}

async function runInstalled(where, turns) {
  return (await runClaude(where, { prompt: "/step", pluginDirs: [], turns, approve: () => true })).toolResults;
}

async function assertWorksInClaude(repo, pluginDirs) {
  const lines = [`dev-loop init --plan ~/plan.md ${GATE} --current-tree`, "git commit --allow-empty -m x"];
  const args = ["--allowedTools", "Bash"];
  const { toolResults } = await runClaude(repo, { prompt: "/step", pluginDirs, args, turns: lines.map(call.bash) });
  const [init, commit] = toolResults;
  assert.match(init.text, /Next: dev-loop start 1/);
  assert.match(commit.text, /only a verified step/);
  return init.text;
}

test("the manifests are valid, and with --plugin-dir the packages are installed once, whatever the user's tsconfig says", () =>
  withSource(async ({ source, repo }) => {
    await plugin(source, "validate", ".");
    assert.match(await assertWorksInClaude(repo, [source.dir]), /installing its packages/);
    assert.equal((await repo.sh(`'${source.dir}/bin/dev-loop' status`, 0)).stderr, "");
  }));

test("a verb runs by hand through tsx, whatever the user's tsconfig says", () =>
  withSandbox(async (box) => {
    const line = `'${ROOT}/node_modules/.bin/tsx' --tsconfig /dev/null '${ROOT}/scripts/init.ts' --plan - --gate 'env=test -z "$TSX_TSCONFIG_PATH"'`;
    assert.match((await makeRepo(box, HOSTILE).sh(line, 0, { input: planOf("") })).out, /Baseline env: green/);
  }));

if (LONG) {
  test("it works from a folder marketplace", () =>
    withSource(async ({ source, repo }) => {
      await plugin(repo, "marketplace", "add", source.dir);
      await plugin(repo, "install", ID);
      assert.match(await assertWorksInClaude(repo, []), /installing its packages/);
    }));

  for (const scope of ["user", "project"]) {
    test(`installed for the ${scope} from git, it stays under 40 MB and takes a plan to its merge`, () =>
      withSource(async ({ box, source, repo }) => {
        await addGitMarketplace(repo, source);
        const started = Date.now();
        await plugin(repo, "install", ID, "--scope", scope);
        const megabytes = megabytesIn(box.at("home/.claude/plugins/cache").dir);
        console.log(`NOTE the install is ${megabytes} MB, and took ${(Date.now() - started) / 1000} s`);
        assert.ok(megabytes < 40, `${megabytes} MB`);

        const worktree = repo.at(".worktrees/demo");
        const begin = [call.bash(`dev-loop init --plan ~/plan.md ${GATE} --no-review`), call.next];
        const step = [call.enterWorktree(worktree.dir), call.write(worktree.path("b")), call.next, call.next];
        const first = await runInstalled(repo, [...begin, ...step]);
        assert.doesNotMatch(first[0].text, /installing its packages/);
        // A second session, launched in the worktree, has the plugin too.
        const finish = [call.bash("git commit --allow-empty -m x"), call.bash("dev-loop finish"), call.next];
        const [commit, ...rest] = await runInstalled(worktree, finish);
        assert.match(commit.text, /only a verified step/);
        assert.deepEqual(
          [...first, ...rest].filter(({ isError }) => isError),
          [],
        );
        assert.equal(repo.read("b"), "x\n");
      }));
  }

  test("the terminal command follows a real plugin update", () =>
    withSource(async ({ source, repo }) => {
      await addGitMarketplace(repo, source);
      await plugin(repo, "install", ID);
      await runInstalled(repo, [call.bash("dev-loop install")]);
      await source.sh(`sed -i 's/"version": "[^"]*"/"version": "9.9.9"/' package.json .claude-plugin/plugin.json`, 0);
      source.git("commit", "-qam", "Release");
      await plugin(repo, "marketplace", "update");
      await plugin(repo, "update", ID);
      assert.match((await repo.sh("~/.local/bin/dev-loop help", 0)).stdout, /^dev-loop 9\.9\.9/);
    }));

  for (const [kind, from] of Object.entries({
    "npm pack": '"./$(npm pack --silent)"',
    "a git URL": '"git+file://$HOME/source"',
  })) {
    test(`it works from ${kind}`, () =>
      withSource(async ({ box, source, repo }) => {
        await source.sh(
          `ln -s "$PWD" ~/source && npm install -g --ignore-scripts --allow-git=all --prefix '${box.top}' ${from}`,
          0,
        );
        assert.doesNotMatch(await assertWorksInClaude(repo, [box.at("lib/node_modules/dev-loop").dir]), /installing/);
      }));
  }
}
