// The messages of the commits that `finish` makes, for someone who reads the base's log and has never seen the plan.
import type { Ledger } from "../../../../schema/ledger.ts";
import { checkedTrailers, planCommitMessage, squashTrailers, subjectOf } from "../../step/rules/commit_message.ts";
import type { PastCommit } from "../../step/rules/past_commit.ts";
import { trailerLines } from "../../step/rules/trailers.ts";
import { clip, oneLine, printable } from "../../system/rules/text.ts";

const COLUMNS = 72;
const MAX_BACKGROUND_CHARACTERS = 1500;

export function landingMergeMessage(ledger: Ledger, branch: string): string {
  const subject = `Merge branch '${branch}': ${oneLine(ledger.title)}`;
  return paragraphs(subject, stepList(ledger), trailerLines(checkedTrailers(ledger)));
}

interface SquashContent {
  background: string;
  plainCommits: PastCommit[];
  /** The keys of the weakened checks that the steps were allowed. */
  allowed: string[];
}

export function squashMessage(ledger: Ledger, { background, plainCommits, allowed }: SquashContent): string {
  const lastStep = ledger.steps.findLast(({ status }) => status === "done");
  const subject = hasOwnStyle(ledger)
    ? subjectOf(ledger, { id: lastStep?.id ?? 0, title: ledger.title })
    : oneLine(ledger.title);
  const plainSubjects = plainCommits.filter(({ parents }) => parents.length === 1).map(subjectLine);
  const plain = plainSubjects.length > 0 ? `Made outside the steps, and not reviewed:\n${bullets(plainSubjects)}` : "";
  const mended = (ledger.mendedMerges ?? []).flatMap(({ files }) => files);
  const trailers = trailerLines({ ...squashTrailers(ledger, allowed), Mended: [...new Set(mended)] });
  return paragraphs(subject, openingOf(background), stepList(ledger), plain, trailers);
}

export function planRemovalMessage(ledger: Ledger): string {
  const subject = hasOwnStyle(ledger)
    ? subjectOf(ledger, { id: 0, title: "remove the plan file" })
    : "Remove the plan file";
  return planCommitMessage(ledger).replace(/^.*/, () => subject);
}

export function subjectLine({ message }: PastCommit): string {
  return oneLine(message.split("\n")[0] ?? "");
}

/** The default subject, "Step 3: …", fits only a step. A project's own, such as "feat: …", fits any commit. */
function hasOwnStyle({ commitSubject }: Ledger): boolean {
  return !commitSubject.startsWith("Step {id}");
}

function stepList({ steps }: Ledger): string {
  return bullets(steps.filter(({ status }) => status === "done").map(({ title }) => title));
}

/** The background's first run of prose. Headings, lists, tables and code would read badly in a log. */
function openingOf(background: string): string {
  const blocks = printable(background)
    .replace(/^#+ .*$/gm, "")
    .split(/\n\s*\n/)
    .map((block) => block.trim())
    .filter(Boolean);
  const isProse = (block: string): boolean => !/^\s*(?:[-*+] |\d+[.)] |[|<>]|```|~~~|[-=]{3})/m.test(block);
  const firstOther = blocks.findIndex((block) => !isProse(block));
  const prose = blocks.slice(0, firstOther < 0 ? undefined : firstOther).map(oneLine);
  const text = clip(prose.join("\n"), MAX_BACKGROUND_CHARACTERS);
  return text
    .split("\n")
    .map((paragraph) => wrapped(paragraph, ""))
    .join("\n\n");
}

function bullets(items: string[]): string {
  return items.map((item) => wrapped(`- ${oneLine(item)}`, "  ")).join("\n");
}

/** A line that began with one of our trailers would be read as one, so such a word loses its hyphen. */
function wrapped(text: string, indent: string): string {
  const lines: string[] = [];
  for (const word of text.replace(/Dev-Loop-(?=\S+:)/gi, "Dev-Loop ").split(" ")) {
    const last = lines.at(-1);
    if (last === undefined) lines.push(word);
    else if (last.length + 1 + word.length <= COLUMNS) lines[lines.length - 1] = `${last} ${word}`;
    else lines.push(indent + word);
  }
  return lines.join("\n");
}

function paragraphs(...texts: string[]): string {
  return texts.filter(Boolean).join("\n\n");
}
