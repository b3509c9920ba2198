// The YAML at the top of a plan: read from the text, and written back with the user's own keys and comments kept.
import { isDeepStrictEqual } from "node:util";
import { Document, isMap, isScalar, parseDocument, visit } from "yaml";
import { explain } from "../../../../schema/explain.ts";
import { FrontMatter } from "../../../../schema/settings.ts";
import { problem } from "./problem.ts";

const KEYS = Object.keys(FrontMatter.shape);

export function splitFrontMatter(source: string): { document: Document; body: string[]; bodyLine: number } {
  const lines = source.replace(/^\uFEFF/, "").split(/\r\n?|\n/);
  const start = lines.findIndex((line) => line.trim() !== "");
  const firstKey = lines.slice(start + 1).find((line) => !/^\s*(?:#|$)/.test(line)) ?? "";
  // A file may also open with a horizontal rule.
  if (lines[start]?.trim() !== "---" || !/^[\w"' -]+:/.test(firstKey)) {
    const stray = lines.findIndex((line, index) => line.trim() === "---" && /^gates:/i.test(lines[index + 1] ?? ""));
    const prose = lines.slice(0, stray).every((line) => !/^\s*(?:```|~~~)/.test(line));
    if (stray >= 0 && prose) throw problem(stray + 1, "the front matter must be the first thing in the file");
    return { document: new Document({}), body: lines, bodyLine: 1 };
  }
  const end = lines.findIndex((line, index) => index > start && /^(?:---|\.\.\.)\s*$/.test(line));
  if (end < 0) throw problem(start + 1, 'the front matter is not closed; end it with a "---" line');
  const document = parseDocument(lines.slice(start + 1, end).join("\n"));
  const [error] = document.errors;
  if (error) {
    const cause = error.message.replace(/ at line \d[^]*/, "");
    throw problem(
      start + 1 + (error.linePos?.[0].line ?? 1),
      `the front matter is not YAML (${cause}); quote the value`,
    );
  }
  for (const { key } of isMap(document.contents) ? document.contents.items : []) {
    if (isScalar(key)) {
      key.value = KEYS.find((known) => known.toLowerCase() === String(key.value).toLowerCase()) ?? key.value;
    }
  }
  return { document, body: lines.slice(end + 1), bodyLine: end + 2 };
}

export function readFrontMatter(document: Document): FrontMatter {
  const copy = document.clone();
  visit(copy, {
    Pair(_, { key, value }, path) {
      // To YAML `test: true` is a boolean, but where a command belongs it is the command `true`.
      const isCommand = String(key) === "run" || String(key) === "quick" || path.at(-1) === copy.get("gates", true);
      if (isCommand && isScalar(value) && typeof value.value === "boolean") value.value = String(value.value);
      return path.length === 2 && isScalar(value) && value.value === null ? visit.REMOVE : undefined;
    },
  });
  let value: unknown;
  try {
    value = copy.toJS();
  } catch (error) {
    throw problem(1, `the front matter is not YAML (${String(error)}); quote the value`);
  }
  const parsed = FrontMatter.safeParse(value);
  if (!parsed.success) throw problem(1, `in the front matter, ${explain(FrontMatter, value)}`);
  return parsed.data;
}

/** The plan with our keys set to `wanted`. A plan that says so already comes back as it is, however it is formatted. */
export function withFrontMatter(source: string, wanted: FrontMatter): string {
  const { document, body } = splitFrontMatter(source);
  const present = readFrontMatter(document);
  const stale = KEYS.filter((key) => !isDeepStrictEqual(present[key], wanted[key]));
  if (stale.length === 0) return source;
  for (const key of stale) {
    if (wanted[key] === undefined) document.delete(key);
    else document.set(key, document.createNode(wanted[key]));
  }
  return `---\n${document.toString({ lineWidth: 0 })}---\n\n${body.join("\n").trim()}\n`;
}
