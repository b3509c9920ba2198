// Reads settings from YAML, for `.dev-loop.yml` and a plan's front matter alike. Each problem has its own line.
import {
  type Document,
  isMap,
  isNode,
  isScalar,
  LineCounter,
  type Pair,
  parseDocument,
  type Scalar,
  visit,
} from "yaml";
import { type Complaint, complaintsAbout } from "../../../../schema/explain.ts";
import { FrontMatter, ReviewSettings, RunSettings, WrittenGate } from "../../../../schema/settings.ts";
import { SETTING_KEYS } from "../../ledger/rules/settings.ts";
import { keyMeantBy, nearestKey, nestedKeyMeantBy } from "../../ledger/rules/settings_keys.ts";
import { messageOf } from "../../system/rules/cli_error.ts";
import { clip } from "../../system/rules/text.ts";
import { type Problem, quoted } from "./problem.ts";

/** The YAML parser's time grows with the square of a map's size. */
const MAX_ENTRIES = 10_000;

const KEYS = Object.keys(FrontMatter.shape);

/** A plan stored by version 0.1.0 may use any other key of ours for a purpose of its own. */
const KEYS_OF_FIRST_RELEASE = new Set(["gates", "gateTimeout", "setup", "commitSubject", "review", "progress"]);

export interface SettingsYaml {
  document: Document;
  /** What could be read. A key with a problem is left out. */
  values: FrontMatter;
  problems: Problem[];
}

interface Source {
  document: Document;
  lineAt: (offset: number) => number;
}

