// What `verify` knows of a commit, the state that follows, and how that reads in a terminal and in a job summary.
import { GateResult, Objection, Waiver } from "../../../../schema/gates.ts";
import {
  allowedIn,
  type Binding,
  type PastCommit,
  stepIdsIn,
  subjectLine,
  trailersIn,
  waiversIn,
  waiverText,
} from "../../step/rules/trailers.ts";
import { clip, listed, markdownTable, markdownText, oneLine, plural } from "../../system/rules/text.ts";

type CommitState = "verified" | "unbound" | "accepted" | "changed" | "unverified" | "failed";

export interface CommitVerdict {
  commit: string;
  subject: string;
  /** Null for a commit that holds no step, or several. */
  step: number | null;
  /** `none`: it has no trailers of ours. */
  trailers: Binding | "none";
  waivers: Waiver[];
  /** The gates that did not pass, and that a person waived. A squash also holds waivers that only one step needed. */
  waivedGates: string[];
  /** The gates that are said to have passed in full on exactly these files. */
  passedGates: string[];
  dismissed: Waiver[];
  /** Files of a merge that were mended by hand. */
  mended: string[];
  /** Of a squash: the subjects of the commits in it that no step made. */
  unreviewed: string[];
  /** Those that the commit does not record as waived, declared or cleared. */
  weakenings: Objection[];
  /** Under `--rerun`. */
  gates?: RerunResult[];
  /** A merge with no trailers that equals git's own result, such as the one that "Update branch" makes. */
  isBareMerge?: boolean;
  /** Under `--rerun`: its trailers do not vouch for its files, but the gates have passed on it, or at the tip. */
  acceptedBy?: "gates" | "tip";
}

export interface RerunResult {
  name: string;
  outcome: GateResult["outcome"];
  why?: string;
  /** The lines that say why it failed. */
  excerpt: string[];
}

/** `found` are the weakenings that the finder suspects in the commit. */
export function verdictOnCommit(commit: PastCommit, found: Objection[]): CommitVerdict {
  const { hash, message, binding } = commit;
  const waivers = [...waiversIn(message, "Waiver"), ...waiversIn(message, "Plan-Waiver")];
  const allowed = new Set([...waivers, ...allowedIn(message)].map(({ key }) => key));
  const [step = null, ...moreSteps] = stepIdsIn(commit);
  return {
    commit: hash,
    subject: subjectLine(commit),
    step: moreSteps.length === 0 ? step : null,
    trailers: trailersIn(message, "Plan").length > 0 ? binding : "none",
    waivers,
    waivedGates: waivedGatesIn(message, waivers),
    passedGates:
      binding === "bound" ? trailersIn(message, "Gate").flatMap((text) => /^(.*): passed$/.exec(text)?.[1] ?? []) : [],
    dismissed: waiversIn(message, "Dismissed"),
    mended: trailersIn(message, "Mended"),
    unreviewed: trailersIn(message, "Unreviewed"),
    weakenings: found.filter(({ key }) => !allowed.has(key)),
  };
}

function waivedGatesIn(message: string, waivers: Waiver[]): string[] {
  const passed = trailersIn(message, "Gate").filter((text) => !text.endsWith("waived"));
  const names = waivers.flatMap(({ key }) => /^gate:(.*)/.exec(key)?.[1] ?? []);
  return names.filter((name) => !passed.some((text) => text.startsWith(`${name}: `)));
}

const STATE_BY_TRAILERS = {
  bound: "verified",
  unbound: "unbound",
  rebased: "changed",
  amended: "changed",
  none: "unverified",
} as const;

export function stateOf({ trailers, unreviewed, weakenings, gates = [], acceptedBy }: CommitVerdict): CommitState {
  const hasFailed = weakenings.length > 0 || gates.some(({ outcome }) => outcome === "failed");
  if (hasFailed) return "failed";
  if (acceptedBy) return "accepted";
  return trailers === "bound" && unreviewed.length > 0 ? "unverified" : STATE_BY_TRAILERS[trailers];
}

export function isSound(verdict: CommitVerdict): boolean {
  return ["verified", "unbound", "accepted"].includes(stateOf(verdict));
}

/** It makes no change that no step made. Only whether the changes work together is open, and the tip shows that. */
export function goesByTip({ trailers, unreviewed, isBareMerge }: CommitVerdict): boolean {
  return isBareMerge === true || (trailers === "rebased" && unreviewed.length === 0);
}

/** Once the gates have run. `verdicts` end with the tip's. */
export function acceptByGates(verdicts: CommitVerdict[], { allowPlain }: { allowPlain: boolean }): void {
  const tipPasses = verdicts.at(-1)?.gates?.every(({ outcome }) => outcome !== "failed");
  for (const verdict of verdicts.filter((each) => ["changed", "unverified"].includes(stateOf(each)))) {
    if (goesByTip(verdict)) verdict.acceptedBy = tipPasses ? "tip" : undefined;
    else if (allowPlain) verdict.acceptedBy = "gates";
  }
}

interface VerifiedRange {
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

const ABOUT_ACCEPTANCE = {
  tip: "the gates pass at the tip",
  gates: "the gates pass on it, and --allow-plain takes it without a review",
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

function remarksOn(verdict: CommitVerdict): string[] {
  const { trailers, unreviewed, weakenings, waivers, dismissed, mended, gates = [] } = verdict;
  const notPlainlyGreen = gates.filter(({ outcome }) => outcome !== "passed");
  return [
    ...(verdict.isBareMerge ? ["it is a merge that equals git's own result"] : ABOUT_TRAILERS[trailers]),
    ...(verdict.acceptedBy ? [ABOUT_ACCEPTANCE[verdict.acceptedBy]] : []),
    ...unreviewed.map((subject) => `it holds a commit that no step made: ${subject}`),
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
