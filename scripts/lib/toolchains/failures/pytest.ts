// Reads pytest from its short summary, which it prints unless `-r` says otherwise.
import { miscount, splitAtMatches, seek, tally, testFailure, type ToolReport } from "./reader.ts";

const SUMMARY = /^(?:=+ )?\d+ [a-z ]+(?:, \d+ [a-z ]+)* in [\d.]+s\b/;
const OPENING = /^=+ (?:test session starts|FAILURES|ERRORS) =|^[.FEsxX]+ +\[ *\d+%\]$/;

/** Splits `FAILED file::test[a - b] - message`, whose parameters may hold the separator. */
function split(entry: string): [string, string] {
  const dash = entry.indexOf(" - ");
  const bracket = entry.indexOf("[", entry.indexOf("::"));
  const cut = bracket !== -1 && bracket < dash ? entry.indexOf("] - ", bracket) + 1 : dash;
  return cut > 0 ? [entry.slice(0, cut), entry.slice(cut + 3)] : [entry, ""];
}

/** Where each traceback ends, by the test name in its heading. */
function places(output: string[]): Map<string, string | undefined> {
  return new Map(
    splitAtMatches(output, /^_+ .* _+$/).map(({ at, limit }) => {
      const traceback = output.slice(at, seek(output, /^(?:-+ Captured|={3})/, at, limit));
      const place = traceback.map((line) => /^(\S+\.py:\d+):/.exec(line)?.[1]).findLast(Boolean);
      return [output[at]?.split(" ").slice(1, -1).join(" ") ?? "", place];
    }),
  );
}

export function readPytest(lines: string[]): ToolReport[] {
  return splitAtMatches(lines, SUMMARY).map(({ from, at }) => {
    const start = seek(lines, OPENING, from, at);
    const output = lines.slice(start, at);
    const list = lines.slice(seek(lines, /^=+ short test summary info =/, from, at), at);
    const placeOf = places(output);
    const entries = list.filter((line) => /^(?:FAILED |ERROR |SUBFAILED)/.test(line)).map(split);
    const failures = entries.map(([id, message]) =>
      testFailure(id, [message], placeOf.get(id.split("::").slice(1).join("."))),
    );
    const summary = lines[at] ?? "";
    let unreadableReason = miscount("pytest", tally(summary, "failed|errors?"), failures.length);
    if ([...list, lines[at + 1] ?? ""].some((line) => /^!+ .* !+$/.test(line))) {
      unreadableReason = "pytest stopped early";
    }
    if (failures.some(({ id }) => !id.includes("::"))) unreadableReason = "pytest could not collect a test file";
    if (output.some((line) => /^(?:INTERNALERROR>|worker '\w+' crashed)/.test(line))) {
      unreadableReason = "pytest crashed";
    }
    const ran = tally(summary, "failed|passed|xfailed|xpassed");
    const openStart = !lines[start]?.includes("test session starts");
    return { spans: [[Math.min(start, at - list.length), at + 1]], failures, ran, unreadableReason, openStart };
  });
}
