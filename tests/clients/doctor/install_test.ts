// Every way of installing gives a working plugin. These download packages, so all but two run in `npm run test:long` only.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, existsSync } from "node:fs";
import { CLAUDE, claudeEnv, runClaude } from "../../support/claude.ts";
import { LONG, test } from "../../support/harness.ts";
import { GATE, planOf } from "../../support/plan.ts";
import { makeRepo, ROOT, withSandbox } from "../../support/sandbox.ts";

const HOSTILE = {
  "tsconfig.json": '{"compilerOptions":{"baseUrl":".","paths":{"yaml":["./yaml.ts"]}}}',
  "yaml.ts": "throw 1",
};
const npmSetting = (name) => execFileSync("npm", ["config", "get", name], { encoding: "utf8" }).trim();

/** A sandbox with a copy of the project that has no packages, under a path with a space. */
function withSource(body) {
  return withSandbox(async (box) => {
    const source = box.at("dev loop");
    const files = execFileSync("git", ["ls-files", "-co", "--exclude-standard", "-z", ":!tests"], {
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

async function assertWorksInClaude(repo, pluginDirs) {
  const turns = [`dev-loop init --plan ~/plan.md ${GATE} --current-tree`, "git commit --allow-empty -m x"].map(
    (command) => ({ tool: "Bash", input: { command } }),
  );
  const [init, commit] = (
    await runClaude(repo, { prompt: "/step", pluginDirs, args: ["--allowedTools", "Bash"], turns })
  ).toolResults;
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
  for (const kind of ["folder", "git"]) {
    test(`it works from a ${kind} marketplace`, () =>
      withSource(async ({ source, repo }) => {
        // Claude Code takes no file: URL, so git is told to read this address from the folder.
        const url = "https://marketplace.invalid/dev-loop.git";
        repo.git("config", "--global", `url.file://${source.dir}.insteadOf`, url);
        await plugin(repo, "marketplace", "add", kind === "git" ? url : source.dir);
        await plugin(repo, "install", "dev-loop@dev-loop-marketplace");
        assert.equal(/installing its packages/.test(await assertWorksInClaude(repo, [])), kind === "folder");
      }));
  }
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
