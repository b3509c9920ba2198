// Names the changes to what a gate runs: the scripts and targets that it reaches, and the settings of its tools.
import { posix } from "node:path";
import { clip } from "../../system/rules/text.ts";
import { type FileTree, NOT_OURS, type Suspect } from "./finding.ts";
import type { Part, Reach } from "./follow.ts";
import { type Line, normalizeConfig, readLines } from "./sections.ts";
import { cutsOf, governedBy, SETTINGS } from "./settings.ts";

interface Sides<T> {
  before: T;
  after: T;
}

type Watched = Part & { mayGrow?: boolean; whole?: boolean };

export function gateChanges(changed: string[], trees: Sides<FileTree>, reach: Sides<Reach>): Suspect[] {
  const isChanged = new Set(changed);
  const reached = [...new Map([...reach.after.parts, ...reach.before.parts]).values()];
  const settings = changed.filter((file) => !NOT_OURS.test(file)).flatMap((file) => settingsIn(file, reach));
  const covered = new Set(settings.map((part) => part.file));
  const parts: Watched[] = [
    ...reached.filter((part) => isChanged.has(part.file) && (part.name || !covered.has(part.file))),
    ...settings,
  ];
  // A new package brings its own scripts and settings, and a deleted one takes them along. Its tests are judged elsewhere.
  const hasFolder = (tree: FileTree, file: string): boolean => {
    const folder = posix.dirname(file).replace(/(?:^|\/)\.\w+$/, "");
    if (folder === "." || folder === "" || tree.files.has(file)) return true;
    for (const other of tree.files) if (other.startsWith(`${folder}/`)) return true;
    return false;
  };
  return parts
    .filter(({ file }) => hasFolder(trees.before, file) && hasFolder(trees.after, file))
    .flatMap((part) => compare(part, part.cut(trees.before.read(part.file)), part.cut(trees.after.read(part.file))));
}

function settingsIn(file: string, reach: Sides<Reach>): Watched[] {
  return SETTINGS.flatMap((row) => {
    const match = cutsOf(row).find(({ ending }) => governedBy(file, ending));
    const home = match && governedBy(file, match.ending);
    if (!match || !home) return [];
    const holds = (outer: string, inner: string): boolean => outer === "." || `${inner}/`.startsWith(`${outer}/`);
    const uses = row.tools.flatMap((tool) =>
      [reach.before, reach.after].flatMap(({ tools }) => [...(tools.get(tool) ?? [])]),
    );
    const gate = uses.find(([dir]) => holds(home, dir) || (row.nested && holds(dir, home)))?.[1];
    if (gate === undefined) return [];
    const cut = (text: string): Line[] => match.cut(readLines(text));
    return [{ file, gate, noun: "settings", name: row.tools[0] ?? "", cut, mayGrow: row.mayGrow, whole: match.whole }];
  });
}

function compare(part: Watched, before: Line[], after: Line[]): Suspect[] {
  const [old, now] = [before, after].map((lines) => normalizeConfig(lines.map(({ text }) => text).join("\n")));
  if (old === now) return [];
  const words = (text = ""): string[] => text.match(/[\w./*!-]+/g) ?? [];
  const kept = new Set(words(now));
  if (part.mayGrow && words(old).every((word) => kept.has(word) || /^\d/.test(word))) return [];

  const firstOnlyIn = (lines: Line[], others: Line[]): Line | undefined => {
    const known = new Set(others.map(({ text }) => normalizeConfig(text)));
    return lines.find(({ text }) => !known.has(normalizeConfig(text)));
  };
  const gone = firstOnlyIn(before, after);
  const come = firstOnlyIn(after, before);
  const shown = (line: Line): string => `\`${clip(line.text.trim(), 120)}\``;
  const detail = [gone && `was ${shown(gone)}`, come && `now ${shown(come)}`].filter(Boolean).join(", ");
  const { file, gate, noun, name } = part;
  const subject = noun === "settings" ? `${name} settings` : name ? `${noun} "${name}"` : noun;
  const verb = before.length === 0 ? "added" : after.length === 0 ? "removed" : "changed";
  return [
    {
      kind: "gate-change",
      file,
      line: (come ?? gone ?? after[0])?.line ?? 1,
      message: `${subject.trim()} of gate "${gate}" ${verb}${detail && `: ${detail}`}`,
      identity: [noun, name, now],
      names: name ? namesOf(part) : [],
      topic: name && !part.whole ? [name.toLowerCase()] : undefined,
    },
  ];
}

function namesOf({ noun, name }: Part): string[] {
  if (noun === "settings") {
    return [
      `tool.${name}`,
      ...["settings", "config", "configuration", "options", "rules", "section"].map((word) => `${name} ${word}`),
    ];
  }
  const runners =
    noun === "script" ? ["npm", "npm run", "pnpm", "pnpm run", "yarn", "bun run"] : ["make", "just", "rake"];
  const nouns = noun === "target" ? [noun, "recipe", "task"] : [noun];
  return [
    ...nouns.flatMap((word) => [`${name} ${word}`, `${word} ${name}`]),
    ...runners.map((runner) => `${runner} ${name}`),
    `scripts.${name}`,
    ...(/[:_]/.test(name) ? [name] : []),
  ];
}
