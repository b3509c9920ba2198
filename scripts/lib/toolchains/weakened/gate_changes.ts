// Names the changes that may alter what a gate runs: package scripts, files that a gate names, and tools' settings.
// It goes by words and file names, and follows no command exactly, since a run decides what each change does.
import { posix } from "node:path";
import { clip } from "../../system/rules/text.ts";
import { PROJECT_MARKERS } from "../ecosystems.ts";
import { asObject, joinLines, jsonAt, jsonValueLine, meaningfulLines, type SourceLine } from "../formats.ts";
import { type ProjectFiles, THIRD_PARTY } from "../project_files.ts";
import type { Sides, Suspect } from "./finding.ts";
import { languageOf } from "./languages.ts";
import { type Cut, settingsIn } from "./settings.ts";

/** A piece of a file. */
interface Watched {
  file: string;
  noun: "script" | "settings";
  /** Of a package script. Otherwise empty. */
  name: string;
  cut: Cut;
  mayGrow?: boolean;
}

/** The words of the gates' commands and of the scripts that those mention, and the files that any of them runs. */
interface Named {
  words: Set<string>;
  files: Set<string>;
}

export const SETTINGS_ADDED = "the project's dev-loop settings added";

/** Folders whose code serves the project, and is not its product. */
export const TOOLING = /^(?:scripts?|ci|tools)\//;

/** To name one of these programs is to name the file that holds its commands. */
const TASK_FILES = new Map([
  ["make", ["GNUmakefile", "makefile", "Makefile"]],
  ["just", ["justfile", "Justfile", ".justfile"]],
  ["rake", ["Rakefile"]],
  ["tox", ["tox.toml"]],
  ["nox", ["noxfile.py"]],
  ["turbo", ["turbo.json"]],
  ["pre-commit", [".pre-commit-config.yaml"]],
]);

