// Gives findings keys that hold across reviewers and rounds, and merges those that share one.
import type { Finding, KeyedFinding, Round } from "../../../../schema/review.ts";
import { Label } from "../../../../schema/settings.ts";
import { hash } from "../../system/rules/hash.ts";
import { clip, oneLine } from "../../system/rules/text.ts";

export interface MergedFinding extends KeyedFinding {
  perspectives: string[];
}

/** The strictest first. */
const SCOPES = ["dependency", "in-step", "out-of-scope"];

function withoutSpace(text: string): string {
  return text.replace(/\s+/g, "");
}

const FILLERS = new Set(
  "the and for not but are was has does this that with from when should can its there".split(" "),
);

function tellingWords(text: string): Set<string> {
  const telling = (text.toLowerCase().match(/[\p{L}\p{N}]{3,}/gu) ?? []).filter((word) => !FILLERS.has(word));
  return new Set(telling.length > 0 ? telling : [text]);
}

/** The share of the longer summary's words that the other has too. */
function sharedWords(a: string, b: string): number {
  const ours = tellingWords(a);
  const theirs = tellingWords(b);
  return [...ours].filter((word) => theirs.has(word)).length / Math.max(ours.size, theirs.size);
}

/**
 * A finding is the same as an earlier one in its file if it quotes the same code and says much the same, or says
 * exactly the same. A key in `settled` needs both the code and the very words: a missing "null check" reads much like
 * a missing "ownership check", and setting one fault aside must not hide another.
 */
export function keyOf(finding: Finding, earlier: KeyedFinding[], settled: string[] = []): string {
  const summary = oneLine(finding.summary);
  const inFile = earlier.filter(({ file }) => file === finding.file);
  const open = inFile.filter(({ key }) => !settled.includes(key));
  const saysTheSame = (other: Finding): boolean => oneLine(other.summary) === summary;
  const repeated = inFile.find((other) => quoteSameCode(other, finding) && saysTheSame(other));
  const reworded = open.find((other) => quoteSameCode(other, finding) && sharedWords(other.summary, summary) >= 0.5);
  const twin = repeated ?? reworded ?? open.find(saysTheSame);
  return twin?.key ?? `f-${hash([finding.file, withoutSpace(finding.evidence), summary], 6)}`;
}

function quoteSameCode(a: Finding, b: Finding): boolean {
  const ours = withoutSpace(a.evidence);
  const theirs = withoutSpace(b.evidence);
  return ours !== "" && theirs !== "" && (ours.includes(theirs) || theirs.includes(ours));
}

/** A quote may come from the diff, with its + and - marks, and may skip lines with an ellipsis. */
export function isQuoted(evidence: string, code: string): boolean {
  const bare = (text: string): string => withoutSpace(text.replace(/^[+-]/gm, "").replaceAll("`", ""));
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

/** One finding for each key, the gravest first. */
export function findingsOf(round: Round): MergedFinding[] {
  const merged = new Map<string, MergedFinding>();
  for (const [perspective, findings] of Object.entries(round.reports)) {
    for (const finding of findings) {
      const seen = merged.get(finding.key) ?? { ...finding, perspectives: [] };
      merged.set(finding.key, merge(seen, finding, perspective));
    }
  }
  return [...merged.values()].sort((a, b) => rank(a.label) - rank(b.label));
}

/** Where reviewers differ, the stricter reading wins, and each one's words are kept. */
function merge(seen: MergedFinding, finding: KeyedFinding, perspective: string): MergedFinding {
  const graver = rank(finding.label) < rank(seen.label) ? finding : seen;
  return {
    ...graver,
    summary: seen.summary.includes(finding.summary) ? seen.summary : `${seen.summary} / ${finding.summary}`,
    scope: SCOPES.indexOf(finding.scope) < SCOPES.indexOf(seen.scope) ? finding.scope : seen.scope,
    requiresHuman: seen.requiresHuman || finding.requiresHuman,
    autoFixable: seen.autoFixable && finding.autoFixable,
    quoteFound: seen.quoteFound || finding.quoteFound,
    inStep: seen.inStep ?? finding.inStep,
    perspectives: [...new Set([...seen.perspectives, perspective])],
  };
}

export function describeFinding({ file, line, summary }: Finding): string {
  const place = line ? `${oneLine(file)}:${line}` : oneLine(file);
  return clip(file ? `${place}: ${oneLine(summary)}` : oneLine(summary), 1000);
}
