// `dev-loop install`, and what `doctor` says of other copies.
import assert from "node:assert/strict";
import { test } from "../../support/harness.ts";
import { hook, withPlan } from "../../support/plan.ts";
import { withSandbox } from "../../support/sandbox.ts";

const SETTINGS = ".claude/settings.json";
const COMMAND = "~/.local/bin/dev-loop";

/** A plugin that only prints its version, recorded as Claude Code records an install or an update. */
function installVersion(home, version) {
  const plugin = home.at(".claude/plugins/cache/dev-loop-marketplace/dev-loop", version);
  plugin.write(".claude-plugin/plugin.json", JSON.stringify({ name: "dev-loop", version }));
  plugin.write("bin/dev-loop", `#!/usr/bin/env node\nconsole.log("${version}", ...process.argv.slice(2));`, 0o755);
  plugin.write("hooks/launch.cjs", `console.log("${version}", process.argv[2]);`);
  const plugins = { "dev-loop@dev-loop-marketplace": [{ scope: "user", installPath: plugin.dir, version }] };
  home.write(".claude/plugins/installed_plugins.json", JSON.stringify({ version: 2, plugins }));
  return plugin;
}

test("the terminal command and the status line work, and follow a plugin update", () =>
  withPlan({}, async ({ box, work }) => {
    const home = box.at("home");
    assert.match((await work.dl("install")).out, /not on your PATH/);
    const { command } = JSON.parse(home.read(SETTINGS)).statusLine;
    const input = JSON.stringify({ cwd: work.dir });
    assert.equal((await work.sh(command, 0, { input })).stdout, "demo 0/2 · step 1 next\n");
    assert.equal((await work.sh(`${COMMAND} start`, 0)).next, "dev-loop gate");

    installVersion(home, "9.9.9");
    assert.equal((await work.sh(`${COMMAND} gate --json`, 0)).stdout, "9.9.9 gate --json\n");
    assert.equal((await work.sh(command, 0, { input })).stdout, "9.9.9 status_line\n");
  }));

test("installing twice and removing leaves the user's settings as they were written", () =>
  withSandbox(async (box) => {
    const home = box.at("home");
    const settings = '{\n  "model": "opus",\n  "env": {\n    "A": "1"\n  }\n}\n';
    home.write(SETTINGS, settings);
    await home.sh("dev-loop install && dev-loop install && dev-loop install --remove", 0);
    assert.equal(home.read(SETTINGS), settings);
    assert.equal((await home.sh("ls -A .local/bin .claude")).stdout, ".claude:\nsettings.json\n\n.local/bin:\n");
  }));

test("the user's own status line stays, and one that 0.1.0 proposed is replaced", () =>
  withSandbox(async (box) => {
    const home = box.at("home");
    const afterInstalling = async (command) => {
      home.write(SETTINGS, JSON.stringify({ statusLine: { type: "command", command } }));
      await home.dl("install");
      return JSON.parse(home.read(SETTINGS)).statusLine.command;
    };
    assert.equal(await afterInstalling("my-line"), "my-line");
    assert.match(await afterInstalling("node '/a b/0.1.0/hooks/launch.cjs' status_line"), /terminal_command/);
  }));

test("broken settings and another program of that name are refused, and left alone", () =>
  withSandbox(async (box) => {
    const home = box.at("home");
    home.write(SETTINGS, "{ oops");
    assert.match((await home.dl("install", 4)).out, /Cannot read .*settings\.json/);
    assert.equal(home.read(SETTINGS), "{ oops");
    home.remove(SETTINGS);
    home.write(".local/bin/dev-loop", "mine");
    assert.match((await home.dl("install", 4)).out, /exists, and this command did not make it/);
    assert.equal(home.read(".local/bin/dev-loop"), "mine");
  }));

test("doctor proves the guards, and names a second copy", () =>
  withSandbox(async (box) => {
    const home = box.at("home");
    installVersion(home, "9.9.9");
    const { stdout } = await home.dl("doctor");
    assert.equal(stdout.match(/^ok .*: answers (?:deny|ask)$/gm).length, 5);
    assert.match(stdout, /^warn copies: .*also 9\.9\.9 at /m);
  }));

test("a session is told of an older copy that runs in place of the plugin", () =>
  withPlan({}, async ({ box, work }) => {
    const old = installVersion(box.at("home"), "0.1.0");
    const { text } = await hook(work, "session_start", {}, { env: { PATH: `${old.path("bin")}:${box.env.PATH}` } });
    assert.match(text, /is dev-loop 0\.1\.0, and runs in place of this plugin/);
  }));