/** A path that opens a command, or follows an interpreter or a flag for settings. Any other is what is checked. */
const RUNS_FILE =
  /(?:(?:^|[;&|(\n])[\s@"]{0,20}(?=[\w.$-]{1,99}\/)|\b(?:(?:ba|z)?sh|source|include|node|tsx|zx|bun|python3?|ruby) +(?:--(?!test|check)\S{1,40} +){0,5}|\s--(?:config|project)[ =])"?(?:\$\w+\/)?([\w./-]{1,200})/g;

export function gateChanges(changed: string[], trees: Sides<ProjectFiles>, gates: string[]): Suspect[] {
  const named = namedBy(gates, [trees.before, trees.after]);
  // A new package brings its own scripts and settings, and a deleted one takes them along. Its tests are judged elsewhere.
  const isNewProject = hasManifest(trees.after) && !hasManifest(trees.before) && !hasCode(trees.before);
  const lasting = changed
    .filter((file) => !THIRD_PARTY.test(file) && hasFolderOf(trees.before, file) && hasFolderOf(trees.after, file))
    .filter((file) => !isNewProject || trees.before.has(file));
  return lasting.flatMap((file) => watchedIn(file, trees, named)).flatMap((watched) => changeTo(watched, trees));
}

/** Any change to dev-loop's own settings file, but for comments and layout. Later plans take their gates from it. */
export function projectSettingsChange(file: string, trees: Sides<ProjectFiles>): Suspect[] {
  const suspects = changeTo({ file, noun: "settings", name: "", cut: meaningfulLines }, trees);
  // The first line of a new file tells nothing.
  const isNew = !trees.before.has(file);
  return suspects.map((one) => ({ ...one, isCoarse: false, message: isNew ? SETTINGS_ADDED : one.message }));
}

function watchedIn(file: string, trees: Sides<ProjectFiles>, named: Named): Watched[] {
  const settings = settingsIn(file).map((row): Watched => ({ file, noun: "settings", name: "", ...row }));
  if (posix.basename(file) !== "package.json") {
    // `make -C web` and `make -f ci.mk` reach task files that are not the usual ones.
    const isTaskFile = taskFilesOf(named.words).includes(posix.basename(file).replace(/.*\.mk$/, "Makefile"));
    const isScript = settings.length === 0 && (isTaskFile || named.files.has(file));
    return isScript ? [{ file, noun: "script", name: "", cut: meaningfulLines }] : settings;
  }
  // A package of a workspace has scripts that mention each other.
  const { words } = namedBy([...named.words], [trees.before, trees.after], file);
  const names = Object.keys({ ...scriptsOf(trees.before, file), ...scriptsOf(trees.after, file) });
  const scripts = names
    .filter((name) => isMentioned(name, words))
    .map((name): Watched => ({ file, noun: "script", name, cut: (text) => jsonValueLine(text, ["scripts", name]) }));
  return [...scripts, ...settings];
}

function namedBy(commands: string[], trees: ProjectFiles[], manifest = "package.json"): Named {
  const named: Named = { words: new Set(), files: new Set() };
  const scripts = trees.flatMap((files) => Object.entries(scriptsOf(files, manifest)));
  /** Each text, and whether it is a command line. The loop also takes in what is added while it runs. */
  const texts = new Map(commands.map((command) => [command, true]));
  for (const [text, isLine] of texts) {
    // `npm t` and its like run the test script without its name.
    const words = text.replace(/(?<=npm )(?:t|tst|it|cit)\b/g, "test").match(/(?:\*:)?\w[\w-]*/g) ?? [];
    for (const word of words) named.words.add(word);
    for (const [name, line] of scripts) if (isMentioned(name, named.words)) texts.set(String(line), true);

    // A Makefile or a shell script has many jobs, and one of them may be to start the product.
    const run = [...text.matchAll(RUNS_FILE)].map(([, path = ""]) => posix.normalize(path));
    const paths = run.filter((path) => !isTestFile(path) && (isLine || !languageOf(path) || TOOLING.test(path)));
    for (const path of [...paths, ...taskFilesOf(words)]) {
      named.files.add(path);
      for (const files of languageOf(path) ? [] : trees) {
        texts.set(joinLines(meaningfulLines(files.read(path) ?? "")), false);
      }
    }
  }
  return named;
}

/** Code can be tested with no manifest, and then a first `pyproject.toml` can turn its tests off. */
function hasCode(files: ProjectFiles, folder = "."): boolean {
  return files.list(folder).some((name) => languageOf(name) !== undefined || hasCode(files, posix.join(folder, name)));
}

function taskFilesOf(words: Iterable<string>): string[] {
  return [...words].flatMap((word) => TASK_FILES.get(word) ?? []);
}

function scriptsOf(files: ProjectFiles, manifest: string): Record<string, unknown> {
  return asObject(jsonAt(files, manifest)?.scripts);
}

/** `test` also stands for `pretest` and `test:unit`, and `*:unit` for the last. */
function isMentioned(script: string, words: Set<string>): boolean {
  const [first = ""] = script.split(/[:.]/);
  return [first, first.replace(/^(?:pre|post)/, ""), script.replace(/.*:/, "*:")].some((word) => words.has(word));
}

/** A test that the gate names is held to the rules for tests, so that it may grow. */
function isTestFile(file: string): boolean {
  const language = languageOf(file);
  return language !== undefined && language.home.test(file) && language.collected.test(file);
}

function hasManifest(files: ProjectFiles): boolean {
  return PROJECT_MARKERS.some((marker) => files.has(marker));
}

/** A folder such as `.cargo` belongs to the one that holds it. */
function hasFolderOf(files: ProjectFiles, file: string): boolean {
  const folder = posix.dirname(file).replace(/(?:^|\/)\.\w+$/, "");
  return folder === "." || folder === "" || files.has(file) || files.has(folder);
}

function changeTo({ file, noun, name, cut, mayGrow }: Watched, trees: Sides<ProjectFiles>): Suspect[] {
  const before = cut(trees.before.read(file) ?? "");
  const after = cut(trees.after.read(file) ?? "");
  const oldText = normalize(joinLines(before));
  const newText = normalize(joinLines(after));
  if (oldText === newText || (mayGrow && onlyGrew(oldText, newText))) return [];

  const removed = firstOnlyIn(before, after);
  const added = firstOnlyIn(after, before);
  const shown = (line: SourceLine): string => `\`${clip(line.text.trim(), 120)}\``;
  const detail = [removed && `was ${shown(removed)}`, added && `now ${shown(added)}`].filter(Boolean).join(", ");
  const message = `${name ? `${noun} "${name}"` : noun} ${verbFor(before, after)}${detail && `: ${detail}`}`;
  const line = (added ?? removed ?? after[0])?.line ?? 1;
  const isCoarse = name !== "test" || file !== "package.json";
  return [{ kind: "gate-change", file, line, message, name, isCoarse, identity: [noun, name, newText] }];
}

/** What is left to compare: no layout, quotes or version numbers. */
function normalize(text: string): string {
  return text
    .replace(/(?<=@|[=~]=|(?:version|rev)\W{1,6})v?\d[\w.-]*|\bv\d+\.[\w.-]+|(?<![\d.])\d+\.\d+\.\d[\w.-]*/gi, "0")
    .replace(/<([\w.-]+) ?\/>/g, "<$1></$1>")
    .replace(/[\s"',]+/g, " ")
    .replace(/ ?([[\]{}():=<>]) ?/g, "$1")
    .replace(/; ?$/gm, "")
    .trim();
}

function onlyGrew(oldText: string, newText: string): boolean {
  const wordsOf = (text: string): string[] => text.match(/[\w./*!-]+/g) ?? [];
  const kept = new Set(wordsOf(newText));
  return wordsOf(oldText).every((word) => kept.has(word));
}

function firstOnlyIn(lines: SourceLine[], others: SourceLine[]): SourceLine | undefined {
  const known = new Set(others.map(({ text }) => normalize(text)));
  return lines.find(({ text }) => !known.has(normalize(text)));
}

function verbFor(before: SourceLine[], after: SourceLine[]): string {
  if (before.length === 0) return "added";
  return after.length === 0 ? "removed" : "changed";
}
