// What comes back from a reviewer: its report, as a model or a person wrote it.
import * as z from "zod/mini";
import { explain } from "../../../../schema/common.ts";
import { Report, type Round } from "../../../../schema/review.ts";
import { messageOf } from "../../system/rules/cli_error.ts";
import { speakerOf, TESTER } from "./criteria.ts";

const Reports = z.array(Report);
/** A fence that is never closed runs to the end of the text. */
const FENCED_BLOCK = /^[ \t]*(?:```|~~~).*\r?\n([^]*?)(?:[`~]{3,9}[ \t]*$|$(?![^]))/gm;
const REPORT_START = /\{\s*"(?:perspective|findings)"/;

const EXAMPLE = {
  label: "must",
  scope: "in-step",
  requiresHuman: false,
  autoFixable: true,
  file: "src/a.js",
  line: 12,
  evidence: "a quote from the code",
  summary: "what is wrong",
};

const CRITERIA_FORMATS = {
  reviewer: {
    example: { id: "3.1", met: true, evidence: "the test that shows it, or the code, by file and name" },
    legend: `- criteria: one entry for each criterion. met is false if it is not met, which blocks by itself, so add no finding for it.
  It is null if you cannot tell.`,
  },
  tester: {
    example: {
      id: "3.1",
      met: true,
      evidence: "what you saw",
      command: "the Bash command that showed it",
      image: null,
    },
    legend: `- criteria: one entry for each criterion. met is false if you saw it fail, which blocks by itself, so add no finding for it.
  It is null if you could not try it; then say why in evidence.
- command: one whole Bash call of yours, copied exactly, or a browser tool's name. A script looks it up in your transcript,
  and shows a person what it printed. Without it, met counts for nothing.
- image: the path of a screenshot that you have opened with Read, if there is one.
- findings: only for faults beyond the criteria that you saw happen. Quote no output there, since they may be published.`,
  },
};

export function reportFormat(perspective: string, round: Round): string {
  const criteria =
    perspective === speakerOf(round) ? CRITERIA_FORMATS[perspective === TESTER ? "tester" : "reviewer"] : undefined;
  return `Reply with one JSON object and nothing else. If you found nothing, "findings" is [].
${JSON.stringify({ perspective, findings: [EXAMPLE], criteria: criteria && [criteria.example] })}${criteria ? `\n${criteria.legend}` : ""}
- label: "must" (a defect that you can show), "ask" (a question for a person), "suggestion" or "nits".
- scope: "in-step"; "out-of-scope" (real, but not this step's job); "dependency" (the fault is in an earlier step).
- requiresHuman: true only for a decision that the code and the plan cannot settle.
- autoFixable: true if the implementer can mend it without such a decision.
- file is relative to the project. evidence is copied exactly from that file: a script looks it up.
If you could not review the change, say so instead:
${JSON.stringify({ perspective, findings: [], couldNotReview: "the reason" })}`;
}

/** Reads a report, or a list of them. The JSON may stand alone, in code fences or between sentences. */
export function readReports(text: string): { reports: Report[] } | { fault: string } {
  let json: unknown[];
  try {
    json = jsonTextsIn(text.trim()).flatMap((part) => JSON.parse(part));
  } catch (error) {
    return { fault: `it is not JSON (${messageOf(error)})` };
  }
  const reports = Reports.safeParse(json).data;
  return reports ? { reports: oneForEachPerspective(reports) } : { fault: explain(Reports, json) };
}

/** A reviewer with several checklists may answer each by itself. All of that is its own report, and nobody else's. */
export function asOneReport(reports: Report[], perspective: string): Report | undefined {
  if (!reports.some((report) => report.perspective === perspective)) return undefined;
  return oneForEachPerspective(reports.map((report) => ({ ...report, perspective })))[0];
}

function jsonTextsIn(text: string): string[] {
  const blocks = [...text.matchAll(FENCED_BLOCK)].map(([, body = ""]) => body);
  // Other blocks are code that the reviewer quotes.
  const reports = blocks.filter((block) => /^\s*[[{]/.test(block) && block.includes('"findings"'));
  if (reports.length === 0) return [jsonBetweenSentences(text)];
  const unfenced = text.replace(FENCED_BLOCK, "");
  return REPORT_START.test(unfenced) ? [...reports, jsonBetweenSentences(unfenced)] : reports;
}

function jsonBetweenSentences(text: string): string {
  const start = text.search(/(?:\[\s*)?\{\s*"/);
  if (start < 0) return text;
  const end = text.lastIndexOf(text[start] === "[" ? "]" : "}");
  return text.slice(start, end + 1);
}

function oneForEachPerspective(reports: Report[]): Report[] {
  const merged = new Map<string, Report>();
  for (const { perspective, findings, criteria = [], couldNotReview } of reports) {
    const earlier = merged.get(perspective);
    merged.set(perspective, {
      perspective,
      findings: [...(earlier?.findings ?? []), ...findings],
      criteria: [...(earlier?.criteria ?? []), ...criteria],
      couldNotReview: earlier?.couldNotReview || couldNotReview?.trim(),
    });
  }
  return [...merged.values()];
}
