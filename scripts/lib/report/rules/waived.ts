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

/** `lead` goes before an objection's own words, where they are to complete a sentence. */
export function waivedItem({ key, about }: Waiver, lead = ""): string {
  const known = BY_KEY.get(key);
  if (known) return known;
  const [kind = "", ...subject] = key.split(":");
  const ofGate = OF_GATE.get(kind);
  if (ofGate) return `that the check \`${subject.join(":")}\` ${ofGate}`;
  return about ? lead + about.replace(/\.$/, "") : "an objection that was not put in words";
}
