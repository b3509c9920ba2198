// The finder: reads a change, and names what may weaken the project's checks. It only suspects; the gates decide.
import { hash } from "../../system/rules/hash.ts";
import { clip, oneLine } from "../../system/rules/text.ts";
import { pairOff } from "../collections.ts";
import { type ProjectFiles, THIRD_PARTY } from "../project_files.ts";
import type { FileChange, Sides, Suspect, Weakening } from "./finding.ts";
import { gateChanges, projectSettingsChange } from "./gate_changes.ts";
import { languageOf } from "./languages.ts";
import { testChanges } from "./test_changes.ts";

export interface Weakenings {
  suspects: Weakening[];
  /** They stop nothing, and go to the reviewers. */
  suppressions: Weakening[];
}

interface CheckedChange {
  changed: string[];
  trees: Sides<ProjectFiles>;
  /** The gates' commands. */
  gates: string[];
  /** The path of dev-loop's own settings file. */
  settingsFile: string;
}

const CONFLICT = /^<{7} .*\n(?<ours>(?:(?!<{7} |={7}\n).*\n)*)={7}\n(?<theirs>(?:(?![<>]{7} ).*\n)*)>{7} .*\n?/gm;

/**
 * A merge that was mended by hand is judged against git's own result, which holds both sides of each conflict. Read as
 * it is, that text has tests twice and JSON that does not parse. So it is read once as each side.
 */
export function classifyWeakenings(change: CheckedChange): Weakenings {
  const { before, after } = change.trees;
  let hasSides = false;
  const against = (side: "ours" | "theirs"): Weakenings => {
    const read = (file: string): string | undefined => {
      const text = before.read(file);
      if (!hasConflict(text) || hasConflict(after.read(file))) return text;
      hasSides = true;
      return text!.replace(CONFLICT, `$<${side}>`);
    };
    return weakeningsIn({ ...change, trees: { before: { ...before, read }, after } });
  };
  const ours = against("ours");
  if (!hasSides) return ours;
  const theirs = against("theirs");
  return {
    suspects: againstBoth(ours.suspects, theirs.suspects),
    suppressions: againstBoth(ours.suppressions, theirs.suppressions),
  };
}

function weakeningsIn({ changed, trees, gates, settingsFile }: CheckedChange): Weakenings {
  const sources = changed
    .filter((file) => languageOf(file) && !THIRD_PARTY.test(file))
    .map((file) => ({ file, before: trees.before.read(file) ?? "", after: trees.after.read(file) ?? "" }));
  const suspects = [
    ...testChanges(sources, trees.after),
    ...gateChanges(changed, trees, gates),
    ...(changed.includes(settingsFile) ? projectSettingsChange(settingsFile, trees) : []),
  ];

  const occurrences = new Map<string, number>();
  const withKey = ({ identity, ...suspect }: Suspect): Weakening => {
    const { kind, file, message } = suspect;
    const id = hash([kind, file, identity]);
    occurrences.set(id, (occurrences.get(id) ?? 0) + 1);
    return { ...suspect, key: `${kind}:${hash([id, occurrences.get(id)], 6)}`, message: oneLine(message) };
  };
  return { suspects: suspects.map(withKey), suppressions: addedSuppressions(sources).map(withKey) };
}

function hasConflict(text = ""): boolean {
  return text.includes("<<<<<<< ") && text.search(CONFLICT) >= 0;
}

/** A test is lost if either side had it. Anything else counts only if it is new to both. */
function againstBoth(ours: Weakening[], theirs: Weakening[]): Weakening[] {
  const isIn = (list: Weakening[], { key }: Weakening): boolean => list.some((other) => other.key === key);
  return [
    ...ours.filter((found) => found.kind === "deleted-test" || isIn(theirs, found)),
    ...theirs.filter((found) => found.kind === "deleted-test" && !isIn(ours, found)),
  ];
}

// Below: the comments and annotations that a change adds to silence a linter, a type checker or a coverage tool.

const SUPPRESSIONS = [
  /@ts-(?:ignore|expect-error|nocheck)\b|\b(?:eslint|oxlint)-disable|\b(?:biome|prettier|deno-lint)-ignore/,
  /\b(?:noqa|nosec|nolint|NOSONAR|NOPMD)\b|\b(?:type|pyright|ty|mypy|lint): ?ignore|\b(?:pylint|rubocop|standard): ?(?:disable|todo)/,
  /\b(?:istanbul|c8|v8) ignore\b|\bpragma: no cover\b|:nocov:/,
  /#!?\[(?:allow|expect)\(|@Suppress(?:FB)?Warnings\b/,
];
const SUPPRESSION = new RegExp(`(?:${SUPPRESSIONS.map((pattern) => pattern.source).join("|")}).*`);

/** One whose line has moved, or has been edited around it, is not new. */
function addedSuppressions(changes: FileChange[]): Suspect[] {
  const before = new Set(changes.flatMap((change) => suppressions(change.file, change.before)));
  const after = new Set(changes.flatMap((change) => suppressions(change.file, change.after)));
  pairOff(before, after, (found) => `${found.file}\0${String(found.identity)}`);
  pairOff(before, after, (found) => found.identity);
  pairOff(before, after, (found) => `${found.file}\0${found.message}`);
  return [...after];
}

function suppressions(file: string, text: string): Suspect[] {
  return text.split("\n").flatMap((line, index) => {
    const written = SUPPRESSION.exec(line)?.[0];
    if (!written) return [];
    const message = `suppression added: ${clip(written.trim(), 100)}`;
    return [{ kind: "suppression", file, line: index + 1, message, identity: line.trim() }];
  });
}
