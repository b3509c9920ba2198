// Puts an amendment into words. A person approves it on these lines alone, so each says what goes and what comes.
import type { WrittenSettings } from "../../../../schema/settings.ts";

export function describeSettingChanges(before: WrittenSettings, after: WrittenSettings): string[] {
  const was = flattened(before);
  const now = flattened(after);
  const names = [...new Set([...was.keys(), ...now.keys()])].filter((name) => was.get(name) !== now.get(name));
  return names.map((name) => {
    if (!now.has(name)) return `Dropped ${name} (was ${was.get(name)})`;
    if (!was.has(name)) return `Added ${name}: ${now.get(name)}`;
    return `Changed ${name}: ${was.get(name)} → ${now.get(name)}`;
  });
}

/** One entry for each gate, each key of `review` and `run`, and each other setting that has a value. */
function flattened({ gates = {}, review = {}, run = {}, ...others }: WrittenSettings): Map<string, string> {
  const within = (prefix: string, values: object): [string, unknown][] =>
    Object.entries(values).map(([key, value]) => [`${prefix}${key}`, value]);
  const entries = [
    ...within("gate ", gates),
    ...within("review.", typeof review === "boolean" ? { enabled: review } : review),
    ...within("run.", run),
    ...within("", others),
  ];
  const filled = entries.filter(([, value]) => (value ?? "") !== "");
  return new Map(filled.map(([name, value]) => [name, JSON.stringify(value)]));
}

export function describeLineChanges(before: string, after: string): string[] {
  const onlyIn = (text: string, other: string): string[] => {
    const others = new Set(other.split("\n"));
    return text.split("\n").filter((line) => line.trim() !== "" && !others.has(line));
  };
  return [...onlyIn(before, after).map((line) => `  < ${line}`), ...onlyIn(after, before).map((line) => `  > ${line}`)];
}
