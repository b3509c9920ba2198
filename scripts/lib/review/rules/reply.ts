// What comes back from a reviewer: its report, as a model or a person wrote it, and the transcript that shows what it read.
import * as z from "zod/mini";
import { explain } from "../../../../schema/common.ts";
import { Report } from "../../../../schema/review.ts";
import { messageOf } from "../../system/rules/cli_error.ts";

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

export function reportFormat(perspective: string): string {
  return `Reply with one JSON object and nothing else. If you have reviewed the change and found nothing, "findings" is [].
${JSON.stringify({ perspective, findings: [EXAMPLE] })}
- label: "must" (a defect that you can show, or an unmet criterion), "ask" (a question for a person), "suggestion" or "nits".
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
  for (const { perspective, findings, couldNotReview } of reports) {
    const earlier = merged.get(perspective);
    merged.set(perspective, {
      perspective,
      findings: [...(earlier?.findings ?? []), ...findings],
      couldNotReview: earlier?.couldNotReview || couldNotReview?.trim(),
    });
  }
  return [...merged.values()];
}

/** Claude Code writes a subagent's transcript as one JSON entry a line. */
const Text = z.union([z.string(), z.array(z.object({ text: z.optional(z.string()) }))]);
const Block = z.object({
  type: z.string(),
  id: z.optional(z.string()),
  name: z.optional(z.string()),
  input: z.optional(z.object({ file_path: z.optional(z.unknown()) })),
  tool_use_id: z.optional(z.string()),
  content: z.optional(Text),
  is_error: z.optional(z.boolean()),
});
const Entry = z.object({ message: z.object({ content: z.array(Block) }) });

/** Read gives each line as its number, then a tab (an arrow in older versions), then its text. */
const NUMBERED_LINE = /^ *(\d+)[\t→]/;

/** What the subagent was told, still as JSON. One that is continued with SendMessage has several prompts. */
export function promptsIn(transcript: string): string[] {
  return transcript.split("\n").filter((line) => /"type": ?"user"/.test(line) && !/"type": ?"tool_result"/.test(line));
}

/**
 * The first line of `text` that no Read of the file has returned, or undefined if all were read. What Read returned
 * counts, not what was asked of it: a call can be denied, and a long file comes back cut.
 */
export function firstUnreadLine(transcript: string, pathEnding: string, text: string): number | undefined {
  const blocks = transcript.split("\n").flatMap(blocksIn);
  const calls = blocks.filter(({ name, input }) => name === "Read" && String(input?.file_path).endsWith(pathEnding));
  const results = blocks.filter((block) => !block.is_error && calls.some(({ id }) => id === block.tool_use_id));
  const returned = results.flatMap(({ content }) => textOf(content).split("\n"));
  const read = new Set(returned.map((line) => Number(NUMBERED_LINE.exec(line)?.[1])));
  const lineNumbers = text
    .trimEnd()
    .split("\n")
    .map((_, index) => index + 1);
  return lineNumbers.find((number) => !read.has(number));
}

function blocksIn(line: string): z.infer<typeof Block>[] {
  try {
    return Entry.safeParse(JSON.parse(line)).data?.message.content ?? [];
  } catch {
    return []; // The last line may be half written.
  }
}

function textOf(content: z.infer<typeof Text> = ""): string {
  return typeof content === "string" ? content : content.map(({ text }) => text).join("\n");
}
