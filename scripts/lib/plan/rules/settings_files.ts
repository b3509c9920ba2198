// The two places where people write settings: a plan's front matter, and the project's `.dev-loop.yml`.
// Each is read, and written back with the user's own keys and comments kept.
import { isDeepStrictEqual } from "node:util";
import { Document, isMap } from "yaml";
import type { FrontMatter, WrittenSettings } from "../../../../schema/settings.ts";
import { asWritten, settingsFrom } from "../../ledger/rules/settings.ts";
import { problem, unreadable } from "./problem.ts";
import { readSettingsYaml, type SettingsYaml } from "./settings_yaml.ts";

interface SplitPlan extends SettingsYaml {
  body: string[];
  /** The number of the body's first line. */
  bodyLine: number;
}

export function splitFrontMatter(source: string): SplitPlan {
  const lines = source.replace(/^\uFEFF/, "").split(/\r\n?|\n/);
  const start = lines.findIndex((line) => line.trim() !== "");
  const firstKey = lines.slice(start + 1).find((line) => !/^\s*(?:#|$)/.test(line)) ?? "";
  // A file may also open with a horizontal rule.
  if (lines[start]?.trim() !== "---" || !/^\{|^[\p{L}\w"'.$ -]+:/u.test(firstKey)) {
    const stray = lines.findIndex((line, index) => line.trim() === "---" && /^gates:/i.test(lines[index + 1] ?? ""));
    const isExample = lines.slice(0, stray).some((line) => /^\s*(?:```|~~~)/.test(line));
    if (stray >= 0 && !isExample) throw problem(stray + 1, "the front matter must be the first thing in the file");
    return { document: new Document({}), values: {}, problems: [], body: lines, bodyLine: 1 };
  }
  const end = lines.findIndex((line, index) => index > start && /^(?:---|\.\.\.)\s*$/.test(line));
  if (end < 0) throw problem(start + 1, 'the front matter is not closed; end it with a "---" line');
  const yaml = readSettingsYaml(lines.slice(start + 1, end).join("\n"), { firstLine: start + 2, ownKeys: true });
  return { ...yaml, body: lines.slice(end + 1), bodyLine: end + 2 };
}

/**
 * The plan with the keys of `wanted` set, or removed where they are undefined. A plan that means the same already
 * comes back as it is, however it is formatted and whichever defaults it spells out.
 */
export function withFrontMatter(source: string, wanted: FrontMatter): string {
  const { document, values, problems, body } = splitFrontMatter(source);
  const fatal = problems.filter(({ newInputOnly }) => !newInputOnly);
  if (fatal.length > 0) throw unreadable("the plan", fatal);

  const meant = meaningOf(wanted);
  const present = meaningOf(values);
  const isMissing = (key: string): boolean => wanted[key] !== undefined && values[key] === undefined;
  const stale = Object.keys(wanted).filter((key) => isMissing(key) || !isDeepStrictEqual(present[key], meant[key]));
  if (stale.length === 0) return source;
  for (const key of stale) {
    if (wanted[key] === undefined) document.delete(key);
    else document.set(key, document.createNode(wanted[key]));
  }
  return `---\n${document.toString({ lineWidth: 0 })}---\n\n${body.join("\n").trim()}\n`;
}

function meaningOf(frontMatter: FrontMatter): FrontMatter {
  return { ...asWritten(settingsFrom(frontMatter)), progress: frontMatter.progress };
}

export const PROJECT_SETTINGS = ".dev-loop.yml";

const HEADER = " The settings that every dev-loop plan in this repository starts from.";

/** `next` is the command to offer when the text is refused. */
export function parseProjectSettings(text: string, next?: string): WrittenSettings {
  const { values, problems } = readSettingsYaml(text.replace(/\r\n?/g, "\n"), { firstLine: 1, ownKeys: false });
  if (values.closes !== undefined) {
    const line = text.split("\n").findIndex((written) => written.startsWith("closes")) + 1;
    problems.push({ line, cause: '"closes" belongs in the front matter of the plan that closes the issue' });
  }
  if (problems.length > 0) throw unreadable(PROJECT_SETTINGS, problems, next);
  return values;
}

/** The file with `changes` set. Its comments stay, as does whatever they do not name: other gates, a gate's options. */
export function withProjectSettings(text: string | undefined, changes: WrittenSettings): string {
  const present = parseProjectSettings(text ?? "");
  const { document } = readSettingsYaml(text?.replace(/\r\n?/g, "\n") ?? "", { firstLine: 1, ownKeys: false });
  if (!isMap(document.contents)) {
    const { commentBefore, comment } = document.contents ?? {};
    document.contents = Object.assign(document.createNode({}), { commentBefore, comment });
  }
  if (text === undefined) document.commentBefore = HEADER;

  const { gates = {}, ...others } = changes;
  for (const [name, gate] of Object.entries(gates)) {
    const hasOptions = typeof present.gates?.[name] === "object";
    setIn(document, ["gates", name], hasOptions && typeof gate === "string" ? { run: gate } : gate);
  }
  for (const [key, value] of Object.entries(others)) setIn(document, [key], value);
  const written = document.toString({ lineWidth: 0 });
  if (text !== undefined && isDeepStrictEqual(parseProjectSettings(written), present)) return text;
  return text?.includes("\r\n") ? written.replaceAll("\n", "\r\n") : written;
}

/** Sets the leaves one by one, since a node that is replaced whole loses its comments. */
function setIn(document: Document, path: string[], value: unknown): void {
  if (value === undefined) return;
  if (typeof value === "object" && value !== null && !Array.isArray(value)) {
    for (const [key, inner] of Object.entries(value)) setIn(document, [...path, key], inner);
    return;
  }
  for (let depth = 1; depth < path.length; depth++) {
    const above = path.slice(0, depth);
    if (!isMap(document.getIn(above))) document.setIn(above, document.createNode({}));
  }
  document.setIn(path, value);
}
