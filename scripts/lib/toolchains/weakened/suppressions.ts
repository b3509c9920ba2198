// Names the comments and annotations that a change adds to silence a linter, a type checker or a coverage tool.
import { clip } from "../../system/rules/text.ts";
import { groupBy, lineFinder, pairOff } from "../collections.ts";
import { THIRD_PARTY } from "../project_files.ts";
import type { FileChange, Suspect } from "./finding.ts";
import { blankOut, languageOf, matchAll } from "./languages.ts";

const IN_COMMENT = [
  /@ts-(?:ignore|expect-error|nocheck)\b|\b(?:eslint|oxlint)-disable|\b(?:biome|prettier|deno-lint)-ignore/,
  /\b(?:noqa|nosec|nolint|NOSONAR|NOPMD)\b|\b(?:type|pyright|ty|mypy|lint): ?ignore|\b(?:pylint|rubocop|standard): ?(?:disable|todo)/,
  /\b(?:istanbul|c8|v8) ignore\b|\bpragma: no cover\b|:nocov:/,
];
const IN_CODE = [/#!?\[(?:allow|expect)\(|@Suppress(?:FB)?Warnings\b/];
const ANY = new RegExp([...IN_COMMENT, ...IN_CODE].map((pattern) => pattern.source).join("|"));

export function addedSuppressions(changes: FileChange[]): Suspect[] {
  const before = new Set(changes.flatMap((change) => suppressions(change.file, change.before)));
  const after = new Set(changes.flatMap((change) => suppressions(change.file, change.after)));
  pairOff(before, after, (found) => `${found.file}\0${String(found.identity)}`);
  pairOff(before, after, (found) => found.identity);
  pairOff(before, after, (found) => `${found.file}\0${found.message}`);
  return [...after];
}

function suppressions(file: string, text: string): Suspect[] {
  const language = languageOf(file);
  if (!language || THIRD_PARTY.test(file) || !ANY.test(text)) return [];
  const { bare, code } = blankOut(text, language);
  const lineAt = lineFinder(text);
  const lines = text.split("\n").map((line) => line.trim().slice(0, 300));
  const matches = [
    ...matchAll(text, IN_COMMENT).filter(({ index }) => bare[index] === " "),
    ...matchAll(code, IN_CODE),
  ];
  return [...groupBy(matches, ({ index }) => lineAt(index)).values()].map(([first]) => {
    const at = first!.index;
    const line = lineAt(at);
    const written = text.slice(at, at + 120).split("\n")[0] ?? "";
    const message = `suppression added: ${clip(written.trim(), 100)}`;
    return { kind: "suppression", file, line, message, identity: lines[line - 1] };
  });
}
