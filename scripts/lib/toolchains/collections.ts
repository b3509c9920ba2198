// Small helpers for searching and pairing lists.

/** A function from an offset in `text` to its line number. */
export function lineFinder(text: string): (offset: number) => number {
  const breaks = Array.from(text.matchAll(/\n/g), (match) => match.index);
  return (offset) => countBelow(breaks, offset) + 1;
}

/** How many of the sorted numbers lie below `limit`. */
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

export function groupBy<T, Key>(items: Iterable<T>, key: (item: T) => Key): Map<Key, T[]> {
  const groups = new Map<Key, T[]>();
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
