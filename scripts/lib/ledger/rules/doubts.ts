// Doubts: what could not be checked. Steps go on, so that a night is not lost, but the plan does not land until each
// is mended or a person has accepted it. A doubt's `message` may be published, so a command's output goes in `details`.
import type { Doubt, Known } from "../../../../schema/gates.ts";
import type { Ledger } from "../../../../schema/ledger.ts";
import { command, plural } from "../../system/rules/text.ts";
import { currentBaseline, failureIds } from "./baseline.ts";
import { gateKey, isWaived, REASON_BLANK } from "./objections.ts";
import { type Gate, gatesOf } from "./settings.ts";

/** It takes the place of an earlier doubt with its key. */
export function raiseDoubt(ledger: Ledger, doubt: Doubt): void {
  ledger.doubts = [...(ledger.doubts ?? []).filter(({ key }) => key !== doubt.key), doubt];
}

/** A key that ends in a colon stands for all that begin so. */
export function settleDoubts(ledger: Ledger, keys: string[]): void {
  const isSettled = ({ key }: Doubt): boolean =>
    keys.some((one) => (one.endsWith(":") ? key.startsWith(one) : key === one));
  ledger.doubts &&= ledger.doubts.filter((doubt) => !isSettled(doubt));
}

export function flakyDoubt(gate: string, details?: string[]): Doubt {
  return { key: `flaky:${gate}`, message: `${gate} failed and then passed on the same files`, details };
}

/** Accepted or not. */
export function doubtsOf(ledger: Ledger): Doubt[] {
  return [...gatesOf(ledger).flatMap((gate) => baselineDoubt(ledger, gate)), ...(ledger.doubts ?? [])];
}

/** Those that keep the plan from landing. */
export function openDoubts(ledger: Ledger): Doubt[] {
  return doubtsOf(ledger).filter(({ key, items = [] }) => {
    const waiver = ledger.waivers.find((candidate) => candidate.key === key);
    const accepted = new Set(waiver?.covers);
    return !waiver || items.some((item) => !accepted.has(item));
  });
}

export function doubtLines(doubts: Doubt[]): string[] {
  return doubts.flatMap(({ key, message, details = [] }) => [
    `  [${key}] ${message}`,
    ...details.map((line) => `    ${line}`),
  ]);
}

/** For a message, never for a `Next:` line: the reason is the person's own words. */
export function acceptCommand(doubts: Doubt[]): string {
  return command("dev-loop", "waive", ...doubts.map(({ key }) => key), "--plan-wide", "--reason", REASON_BLANK);
}

/** What a verb prints of doubts that do not stop it. */
export function doubtNotice(doubts: Doubt[]): string[] {
  if (doubts.length === 0) return [];
  const way = `Mend that, or a person accepts it with \`${acceptCommand(doubts)}\``;
  return ["In doubt, which stops no step, but a merge or a pull request:", ...doubtLines(doubts), way];
}

/** A test that fails already cannot show that the plan has broken what it tests. */
function baselineDoubt(ledger: Ledger, { name, knownRed }: Gate): Doubt[] {
  const known = currentBaseline(ledger, name)?.known;
  // Failures that could not be read excuse nothing, so that gate is simply red.
  if (!known || known.doubt || isWaived(ledger, undefined, gateKey(name))) return [];
  const accepted = new Set(knownRed ? ledger.baseline.failingAtStart?.[name] : []);
  const items = failureIds(known).filter((id) => !accepted.has(id));
  if (known.nonePassed) items.push("none passed");
  if (items.length === 0) return [];
  return [{ key: `baseline:${name}`, message: describeOldFailures(name, known), details: known.examples, items }];
}

function describeOldFailures(name: string, known: Known): string {
  const failures = plural(failureIds(known).length, "old failure");
  if (known.nonePassed) return `${name} has ${failures} and counts no passing test, so it checks nothing`;
  return `${name} has ${failures}, which could hide a fault of the plan`;
}
