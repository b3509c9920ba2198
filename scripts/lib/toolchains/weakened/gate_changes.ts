// Names the changes to what a gate runs: the scripts and targets that it reaches, and the settings of its tools.
import { posix } from "node:path";
import { clip } from "../../system/rules/text.ts";
import { joinLines, meaningfulLines, type SourceLine } from "../formats/lines.ts";
import { TASK_FILES } from "../formats/task_files.ts";
import { type ProjectFiles, THIRD_PARTY } from "../project_files.ts";
import { normalizeConfig } from "./cuts.ts";
import type { Sides, Suspect } from "./finding.ts";
import type { GateDefinition, Reach } from "./reach.ts";
import { folderGovernedBy, settingsFilesOf, TOOL_SETTINGS, type ToolSettings } from "./settings.ts";

interface Watched extends GateDefinition {
  /** Only a word that goes missing is a change. */
  mayGrow?: boolean;
  /** A plan that names the file has named this piece of it. */
  isWholeFile?: boolean;
}

export const SETTINGS_ADDED = "the project's dev-loop settings added";

const SCRIPT_RUNNERS = ["npm", "npm run", "pnpm", "pnpm run", "yarn", "bun run", "deno task"];

export function gateChanges(changed: string[], trees: Sides<ProjectFiles>, reach: Sides<Reach>): Suspect[] {
  const isChanged = new Set(changed);
  const settings = changed.filter((file) => !THIRD_PARTY.test(file)).flatMap((file) => toolSettingsIn(file, reach));
  const hasSettings = new Set(settings.map(({ file }) => file));
  const reached = [...new Map([...reach.after.definitions, ...reach.before.definitions]).values()];
  const others = reached.filter(({ file, name }) => isChanged.has(file) && (name || !hasSettings.has(file)));
  // A new package brings its own scripts and settings, and a deleted one takes them along. Its tests are judged elsewhere.
  const lasting = [...others, ...settings].filter(
    ({ file }) => hasFolderOf(trees.before, file) && hasFolderOf(trees.after, file),
  );
  return lasting.flatMap((watched) => changeTo(watched, trees));
}

/** Any change to dev-loop's own settings file, but for comments and layout. Later plans take their gates from it. */
export function projectSettingsChange(file: string, trees: Sides<ProjectFiles>): Suspect[] {
  const watched: Watched = { file, noun: "settings", name: "", gate: "", cut: meaningfulLines };
  const suspects = changeTo(watched, trees);
  if (trees.before.has(file)) return suspects;
  // The first line of a new file tells nothing.
  return suspects.map((suspect) => ({ ...suspect, message: SETTINGS_ADDED }));
}

/** A folder such as `.cargo` belongs to the one that holds it. */
function hasFolderOf(files: ProjectFiles, file: string): boolean {
  const folder = posix.dirname(file).replace(/(?:^|\/)\.\w+$/, "");
  return folder === "." || folder === "" || files.has(file) || files.has(folder);
}

function toolSettingsIn(file: string, reach: Sides<Reach>): Watched[] {
  return TOOL_SETTINGS.flatMap((row): Watched[] => {
    const match = settingsFilesOf(row).find(({ ending }) => folderGovernedBy(file, ending));
    const gate = match && gateUsing(row, folderGovernedBy(file, match.ending)!, reach);
    if (!match || gate === undefined) return [];
    const { cut, isManifest } = match;
    return [{ file, gate, noun: "settings", name: row.tools[0]!, cut, mayGrow: row.mayGrow, isWholeFile: !isManifest }];
  });
}

/** The first gate that runs the tool where it would read settings from `home`. */
function gateUsing(row: ToolSettings, home: string, { before, after }: Sides<Reach>): string | undefined {
  const holds = (outer: string, inner: string): boolean => outer === "." || `${inner}/`.startsWith(`${outer}/`);
  const uses = row.tools.flatMap((tool) => [before, after].flatMap(({ tools }) => [...(tools.get(tool) ?? [])]));
  return uses.find(([folder]) => holds(home, folder) || (row.nested && holds(folder, home)))?.[1];
}

function changeTo(watched: Watched, trees: Sides<ProjectFiles>): Suspect[] {
  const { file, noun, name, cut } = watched;
  const before = cut(trees.before.read(file) ?? "");
  const after = cut(trees.after.read(file) ?? "");
  const oldText = normalizeConfig(joinLines(before));
  const newText = normalizeConfig(joinLines(after));
  if (oldText === newText || (watched.mayGrow && onlyGrew(oldText, newText))) return [];

  const removed = firstOnlyIn(before, after);
  const added = firstOnlyIn(after, before);
  const shown = (line: SourceLine): string => `\`${clip(line.text.trim(), 120)}\``;
  const detail = [removed && `was ${shown(removed)}`, added && `now ${shown(added)}`].filter(Boolean).join(", ");
  return [
    {
      kind: "gate-change",
      file,
      line: (added ?? removed ?? after[0])?.line ?? 1,
      message: `${subjectOf(watched)} ${verbFor(before, after)}${detail && `: ${detail}`}`,
      identity: [noun, name, newText],
      names: name ? namesOf(watched) : [],
      topic: name && !watched.isWholeFile ? [name.toLowerCase()] : undefined,
    },
  ];
}

function onlyGrew(oldText: string, newText: string): boolean {
  const wordsOf = (text: string): string[] => text.match(/[\w./*!-]+/g) ?? [];
  const kept = new Set(wordsOf(newText));
  return wordsOf(oldText).every((word) => kept.has(word) || /^\d/.test(word));
}

function firstOnlyIn(lines: SourceLine[], others: SourceLine[]): SourceLine | undefined {
  const known = new Set(others.map(({ text }) => normalizeConfig(text)));
  return lines.find(({ text }) => !known.has(normalizeConfig(text)));
}

function subjectOf({ noun, name, gate }: Watched): string {
  if (!gate) return "the project's dev-loop settings";
  if (!name) return `${noun} of gate "${gate}"`;
  return noun === "settings" ? `${name} settings of gate "${gate}"` : `${noun} "${name}" of gate "${gate}"`;
}

function verbFor(before: SourceLine[], after: SourceLine[]): string {
  if (before.length === 0) return "added";
  return after.length === 0 ? "removed" : "changed";
}

/** What a plan may call it. */
function namesOf({ noun, name }: Watched): string[] {
  if (noun === "settings") {
    const words = ["settings", "config", "configuration", "options", "rules", "section"];
    return [`tool.${name}`, ...words.map((word) => `${name} ${word}`)];
  }
  const runners = noun === "script" ? SCRIPT_RUNNERS : Object.keys(TASK_FILES);
  const nouns = noun === "target" ? [noun, "recipe", "task"] : [noun];
  return [
    ...nouns.flatMap((word) => [`${name} ${word}`, `${word} ${name}`]),
    ...runners.map((runner) => `${runner} ${name}`),
    `scripts.${name}`,
    ...(/[:_]/.test(name) ? [name] : []),
  ];
}
