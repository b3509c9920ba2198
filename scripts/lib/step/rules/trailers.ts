// Writes and reads the `Dev-Loop-…` trailers, which are all that a clone knows of a commit. docs/ledger.md lists them.
import { Waiver } from "../../../../schema/gates.ts";
import { oneLine } from "../../system/rules/text.ts";

/** Each name without its `Dev-Loop-`, and one value for each line. */
export type Trailers = Record<string, string[]>;

/** Long values are folded, which git understands and commit linters ask for. */
export function trailerLines(trailers: Trailers): string {
  return Object.entries(trailers)
    .flatMap(([name, values]) => values.map((value) => `${fold(`Dev-Loop-${name}: ${oneLine(value)}`)}\n`))
    .join("");
}

/** Between words where it can. A longer word is cut, with a mark by which `trailersIn` joins it again. */
function fold(line: string): string {
  const pieces = line.match(/.{1,98}$|.{1,98}(?= ) |.{96}/gu) ?? [];
  return pieces
    .map((piece, index) => (index === pieces.length - 1 || piece.endsWith(" ") ? piece.trimEnd() : `${piece}↩`))
    .join("\n ");
}

/** The values of one of our trailers, wherever a squash has left them in the message. */
export function trailersIn(message: string, name: string): string[] {
  const found = message.matchAll(new RegExp(`^Dev-Loop-${name}:(.*(?:\\n .+)*)`, "gm"));
  return [...found].map((match) => oneLine((match[1] ?? "").replaceAll("↩\n ", "")));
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
