// The messages of the commits that `finish` makes, for someone who reads the base's log and has never seen the plan.
import type { Ledger } from "../../../../schema/ledger.ts";
import { checkedTrailers, squashTrailers, subjectsFor, wrapped } from "../../step/rules/commit_message.ts";
import { trailerLines } from "../../step/rules/trailers.ts";
import { clip, oneLine, paragraphs, printable } from "../../system/rules/text.ts";

const MAX_BACKGROUND_CHARACTERS = 1500;
/** A line of a heading, a list, a table, a quote, HTML or code. */
const NOT_PROSE = /^\s*(?:#+ |[-*+] |\d+[.)] |[|<>]|```|~~~|[-=]{3})/m;

export function landingMergeMessage(ledger: Ledger, branch: string): string {
  const subject = `Merge branch '${branch}': ${oneLine(ledger.title)}`;
  return paragraphs(subject, stepList(ledger), trailerLines(checkedTrailers(ledger)));
}

interface SquashContent {
  background: string;
  plainCommits: string[];
  /** The keys of the weakened checks that the steps were allowed. */
  allowed: string[];
}

export function squashMessage(ledger: Ledger, { background, plainCommits, allowed }: SquashContent): string {
  const [subject = ""] = subjectsFor(ledger, ledger.title);
  const plain = plainCommits.length > 0 ? `Made outside the steps, and not reviewed:\n${bullets(plainCommits)}` : "";
  const mended = (ledger.mendedMerges ?? []).flatMap(({ files }) => files);
  const trailers = trailerLines({
    ...squashTrailers(ledger, allowed),
    Unreviewed: plainCommits,
    Mended: [...new Set(mended)],
  });
  return paragraphs(subject, openingOf(background), stepList(ledger), plain, trailers);
}

function stepList({ steps }: Ledger): string {
  return bullets(steps.filter(({ status }) => status === "done").map(({ title }) => title));
}

/** The prose with which the background begins. A list or code would read badly here, and a later section could mislead. */
function openingOf(background: string): string {
  const withoutHeading = printable(background).replace(/^\s*#+ .*/, "");
  const prose: string[] = [];
  for (const block of withoutHeading.trim().split(/\n\s*\n/)) {
    const leadsToList = block.trimEnd().endsWith(":");
    if (leadsToList || NOT_PROSE.test(block)) break;
    prose.push(oneLine(block));
  }
  const shown = clip(prose.join("\n"), MAX_BACKGROUND_CHARACTERS).split("\n");
  return paragraphs(...shown.map((paragraph) => wrapped(paragraph, "")));
}

function bullets(items: string[]): string {
  return items.map((item) => wrapped(`- ${oneLine(item)}`, "  ")).join("\n");
}
