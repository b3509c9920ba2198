// The text of `.dev-loop.yml`, the settings that all of a project's plans start from: read, and written back.
import { isDeepStrictEqual } from "node:util";
import { type Document, isMap } from "yaml";
import type { WrittenSettings } from "../../../../schema/settings.ts";
import { unreadable } from "./problem.ts";
import { readSettingsYaml } from "./settings_yaml.ts";

export const PROJECT_SETTINGS = ".dev-loop.yml";

const HEADER = " The settings that every dev-loop plan in this repository starts from.";

/** `next` is the command to offer when the text is refused. */
export function parseProjectSettings(text: string, next?: string): WrittenSettings {
  const { values, problems } = readSettingsYaml(text.replace(/\r\n?/g, "\n"), { firstLine: 1, ownKeys: false });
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