/** With `ownKeys`, a key at the top that resembles none of ours is the user's own. */
export function readSettingsYaml(text: string, options: { firstLine: number; ownKeys: boolean }): SettingsYaml {
  const lineCounter = new LineCounter();
  const tooLong = text.split(/[\n,[{]/).length > MAX_ENTRIES;
  const document = parseDocument(tooLong ? "" : text, { lineCounter, prettyErrors: false, logLevel: "silent" });
  const source = { document, lineAt: (offset: number) => options.firstLine + lineCounter.linePos(offset).line - 1 };
  const refused = (line: number, cause: string): SettingsYaml => ({
    document,
    values: {},
    problems: [{ line, cause }],
  });

  if (tooLong) return refused(options.firstLine, `the settings are over the limit of ${MAX_ENTRIES} entries`);
  // After its first error the parser has lost its place, and the others are mostly echoes.
  const [error] = document.errors;
  if (error) return refused(source.lineAt(error.pos[0]), notYaml(error.message, error.code));
  if (isScalar(document.contents) && document.contents.value === null) return { document, values: {}, problems: [] };
  if (document.contents && !isMap(document.contents)) {
    return refused(lineOf(source, document.contents), 'expected settings, as lines of "key: value"');
  }

  for (const { key } of pairsOf(document.contents)) {
    if (isScalar(key)) key.value = KEYS.find((known) => known.toLowerCase() === String(key).toLowerCase()) ?? key.value;
  }
  let values: Record<string, unknown>;
  try {
    values = plainValues(document);
  } catch (failure) {
    return refused(lineOfUnknownAlias(source) ?? options.firstLine, notYaml(messageOf(failure)));
  }
  const complaints = complaintsAbout(FrontMatter, values);
  const problems = [
    ...unknownKeys(source, values, options),
    ...alteredValues(source),
    ...complaints.flatMap((complaint) => describe(source, complaint)),
  ];
  for (const { path } of complaints) delete values[String(path[0])];
  return { document, values: FrontMatter.parse(values), problems };
}

function notYaml(message: string, code?: string): string {
  const fixes: Record<string, string> = {
    TAB_AS_INDENT: "indent with spaces",
    DUPLICATE_KEY: "remove one of the two",
    BAD_INDENT: "line it up with its neighbours",
  };
  return `this is not YAML (${message}); ${fixes[code ?? ""] ?? "quote the value"}`;
}

function plainValues(document: Document): Record<string, unknown> {
  const copy = document.clone();
  const gates = copy.get("gates", true);
  visit(copy, {
    Pair(_, { key, value }, path) {
      if (!isScalar(value)) return undefined;
      const isAtTop = path.at(-1) === copy.contents;
      // To YAML `test: true` is a boolean, but where a command belongs it is the command `true`.
      const isCommand = path.at(-1) === gates || (!isAtTop && ["run", "quick"].includes(String(key)));
      if (isCommand && typeof value.value === "boolean") value.value = String(value.value);
      return isAtTop && value.value === null ? visit.REMOVE : undefined;
    },
  });
  return copy.toJS() ?? {};
}

function pairsOf(node: unknown): Pair[] {
  return isMap(node) ? node.items : [];
}

function lineOf({ lineAt }: Source, node: unknown): number {
  return lineAt((isNode(node) && node.range?.[0]) || 0);
}

/** The line of the last key on `path` that the text has. */
function lineOfKey(source: Source, path: PropertyKey[]): number {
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

/** A command such as `*.sh` is an alias to YAML. */
function lineOfUnknownAlias(source: Source): number | undefined {
  let line: number | undefined;
  visit(source.document, {
    Alias(_, alias) {
      if (!alias.resolve(source.document)) line ??= lineOf(source, alias);
    },
  });
  return line;
}

function unknownKeys(source: Source, values: Record<string, unknown>, { ownKeys }: { ownKeys: boolean }): Problem[] {
  const problems: Problem[] = [];
  const known: string[] = ownKeys ? KEYS : SETTING_KEYS;
  const keys = pairsOf(source.document.contents).map(({ key }) => String(key));
  for (const key of keys.filter((name) => !known.includes(name))) {
    const meant = nestedKeyMeantBy(key) ?? (ownKeys ? keyMeantBy(key, SETTING_KEYS) : nearestKey(key, SETTING_KEYS));
    if (meant) problems.push({ ...unknownKey(source, [key], meant), newInputOnly: true });
  }
  const reviewKeys = Object.keys(ReviewSettings.shape);
  const inReview = isMap(source.document.get("review")) ? Object.keys(Object(values.review)) : [];
  for (const key of inReview.filter((name) => !reviewKeys.includes(name))) {
    problems.push({ ...unknownKey(source, ["review", key], nearestKey(key, reviewKeys)), newInputOnly: true });
  }
  return problems;
}

function unknownKey(source: Source, path: PropertyKey[], meant: string): Problem {
  const advice =
    path.at(-1) === "notify" ? "it is personal, so give it as `dev-loop run --notify CMD`" : `did you mean "${meant}"?`;
  const name = clip(path.map(String).join("."), 80);
  return { line: lineOfKey(source, path), cause: `"${name}" is not a setting; ${advice}` };
}

function describe(source: Source, { path, issue }: Complaint): Problem[] {
  const leniency = KEYS_OF_FIRST_RELEASE.has(String(path[0])) ? {} : { newInputOnly: true as const };
  if (issue.code === "unrecognized_keys") {
    const known = Object.keys(path[0] === "run" ? RunSettings.shape : WrittenGate.shape);
    return issue.keys.map((key) => ({ ...unknownKey(source, [...path, key], nearestKey(key, known)), ...leniency }));
  }
  const node = source.document.getIn(path, true);
  const looksLikeText =
    isNode(node) && "flow" in node && node.flow && /expected (?:string|a command)/.test(issue.message);
  const expected = issue.message.replace(/^Invalid (?:input|option): /, "").replace("boolean,", "true or false,");
  const advice = looksLikeText ? "; quote a value that begins with [ or {" : "";
  return [{ line: lineOfKey(source, path), cause: `${path.map(String).join(".")}: ${expected}${advice}`, ...leniency }];
}

function alteredValues(source: Source): Problem[] {
  const problems: Problem[] = [];
  const ours = pairsOf(source.document.contents).filter(({ key }) => KEYS.includes(String(key)));
  for (const { value } of ours) {
    visit(isNode(value) ? value : null, {
      Scalar(_, scalar) {
        const dropped = droppedFrom(scalar);
        if (!dropped) return;
        const cause = `YAML drops ${dropped} ${quoted(String(scalar))}; quote the whole value`;
        problems.push({ line: lineOf(source, scalar), cause, newInputOnly: true });
      },
    });
  }
  return problems;
}

/** YAML takes a leading `!` for a tag, so `! grep x` would become its opposite, and ` #` for the start of a comment. */
function droppedFrom({ tag, type, value, comment }: Scalar): string | undefined {
  if (tag?.startsWith("!")) return `the "${tag}" before`;
  if (type !== "PLAIN" || !comment) return undefined;
  const isInsideQuotes = /(?:^|[\s=])["']/.test(String(value).replace(/"[^"]*"|'[^']*'/g, ""));
  const isPartOfSubject = /^\S.*\{title\}/.test(comment);
  return isInsideQuotes || isPartOfSubject ? 'the " #" and all that follows it after' : undefined;
}
