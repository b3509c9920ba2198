// What a waiver accepts, in words for someone who has never seen a key.
import type { Waiver } from "../../../../schema/gates.ts";

const BY_KEY = new Map([
  ["empty-diff", "that no file changed"],
  ["no-gates", "that no checks ran"],
  ["review", "that the automated review did not pass or did not run"],
  ["commit-hook", "that a git hook changed files after the checks ran"],
  ["gate:step-check", "that the step's own check did not have to pass"],
  ["clean-checkout:setup", "that the setup fails in a clean checkout"],
  ["clean-checkout:files", "that a check rewrites committed files when it runs in a clean checkout"],
]);

/** For the keys that name a gate. Their objections' own words are advice to the author, with paths on that machine. */
const OF_GATE = new Map([
  ["gate", "did not have to pass"],
  ["plan-file", "fails on the plan file itself"],
  ["clean-checkout", "passes in the author's folder, but fails in a clean checkout"],
]);

/** Completes "A person accepted …". */
export function whatWasWaived({ key, about }: Waiver): string {
  const known = BY_KEY.get(key);
  if (known) return known;
  const [kind = "", ...subject] = key.split(":");
  const ofGate = OF_GATE.get(kind);
  if (ofGate) return `that the check \`${subject.join(":")}\` ${ofGate}`;
  return about ? `this: ${about.replace(/\.$/, "")}` : "an objection that was not put in words";
}

/** The same, for a list of waivers. */
export function waivedItem(waiver: Waiver): string {
  return whatWasWaived(waiver).replace(/^this: /, "");
}
