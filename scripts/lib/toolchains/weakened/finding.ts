// What the rules in this folder read, and what they report.

export interface Weakening {
  /** Short and shell-safe. It stays the same when lines move. */
  key: string;
  file: string;
  line: number;
  message: string;
}

export type WeakeningKind = "deleted-test" | "skip" | "only" | "expected-failure" | "gate-change" | "suppression";

export interface Suspect extends Omit<Weakening, "key"> {
  kind: WeakeningKind;
  /** Tells it from others of its kind in its file. Holds no line number. */
  identity: unknown;
  /** What a plan may call it. */
  names: string[];
  /** A word that must accompany the file's name, where the finding is about a part of the file only. */
  topic?: string[];
}

/** One changed file. The side on which it does not exist is empty. */
export interface Change {
  file: string;
  before: string;
  after: string;
}

export interface FileTree {
  files: ReadonlySet<string>;
  /** Empty for a file that does not exist. */
  read: (file: string) => string;
}

/** Other people's code, and samples that tests read as data. */
export const NOT_OURS = /(?:^|\/)(?:node_modules|vendor|testdata|_*fixtures?_*)\/|\.min\.js$/;

/** A function from an offset in `text` to its line number. */
export function lineFinder(text: string): (offset: number) => number {
  const breaks = Array.from(text.matchAll(/\n/g), (match) => match.index);
  return (offset) => countBelow(breaks, offset) + 1;
}

export function countBelow(sorted: number[], limit: number): number {
  let low = 0;
  let high = sorted.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((sorted[middle] ?? limit) < limit) low = middle + 1;
    else high = middle;
  }
  return low;
}

export function groupBy<T>(items: Iterable<T>, key: (item: T) => unknown): Map<unknown, T[]> {
  const groups = new Map<unknown, T[]>();
  for (const item of items) {
    const name = key(item);
    const group = groups.get(name);
    if (group) group.push(item);
    else groups.set(name, [item]);
  }
  return groups;
}

/** Pairs items whose keys are equal, and takes both out of their sets. An undefined key pairs with nothing. */
export function pairOff<T>(before: Set<T>, after: Set<T>, key: (item: T) => unknown): [T, T][] {
  const waiting = groupBy([...after].reverse(), key);
  waiting.delete(undefined);
  return [...before].flatMap((item): [T, T][] => {
    const partner = waiting.get(key(item))?.pop();
    if (!partner) return [];
    before.delete(item);
    after.delete(partner);
    return [[item, partner]];
  });
}
