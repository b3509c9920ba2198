// Writes and reads the `Dev-Loop-…` trailers, which are all that a clone knows of a commit. docs/formats.md lists them.
import { Waiver } from "../../../../schema/gates.ts";
import { Ledger } from "../../../../schema/ledger.ts";
import type { Allowed } from "../../../../schema/probes.ts";
import { oneLine, withoutOrders } from "../../system/rules/text.ts";

/** Each name without its `Dev-Loop-`, and one value for each line. */
export type Trailers = Record<string, string[]>;

/** Long values are folded, which git understands and commit linters ask for. */
export function trailerLines(trailers: Trailers): string {
  return Object.entries(trailers)
    .flatMap(([name, values]) => values.map((value) => `${fold(`Dev-Loop-${name}: ${withoutOrders(value)}`)}\n`))
    .join("");
}

/** Between words where it can. A longer word is cut, with a mark by which `trailersIn` joins it again. */
function fold(line: string): string {
  const pieces = line.match(/.{1,98}$|.{1,98}(?= ) |.{96}/gu) ?? [];
  return pieces
    .map((piece, index) => (index === pieces.length - 1 || piece.endsWith(" ") ? piece.trimEnd() : `${piece}↩`))
    .join("\n ");
}

function unfold(text: string): string {
  return oneLine(text.replaceAll("↩\n ", ""));
}

/** `message` as `change` leaves it, which sees each of our trailers whole, on one line. */
export async function withTrailersWhole(message: string, change: (text: string) => Promise<string>): Promise<string> {
  const whole = message.replace(/^Dev-Loop-.*(?:\n .+)*/gm, unfold);
  const changed = await change(whole);
  return changed === whole ? message : changed.replace(/^Dev-Loop-.*/gm, fold);
}

/** The values of one of our trailers, wherever a squash has left them in the message. */
export function trailersIn(message: string, name: string): string[] {
  const found = message.matchAll(new RegExp(`^Dev-Loop-${name}:(.*(?:\\n .+)*)`, "gm"));
  return [...found].map((match) => unfold(match[1] ?? ""));
}

export function waiverText({ key, reason, about }: Waiver): string {
  return `${key}: ${reason}${about ? ` (about: ${about})` : ""}`;
}

export function waiversIn(message: string, name: string): Waiver[] {
  return trailersIn(message, name).map((text) => {
    const [, key = text, reason = "", about] = /^(.+?): (.*?)(?: \(about: (.*)\))?$/.exec(text) ?? [];
    return { key, reason, about };
  });
}

/** The suspected weakenings that needed no waiver, so that `verify` can tell without the plan or a run. */
export function allowedTrailers(allowed: Allowed[] = []): Trailers {
  const lines = (grounds: Allowed["by"]): string[] =>
    allowed.filter(({ by }) => by === grounds).map(({ key, message }) => `${key}: ${message}`);
  return { Declared: lines("declared"), Cleared: lines("cleared") };
}

export function allowedIn(message: string): Allowed[] {
  const read = (name: string, by: Allowed["by"]): Allowed[] =>
    waiversIn(message, name).map(({ key, reason }) => ({ key, message: reason, by }));
  return [...read("Declared", "declared"), ...read("Cleared", "cleared")];
}

/**
 * How a commit's trailers relate to its files.
 * - `bound`: they were written for these files.
 * - `rebased`: for the same change, on other files.
 * - `amended`: for another change.
 * - `unbound`: they name no files, as those of version 0.1.0 do, or there are none.
 */
export type Binding = "bound" | "rebased" | "amended" | "unbound";

export interface PastCommit {
  hash: string;
  tree: string;
  parents: string[];
  date: string;
  message: string;
  binding: Binding;
}

export function isOfPlan({ planDoc }: Pick<Ledger, "planDoc">, { message }: PastCommit): boolean {
  return trailersIn(message, "Plan").includes(planDoc);
}

export function stepIdsIn({ message }: PastCommit): number[] {
  return trailersIn(message, "Step").map(Number);
}

/** It says that it changes only the plan file or the notes. */
export function isPlanUpdate(ledger: Ledger, commit: PastCommit): boolean {
  return isOfPlan(ledger, commit) && commit.parents.length === 1 && stepIdsIn(commit).length === 0;
}

export function subjectLine({ message }: PastCommit): string {
  return oneLine(message.split("\n", 1)[0] ?? "");
}
