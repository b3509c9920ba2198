// Reads other tools' JSON, in which comments and trailing commas are allowed.
import { getNodeValue, type Node, type ParseError, parseTree } from "jsonc-parser";
import type { ProjectFiles } from "../project_files.ts";
import type { SourceLine } from "./lines.ts";

export type JsonObject = Record<string, unknown>;

/** Anything but an object reads as an empty one. */
export function asObject(value: unknown): JsonObject {
  return typeof value === "object" && value !== null ? (value as JsonObject) : {};
}

/** The strings in a list, or the one string. */
export function asStrings(value: unknown): string[] {
  return [value].flat().filter((item) => typeof item === "string");
}

function syntaxTree(text: string): Node | undefined {
  const errors: ParseError[] = [];
  try {
    const tree = parseTree(text, errors, { allowTrailingComma: true });
    return errors.length === 0 ? tree : undefined;
  } catch {
    return undefined; // Nested deeper than the stack.
  }
}

/** Undefined where the file is missing or broken. The gate that needs it will say why. */
export function jsonAt(files: ProjectFiles, path: string): JsonObject | undefined {
  return parseJson(files.read(path) ?? "");
}

export function parseJson(text: string): JsonObject | undefined {
  const tree = syntaxTree(text);
  return tree && asObject(getNodeValue(tree));
}

/** The value at a path of keys, as one line. Empty where there is none. */
export function jsonValueLine(text: string, keys: string[]): SourceLine[] {
  const tree = syntaxTree(text);
  const node = tree && keys.reduce<Node | undefined>(lastProperty, tree);
  if (!node) return [];
  const value: unknown = getNodeValue(node);
  const line = text.slice(0, node.parent?.offset).split("\n").length;
  return [{ line, text: typeof value === "string" ? value : JSON.stringify(value) }];
}

/** Of two equal keys the last counts, as it does for npm. */
function lastProperty(object: Node | undefined, key: string): Node | undefined {
  const properties = object?.type === "object" ? object.children : [];
  return properties?.findLast(({ children }) => children?.[0]?.value === key)?.children?.[1];
}
