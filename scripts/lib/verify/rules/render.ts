// The result of `verify`, for a terminal and for a GitHub Actions job summary.
import { waiverText } from "../../step/rules/trailers.ts";
import { clip, listed, markdownTable, markdownText, oneLine, plural } from "../../system/rules/text.ts";
import { type CommitVerdict, isSound, stateOf } from "./commit_verdict.ts";

export interface VerifiedRange {
  range: string;
  /** Under `--rerun`: where the gates were taken from. */
  gatesFrom?: string;
  verdicts: CommitVerdict[];
}

const ABOUT_TRAILERS = {
  bound: [],
  unbound: ["its trailers name no files, as those of dev-loop 0.1.0 do"],
  rebased: ["it was rebased: its trailers were written for the same change on other files"],
  amended: ["its trailers were written for other files"],
  none: ["it has no dev-loop trailers"],
};

/** GitHub drops a summary of more than 1 MiB. */
const MAX_SUMMARY_ROWS = 300;

export function verificationLines(verified: VerifiedRange): string[] {
  const rows = verified.verdicts.flatMap((verdict) => [
    `${verdict.commit.slice(0, 7)} ${stateOf(verdict).padEnd(10)} ${clip(verdict.subject, 100)}`,
    ...remarksOn(verdict).map((remark) => `    ${oneLine(remark)}`),
    ...(verdict.gates ?? []).flatMap(({ excerpt }) => excerpt.map((line) => `      ${clip(line, 200)}`)),
  ]);
  return [...rows, ...conclusionOf(verified)];
}

export function jobSummary(verified: VerifiedRange): string {
  const { verdicts } = verified;
  const shown = [...verdicts.filter((verdict) => !isSound(verdict)), ...verdicts.filter(isSound)].slice(
    0,
    MAX_SUMMARY_ROWS,
  );
  const rows = shown.map((verdict) => [
    verdict.commit.slice(0, 7),
    stateOf(verdict),
    clip(verdict.subject, 100),
    clip(remarksOn(verdict).join("; "), 1000),
  ]);
  const parts = ["## dev-loop verify", ...conclusionOf(verified).map(markdownText)];
  if (rows.length > 0) parts.push(markdownTable(["Commit", "State", "Subject", "Remarks"], rows));
  if (shown.length < verdicts.length) parts.push(`The job's log has the other ${verdicts.length - shown.length}.`);
  return `${parts.join("\n\n")}\n`;
}

function remarksOn({ trailers, weakenings, waivers, dismissed, mended, gates = [] }: CommitVerdict): string[] {
  const notPlainlyGreen = gates.filter(({ outcome }) => outcome !== "passed");
  return [
    ...ABOUT_TRAILERS[trailers],
    ...weakenings.map(({ key, message }) => `weakens a check, with no waiver: ${message} [${key}]`),
    ...notPlainlyGreen.map(
      ({ name, outcome, why }) => `gate ${name}: ${RERUN_OUTCOMES[outcome]}${why ? ` (${why})` : ""}`,
    ),
    ...waivers.map((waiver) => `waived ${waiverText(waiver)}`),
    ...dismissed.map((finding) => `dismissed ${waiverText(finding)}`),
    ...(mended.length > 0 ? [`mended by hand: ${listed(mended)}`] : []),
  ];
}

const RERUN_OUTCOMES = {
  passed: "passed",
  "no-worse": "red, with no failure that the base lacks",
  flaky: "failed, then passed",
  failed: "FAILED",
  skipped: "not run, since the commit waives it",
};

function conclusionOf({ range, gatesFrom, verdicts }: VerifiedRange): string[] {
  if (verdicts.length === 0) return [`There is no commit in ${range}.`];
  const states = verdicts.map(stateOf);
  const counts = [...new Set(states)].map((state) => `${states.filter((other) => other === state).length} ${state}`);
  return [
    `${plural(verdicts.length, "commit")} in ${range}: ${counts.join(", ")}.`,
    gatesFrom ? `The gates came from ${gatesFrom}.` : "No gate was run: this goes by the trailers. --rerun runs them.",
  ];
}
