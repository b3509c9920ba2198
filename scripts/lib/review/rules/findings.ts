// Gives findings keys that hold across reviewers and rounds, and merges those that share one.
import type { Finding, KeyedFinding, Round } from "../../../../schema/review.ts";
import { Label } from "../../../../schema/settings.ts";
import { hash } from "../../system/rules/hash.ts";
import { clip, oneLine } from "../../system/rules/text.ts";

export interface MergedFinding extends KeyedFinding {
  perspectives: string[];
}

const SCOPES = ["dependency", "in-step", "out-of-scope"];

function squeeze(text: string): string {
  return text.replace(/\s+/g, "");
}

const FILLERS = new Set(
  "the and for not but are was has does this that with from when should can its there".split(" "),
);

function words(text: string): Set<string> {
  const telling = (text.toLowerCase().match(/[\p{L}\p{N}]{3,}/gu) ?? []).filter((word) => !FILLERS.has(word));
  return new Set(telling.length > 0 ? telling : [text]);
}

/** The share of the shorter summary's words that the other has too. */
function overlap(a: string, b: string): number {
  const ours = words(a);
  const theirs = words(b);
  return [...ours].filter((word) => theirs.has(word)).length / Math.min(ours.size, theirs.size);
}

/**
 * A finding is the same as an earlier one in its file if it quotes the same code and says much the same, or says
 * exactly the same. The quote alone is not enough: dismissing one fault must not hide another on the same line.
 */
export function keyOf(finding: Finding, earlier: KeyedFinding[]): string {
  const quote = squeeze(finding.evidence);
  const inFile = earlier.filter(({ file }) => file === finding.file);
  const sameCode = inFile.find(({ evidence, summary }) => {
    const [shorter = "", longer = ""] = [quote, squeeze(evidence)].sort((a, b) => a.length - b.length);
    return shorter !== "" && longer.includes(shorter) && overlap(summary, finding.summary) >= 0.5;
  });
  const twin = sameCode ?? inFile.find(({ summary }) => oneLine(summary) === oneLine(finding.summary));
  return twin?.key ?? `f-${hash([finding.file, quote, oneLine(finding.summary)], 6)}`;
}

/** A quote may come from the diff, with its + and - marks, and may skip lines with an ellipsis. */
export function isQuoted(evidence: string, code: string): boolean {
  const bare = (text: string): string => squeeze(text.replace(/^[+-]/gm, "").replaceAll("`", ""));
  const parts = evidence
    .split(/\.\.\.|…/)
    .map(bare)
    .filter(Boolean);
  const whole = bare(code);
  return parts.length > 0 && parts.every((part) => whole.includes(part));
}

export function rank(label: Label): number {
  return Label.options.indexOf(label);
}

/** One finding per key, gravest first. Where reviewers differ, the stricter reading wins, and each one's words are kept. */
export function findingsOf(round: Round): MergedFinding[] {
  const merged = new Map<string, MergedFinding>();
  for (const [perspective, findings] of Object.entries(round.reports)) {
    for (const finding of findings) {
      const seen = merged.get(finding.key) ?? { ...finding, perspectives: [] };
      merged.set(finding.key, {
        ...(rank(finding.label) < rank(seen.label) ? finding : seen),
        summary: seen.summary.includes(finding.summary) ? seen.summary : `${seen.summary} / ${finding.summary}`,
        scope: SCOPES.indexOf(finding.scope) < SCOPES.indexOf(seen.scope) ? finding.scope : seen.scope,
        requiresHuman: seen.requiresHuman || finding.requiresHuman,
        autoFixable: seen.autoFixable && finding.autoFixable,
        quoteFound: seen.quoteFound || finding.quoteFound,
        inStep: seen.inStep ?? finding.inStep,
        perspectives: [...new Set([...seen.perspectives, perspective])],
      });
    }
  }
  return [...merged.values()].sort((a, b) => rank(a.label) - rank(b.label));
}

export function describeFinding({ file, line, summary }: Finding): string {
  const where = file ? `${oneLine(file)}${line ? `:${line}` : ""}: ` : "";
  return clip(`${where}${oneLine(summary)}`, 1000);
}
