// Runs each `*_test.ts` in a process of its own, one per core. Arguments keep only the files whose path holds one of them.
// `_slow` files run only when named, as CI does, which keeps `npm test` well under five minutes on two cores.
import { spawn } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync, statSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { buildVerbs } from "./_build.ts";

const folder = process.env.TEST_FOLDER ?? fileURLToPath(new URL(".", import.meta.url));
const filters = process.argv.slice(2);
const queue = readdirSync(folder)
  .filter(
    (name) =>
      name.endsWith("_test.ts") &&
      (filters.length === 0 ? !name.includes("_slow") : filters.some((part) => name.includes(part))),
  )
  .sort((a, b) => statSync(join(folder, b)).size - statSync(join(folder, a)).size);
const total = { passed: 0, failed: 0, skipped: 0 };

async function runFile(name) {
  const started = Date.now();
  const child = spawn(process.execPath, ["--import", import.meta.resolve("tsx"), join(folder, name)], {
    stdio: ["ignore", "pipe", "pipe"],
    timeout: process.env.TEST_LONG ? 7_200_000 : 600_000,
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

async function work() {
  for (let name = queue.shift(); name; name = queue.shift()) await runFile(name);
}

// TEST_BIN=$PWD/bin/dev-loop runs everything through tsx instead.
const built = mkdtempSync(join(tmpdir(), "dl-verbs-"));
process.on("exit", () => rmSync(built, { recursive: true }));
process.env.TEST_BIN ??= await buildVerbs(built);
// One more than the cores, since several files mostly wait for a timeout or a lock.
await Promise.all(Array.from({ length: availableParallelism() + 1 }, work));
console.log(`${total.passed} passed, ${total.failed} failed, ${total.skipped} skipped`);
if (total.failed > 0 || total.passed === 0) process.exitCode = 1;
