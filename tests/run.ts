// Runs test files, each in a process of its own. They lie in `<tier>/<feature>/`; CONTRIBUTING.md has the tiers.
//
// Usage: npm test [-- --slow | --all | WORD...]
//   (nothing)  the quick files
//   --slow     all the others
//   --all      both
//   WORD       the files whose path holds it, such as `pure`, `gates` or `cli/finish`
import { spawn } from "node:child_process";
import { existsSync, readdirSync, statSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";

const TIERS = ["pure", "cli", "clients"];
/** What a bare `npm test` runs. It includes one whole plan through tsx, and one through Claude Code. */
const QUICK = ["pure/", "cli/step/loop_test", "cli/project/harness_test", "clients/hooks/whole_plan_test"];

const folder = process.env.TEST_FOLDER ?? fileURLToPath(new URL(".", import.meta.url));
const words = process.argv.slice(2);
const total = { passed: 0, failed: 0, skipped: 0 };

function testFilesIn(path) {
  if (path.endsWith("_test.ts")) return [path];
  const isFolder = existsSync(join(folder, path)) && statSync(join(folder, path)).isDirectory();
  if (!isFolder || path.endsWith("node_modules")) return [];
  return readdirSync(join(folder, path)).flatMap((name) => testFilesIn(join(path, name)));
}

async function runFile(name) {
  const started = Date.now();
  const child = spawn(process.execPath, ["--import", import.meta.resolve("tsx"), join(folder, name)], {
    stdio: ["ignore", "pipe", "pipe"],
    timeout: process.env.TEST_LONG ? 7_200_000 : 900_000,
  });
  const ended = new Promise((resolve) => child.on("close", resolve));
  const [out, err, code] = await Promise.all([text(child.stdout), text(child.stderr), ended]);
  const [passed = 0, failed = 0, skipped = 0] = /^RESULT (.*)$/m.exec(out)?.[1].split(" ").map(Number) ?? [];
  const ok = code === 0 && failed === 0 && passed + skipped > 0;
  total.passed += passed;
  total.failed += ok ? 0 : Math.max(failed, 1);
  total.skipped += skipped;
  console.log(`${ok ? "ok  " : "FAIL"} ${name} (${passed} in ${((Date.now() - started) / 1000).toFixed(1)} s)`);
  for (const line of ok ? (out.match(/(?:SKIP|NOTE) .*/g) ?? []) : [out, err]) console.log(line);
}

function isWanted(path) {
  const isQuick = QUICK.some((word) => path.includes(word));
  if (words.length === 0) return isQuick;
  if (words.includes("--slow")) return !isQuick;
  return words.includes("--all") || words.some((word) => path.includes(word));
}

// The slow tiers go first, so that no core idles at the end.
const queue = TIERS.toReversed().flatMap(testFilesIn).filter(isWanted);

async function workThroughQueue() {
  for (let name = queue.shift(); name; name = queue.shift()) await runFile(name);
}

// One more than the cores, since several files mostly wait for a timeout or a lock.
const workers = Number(process.env.TEST_JOBS ?? availableParallelism() + 1);
await Promise.all(Array.from({ length: workers }, workThroughQueue));
console.log(`${total.passed} passed, ${total.failed} failed, ${total.skipped} skipped`);
if (total.failed > 0 || total.passed === 0) process.exitCode = 1;
