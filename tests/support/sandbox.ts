// A scratch folder with a HOME and an environment of its own, and ways to run programs in it.
// Nothing of this machine's environment gets in, and its PATH holds no model client unless a test adds one.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url)).replace(/\/$/, "");
export const BIN = join(ROOT, "bin", "dev-loop");

const TOOLS =
  `bash cat chmod cmp cp cut diff dirname env false find git grep head id ln ls make mkdir mktemp mv npm npx printf ps
  readlink rm sed seq sh sleep sort ssh-keygen tail tar tee timeout touch tr true uname wc which xargs yes`.split(
    /\s+/,
  );

export function findProgram(name) {
  const candidates = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, name));
  return candidates.find((path) => fs.existsSync(path));
}

/**
 * Runs `body` with a fresh sandbox, and removes it afterwards.
 * Verbs run from the product's cache, since tsx would add a second to each of the suite's thousands of calls.
 */
export async function withSandbox(body, { throughTsx = process.env.TEST_TSX === "1" } = {}) {
  const top = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "dl-test-")));
  const env = {
    PATH: join(top, "bin"),
    HOME: join(top, "home"),
    TMPDIR: tmpdir(),
    DEV_LOOP_CHECKOUTS: join(top, "checkouts"),
    ...(!throughTsx && { DEV_LOOP_COMPILED: "1" }),
    LANG: "C.UTF-8",
    GIT_CONFIG_NOSYSTEM: "1",
    npm_config_update_notifier: "false",
  };
  const link = (name, target) => fs.symlinkSync(target, join(env.PATH, name));
  fs.mkdirSync(env.PATH);
  link("node", process.execPath);
  link("dev-loop", BIN);
  for (const name of TOOLS.filter(findProgram)) link(name, findProgram(name));
  const box = { top, env, link, at: (...parts) => place(join(top, ...parts), env) };
  box
    .at("home")
    .write(".gitconfig", "[user]\nname = Test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n");
  try {
    return await body(box);
  } finally {
    fs.rmSync(top, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** A folder, with the things that a test does there. */
export function place(dir, env) {
  const path = (...parts) => join(dir, ...parts);

  /** Starts a program. `ended` resolves to its result. */
  function launch(argv, { input = "", env: extra = {}, timeout = 120_000, detached = false } = {}) {
    const child = spawn(argv[0], argv.slice(1), { cwd: dir, env: { ...env, ...extra }, timeout, detached });
    child.stdin.on("error", () => {}).end(input);
    const closed = new Promise((resolve, reject) => child.on("close", resolve).on("error", reject));
    const ended = Promise.all([closed, text(child.stdout), text(child.stderr)]).then(([code, stdout, stderr]) => ({
      code,
      stdout,
      stderr,
      out: stderr + stdout,
      next: /^Next: (.*)$/m.exec(stdout)?.[1],
      json: stdout.startsWith('{"') ? JSON.parse(stdout) : undefined,
    }));
    return { child, ended };
  }

  /** Runs a shell line, and asserts its exit code if one is given. */
  async function sh(line, code?, options = {}) {
    const result = await launch(["sh", "-c", line], options).ended;
    if (code !== undefined) {
      assert.equal(result.code, code, `\`${line}\` exited ${String(result.code)}:\n${result.out}`);
    }
    return result;
  }

  return {
    dir,
    env,
    path,
    launch,
    sh,
    /** `dl("start 2", 3)` runs `dev-loop start 2` and asserts exit code 3. */
    dl: (line, code = 0, options = {}) => sh(`dev-loop ${line}`, code, options),
    at: (...parts) => place(path(...parts), env),
    git: (...args) => execFileSync("git", args, { cwd: dir, env, encoding: "utf8", stdio: "pipe" }).trimEnd(),
    has: (name) => fs.existsSync(path(name)),
    read: (name) => fs.readFileSync(path(name), "utf8"),
    remove: (name) => fs.rmSync(path(name), { recursive: true }),
    write(name, content, mode?) {
      fs.mkdirSync(dirname(path(name)), { recursive: true });
      fs.writeFileSync(path(name), content, { mode });
    },
  };
}

/** A git repository in the sandbox, with `files` as its first commit. */
export function makeRepo(box, files = { "a.txt": "a\n" }, name = "my repo") {
  const repo = box.at(name);
  for (const [path, content] of Object.entries(files)) repo.write(path, content);
  repo.git("init", "-q");
  repo.git("add", "-A");
  repo.git("commit", "-qm", "Begin");
  return repo;
}

export async function until(condition, what = String(condition)) {
  for (let waited = 0; !condition(); waited += 25) {
    assert.ok(waited < 60_000, `never happened: ${what}`);
    await sleep(25);
  }
}

/** False for a process that has ended, even one that nobody has reaped yet. */
export function isAlive(pid) {
  try {
    return !execFileSync("ps", ["-o", "stat=", "-p", String(pid).trim()], { encoding: "utf8" }).startsWith("Z");
  } catch (error) {
    if (error.status === 1) return false;
    throw error;
  }
}
