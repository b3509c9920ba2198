// Reads `go test` and `cargo test`, which run one binary after another.
import { miscount, skipPast, splitAtMatches, seek, tally, testFailure, type ToolReport } from "./reader.ts";

// Not anchored: it follows on the same line whatever a test printed without a newline.
const GO_FAILURE = /--- FAIL: (\S+) \([\d.]+s\)$/;
const GO_PACKAGE = /^(?:ok {2}|FAIL|\? {3})\t\S|^\t\S+\t+coverage: /;

export function readGoTest(lines: string[]): ToolReport[] {
  const verbose = lines.some((line) => line.startsWith("=== RUN "));
  return splitAtMatches(lines, GO_PACKAGE).map(({ from, at, limit }) => {
    const [verdict, name] = (lines[at] ?? "").split(/\s+/);
    const start = seek(lines, /^=== RUN |--- FAIL: /, from, at);
    const output = lines.slice(start, at);
    const failures = splitAtMatches(verdict === "FAIL" ? output : [], GO_FAILURE).map((section) => {
      // With -v a test's messages come before its verdict, and otherwise after.
      const near = verbose ? output.slice(section.from, section.at) : output.slice(section.at, section.limit);
      const own = near.slice(near.findLastIndex((line) => line.startsWith("=== ")) + 1);
      const detail = own.filter((line) => /^ {4}(?! *--- )/.test(line));
      return testFailure(`${name} ${GO_FAILURE.exec(output[section.at] ?? "")?.[1]}`, detail);
    });
    // A binary that reaches its end prints FAIL by itself. After a panic, a timeout or os.Exit it does not.
    const finished = failures.length > 0 && output.some((line) => line.endsWith("FAIL"));
    const unreadableReason =
      verdict === "FAIL" && !finished ? `${name} did not build, or its tests did not finish` : undefined;
    const tests = output.filter((line) => /--- (?:PASS|FAIL): /.test(line)).length;
    const ran = verbose ? tests : Number(verdict === "ok" || verdict === "FAIL");
    return {
      spans: [[start, skipPast(lines, /^FAIL$/, at + 1, limit)]],
      failures,
      ran,
      unreadableReason,
      openStart: true,
    };
  });
}

const CARGO_RERUN = /^error: (?:doc)?test failed, to rerun pass [`'](.*)[`']$/;

export function readCargoTest(lines: string[]): ToolReport[] {
  const keptGoing = lines.some((line) => /^error: \d+ targets? failed:$/.test(line));
  return splitAtMatches(lines, /^test result: (?:ok|FAILED)\. /).map(({ from, at, limit }) => {
    // The last opening, so that a binary which died before this one stays unaccounted for.
    const opening = lines.slice(from, at).findLastIndex((line) => /^running \d+ tests?$/.test(line));
    const start = opening === -1 ? at : from + opening;
    const output = lines.slice(start, at);
    const after = skipPast(lines, /^all doctests ran in /, at + 1, limit);
    const target = CARGO_RERUN.exec(lines[after] ?? "")?.[1];
    const details = new Map(
      splitAtMatches(output, /^---- .* stdout ----$|^failures:$/).map(({ at: head, limit: next }) => {
        const panic = seek(output, /^thread .* panicked at /, head, next);
        return [output[head]?.slice(5, -12), output.slice(panic < next ? panic : head + 1, next)];
      }),
    );
    const list = output.includes("failures:") ? output.slice(output.lastIndexOf("failures:") + 1) : [];
    const failures = list
      .filter((line) => line.startsWith("    "))
      .map((line) => line.trim())
      .map((name) => testFailure(`${name.replace(/ \(line \d+\)/, "")} [${target}]`, details.get(name) ?? []));
    const summary = lines[at] ?? "";
    const stopped = failures.length > 0 && !keptGoing && !target?.endsWith("--doc");
    return {
      spans: [[start, target === undefined ? after : after + 1]],
      failures,
      ran: tally(summary, "passed|failed"),
      unreadableReason: miscount("cargo test", tally(summary, "failed"), failures.length),
      caveat: stopped ? "cargo test skips the binaries after a failing one, unless given --no-fail-fast" : undefined,
      exitCode: 101,
    };
  });
}
