// Tells a misspelt setting from a key that is the user's own, and finds the key that was meant.
import { closest, distance } from "fastest-levenshtein";
import { Ledger } from "../../../../schema/ledger.ts";
import { ReviewSettings, RunSettings, Settings } from "../../../../schema/settings.ts";

const GROUPS = { review: Object.keys(ReviewSettings.shape), run: Object.keys(RunSettings.shape) };

/** The same setting, under the name that it has in the other file. */
const OTHER_NAMES = new Map([
  ["gatecommands", "gates"],
  ["gateoptions", "gates"],
  ["gates", "gateCommands"],
]);

const plain = (key: string): string => key.toLowerCase().replace(/[\s_-]/g, "");
const sortedLetters = (key: string): string => key.split("").toSorted().join("");

/** The known key that `key` is a slip for. `reviewer` and `dates` are words of their own, though close to ours. */
export function keyMeantBy(key: string, known: string[]): string | undefined {
  const typed = plain(key);
  const otherName = OTHER_NAMES.get(typed);
  if (otherName && known.includes(otherName)) return otherName;
  return known.find((candidate) => {
    const wanted = plain(candidate);
    const slips = wanted.length > 8 ? 2 : 1;
    const isClose = distance(typed, wanted) <= slips || sortedLetters(typed) === sortedLetters(wanted);
    return isClose && (typed[0] === wanted[0] || slips > 1);
  });
}

/** For a key at the top that belongs a level down, such as `review.maxRounds` for `maxRounds`. */
export function nestedKeyMeantBy(key: string): string | undefined {
  for (const [group, keys] of Object.entries(GROUPS)) {
    const meant = keys.find((candidate) => candidate !== "enabled" && plain(candidate) === plain(key));
    if (meant) return `${group}.${meant}`;
  }
  return undefined;
}

export function nearestKey(key: string, known: string[]): string {
  return keyMeantBy(key, known) ?? closest(key, known);
}

/** A ledger keeps keys that we do not know, so a misspelt one would otherwise do nothing, unnoticed. */
export function ledgerSettingWarnings(ledger: Ledger): string[] {
  const slips: [string, string | undefined][] = [];
  for (const key of Object.keys(ledger).filter((name) => !Object.hasOwn(Ledger.shape, name))) {
    slips.push([key, keyMeantBy(key, Object.keys(Settings.shape)) ?? nestedKeyMeantBy(key)]);
  }
  for (const key of Object.keys(ledger.review ?? {}).filter((name) => !GROUPS.review.includes(name))) {
    slips.push([`review.${key}`, keyMeantBy(key, GROUPS.review)]);
  }
  const gates = Object.keys(ledger.gateCommands);
  for (const name of Object.keys(ledger.gateOptions).filter((gate) => !gates.includes(gate))) {
    slips.push([`gateOptions.${name}`, keyMeantBy(name, gates)]);
  }
  return slips
    .filter(([, meant]) => meant !== undefined)
    .map(([key, meant]) => `Warning: "${key}" in the ledger has no effect; did you mean "${meant}"?`);
}
