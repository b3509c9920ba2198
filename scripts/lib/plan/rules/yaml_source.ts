// Finds the line on which a part of a YAML document was written.
import { type Document, isMap, isNode, type Pair } from "yaml";

export interface YamlSource {
  text: string;
  document: Document;
  lineAt: (offset: number) => number;
}

export function pairsOf(node: unknown): Pair[] {
  return isMap(node) ? node.items : [];
}

export function lineOf({ lineAt }: YamlSource, node: unknown): number {
  return lineAt((isNode(node) && node.range?.[0]) || 0);
}

/** The line of the last key on `path` that the text has. */
export function lineOfKey(source: YamlSource, path: PropertyKey[]): number {
  let key: unknown;
  let node: unknown = source.document.contents;
  for (const name of path) {
    const pair = pairsOf(node).find((candidate) => String(candidate.key) === String(name));
    if (!pair) break;
    key = pair.key;
    node = pair.value;
  }
  return lineOf(source, key);
}
