// Picks the reviewers by the size of the change: on a small diff, more reviewers mostly repeat the first.
import type { Ledger, Step } from "../../../../schema/ledger.ts";
import { isDocumentation } from "../../gates/rules/probe_files.ts";
import { type ChangedFile, specialistsFor } from "./specialists.ts";
import { allRounds, blockingIn, isComplete } from "./verdict.ts";

const SMALL_DOCS_LINES = 100;
const SMALL_LINES = 60;
const MEDIUM_LINES = 400;

/** As git sees it: a line of the diff's context that is not indented. */
const OPENS_DEFINITION = /^ [A-Za-z_$].*/gm;

/** Their questions, on tests and on stubs, are always asked: of `correctness`, in a round without them. */
const ALWAYS_ASKED = ["testing", "ai-generated"];

/** `own` are the project's own perspectives, which join every first round on code. */
export function pickPerspectives(paths: string[], diff: string, own: string[]): string[] {
  const changes = changesIn(paths, diff);
  const size = changes.reduce((sum, { lines }) => sum + lines.length, 0);
  if (paths.every(isDocumentation)) {
    return size <= SMALL_DOCS_LINES ? ["documentation"] : ["documentation", "correctness"];
  }
  return [...new Set([...panelFor(size, specialistsFor(changes)), ...own])];
}

function panelFor(size: number, specialists: string[]): string[] {
  // One line can switch off a signature check, so no change is too small for `security`.
  if (size <= SMALL_LINES) return ["correctness", ...specialists.filter((name) => name === "security")];
  if (size <= MEDIUM_LINES) return ["correctness", "testing", ...specialists.slice(0, 1)];
  const more = specialists.length > 0 ? specialists.slice(0, 2) : ["ai-generated"];
  return ["correctness", "testing", "code-quality", ...more];
}

/**
 * After a complete round, `correctness` looks at the fix, and so does whoever blocked. Of the others who were `picked`,
 * only those join who have never seen the step, as when the fix made it much larger.
 */
export function perspectivesForFix(ledger: Ledger, step: Step, picked: string[]): string[] {
  const rounds = allRounds(step).filter(({ base }) => base === ledger.head);
  const last = rounds.findLastIndex(isComplete);
  if (last < 0) return picked;
  const blocking = rounds.slice(last).flatMap((round) => blockingIn(ledger, step, round));
  const heard = rounds.flatMap(({ reports }) => Object.keys(reports));
  const lead = picked.includes("correctness") ? ["correctness"] : picked;
  const blockers = blocking.flatMap(({ perspectives }) => perspectives);
  return [...new Set([...lead, ...blockers, ...picked.filter((name) => !heard.includes(name))])];
}

/** The checklists that go into one reviewer's packet. */
export function checklistsFor(perspective: string, panel: string[]): string[] {
  if (perspective !== "correctness") return [perspective];
  return [perspective, ...ALWAYS_ASKED.filter((name) => !panel.includes(name))];
}

/** A file that the diff leaves out, such as a lockfile, has no lines. */
function changesIn(paths: string[], diff: string): ChangedFile[] {
  const changes = new Map(paths.map((path): [string, ChangedFile] => [path, { path, lines: [], headings: [] }]));
  for (const patch of diff.split(/^diff --git /m).slice(1)) {
    const [header = "", ...hunks] = patch.split(/^@@ .*? @@/m);
    const path = /^.* "?b\/(.*?)"?$/m.exec(header)?.[1] ?? "";
    const lines = hunks.join("").match(/(?<=^[+-]).*/gm) ?? [];
    changes.set(path, { path, lines, headings: hunks.flatMap(headingOf) });
  }
  return [...changes.values()];
}

/** git names the last such line before the hunk, and a nearer one may be among the hunk's first, unchanged lines. */
function headingOf(hunk: string): string[] {
  const [above = ""] = hunk.split(/^[+-]/m, 1);
  return above.match(OPENS_DEFINITION)?.slice(-1) ?? [];
}
