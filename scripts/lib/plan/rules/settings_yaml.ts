// Reads settings from YAML, for `.dev-loop.yml` and a plan's front matter alike. Each problem has its own line.
import {
  type Document,
  isMap,
  isScalar,
  LineCounter,
  parseDocument,
  visit,
  isNode,
  type Scalar,
  type Pair,
} from "yaml";
import { complaintsAbout, type Complaint } from "../../../../schema/common.ts";
import { FrontMatter, ReviewSettings, RunSettings, WrittenGate } from "../../../../schema/settings.ts";
import { SETTING_KEYS } from "../../ledger/rules/settings.ts";
import { keyMeantBy, nearestKey, nestedKeyMeantBy } from "../../ledger/rules/settings_keys.ts";
import { messageOf } from "../../system/rules/cli_error.ts";
import { type Problem, pastedCharacterIn, quoted } from "./problem.ts";

const QUOTING = 'a command needs quotes if it begins with a mark or holds ": "';

export interface SettingsYaml {
  document: Document;
  /** What could be read. A key whose value is wrong is left out. */
  values: FrontMatter;
  problems: Problem[];
}

/** With `ownKeys`, a key at the top that resembles none of ours is the user's own. */
export function readSettingsYaml(text: string, options: { firstLine: number; ownKeys: boolean }): SettingsYaml {
  const { firstLine, ownKeys } = options;
  const lineCounter = new LineCounter();
  // Settings that were copied out of a front matter may still end in its "---".
  const yaml = text.replace(/\n--- *\n*$/, "\n");
  const document = parseDocument(yaml, { lineCounter, prettyErrors: false, logLevel: "error" });
  const source: YamlSource = { text, document, lineAt: (offset) => firstLine + lineCounter.linePos(offset).line - 1 };
  const spaces = oddSpaces(text, firstLine);
  const refused = (line: number, cause: string): SettingsYaml => {
    return { document, values: {}, problems: [...spaces, { line, cause }] };
  };

  // After its first error the parser has lost its place, and the others are mostly echoes.
  const [error] = document.errors;
  if (error) return refused(source.lineAt(error.pos[0]), notYaml(error.message));
  const { contents } = document;
  if (!contents || (isScalar(contents) && contents.value === null)) return { document, values: {}, problems: [] };
  if (!isMap(contents)) return refused(lineOf(source, contents), 'expected settings, as lines of "key: value"');

  respellKeys(document);
  let values: Record<string, unknown>;
  try {
    values = plainValues(document);
  } catch (failure) {
    // A command such as `*.sh` is an alias to YAML, and one that stands for nothing.
    return refused(firstLine, notYaml(messageOf(failure)));
  }
  const complaints = complaintsAbout(FrontMatter, values);
  const problems = [
    ...spaces,
    ...unknownKeys(source, { ownKeys }),
    ...alteredValues(source),
    ...complaints.flatMap((complaint) => describeComplaint(source, complaint)),
  ];
  for (const { path } of complaints) delete values[String(path[0])];
  return { document, values: FrontMatter.parse(values), problems };
}

function notYaml(message: string): string {
  return `this is not YAML (${message.replace(/; please use .*/, "")}); ${QUOTING}`;
}

/** The letter case of the keys at the top is free. A second spelling is left, to be refused as a slip. */
function respellKeys(document: Document): void {
  for (const { key } of pairsOf(document.contents)) {
    const ours = OUR_KEYS.find((known) => known.toLowerCase() === String(key).toLowerCase());
    if (ours && isScalar(key) && !document.has(ours)) key.value = ours;
  }
}

/** A key at the top without a value counts as left out. */
function plainValues(document: Document): Record<string, unknown> {
  const copy = document.clone();
  const gates = copy.get("gates", true);
  visit(copy, {
    Pair(_, { key, value }, path) {
      if (!isScalar(value)) return undefined;
      const isAtTop = path.at(-1) === copy.contents;
      // To YAML `test: true` is a boolean, but where a command belongs it is the command `true`.
      const isCommand = path.at(-1) === gates || (!isAtTop && ["run", "quick", "fix"].includes(String(key)));
      if (isCommand && typeof value.value === "boolean") value.value = String(value.value);
      return isAtTop && value.value === null ? visit.REMOVE : undefined;
    },
  });
  return copy.toJS();
}

const OUR_KEYS = Object.keys(FrontMatter.shape);
const REVIEW_KEYS = Object.keys(ReviewSettings.shape);

/** A plan stored by version 0.1.0 may use any other key of ours for a purpose of its own. */
const KEYS_OF_FIRST_RELEASE = new Set(["gates", "gateTimeout", "setup", "commitSubject", "review", "progress"]);

/** At the top and under `review`, where the schema keeps unknown keys. */
function unknownKeys(source: YamlSource, { ownKeys }: { ownKeys: boolean }): Problem[] {
  const problems: Problem[] = [];
  const known: string[] = ownKeys ? OUR_KEYS : SETTING_KEYS;
  for (const { key } of pairsOf(source.document.contents)) {
    const name = String(key);
    if (known.includes(name)) continue;
    const meant = nestedKeyMeantBy(name) ?? (ownKeys ? keyMeantBy : nearestKey)(name, SETTING_KEYS);
    if (meant) problems.push({ line: lineOf(source, key), cause: notASetting([name], meant), newInputOnly: true });
  }
  for (const { key } of pairsOf(source.document.get("review"))) {
    const name = String(key);
    if (REVIEW_KEYS.includes(name)) continue;
    const cause = notASetting(["review", name], nearestKey(name, REVIEW_KEYS));
    problems.push({ line: lineOf(source, key), cause, newInputOnly: true });
  }
  return problems;
}

function notASetting(path: PropertyKey[], meant: string): string {
  return `${quoted(path.join("."))} is not a setting; did you mean "${meant}"?`;
}

function describeComplaint(source: YamlSource, { path, issue }: Complaint): Problem[] {
  const newInputOnly = KEYS_OF_FIRST_RELEASE.has(String(path[0])) ? undefined : true;
  if (issue.code === "unrecognized_keys") {
    const known = Object.keys(path[0] === "run" ? RunSettings.shape : WrittenGate.shape);
    return issue.keys.map((key) => ({
      line: lineOfKey(source, [...path, key]),
      cause: notASetting([...path, key], nearestKey(key, known)),
      newInputOnly,
    }));
  }
  const expected = issue.message
    .replace(/^Invalid (?:input|option): /, "")
    .replace("expected boolean", "expected true or false")
    .replace(/expected (?:record|object)/, 'expected indented lines of "key: value"');
  const advice = /expected (?:string|a command)/.test(expected) ? `; ${QUOTING}` : "";
  return [{ line: lineOfKey(source, path), cause: `${path.join(".")}: ${expected}${advice}`, newInputOnly }];
}

function alteredValues(source: YamlSource): Problem[] {
  const problems: Problem[] = [];
  const settings = pairsOf(source.document.contents).filter(({ key }) =>
    SETTING_KEYS.some((ours) => ours === String(key)),
  );
  for (const { key, value } of settings) {
    const holdsCommands = ["gates", "setup"].includes(String(key));
    visit(isNode(value) ? value : null, {
      Scalar(_, scalar) {
        const cause = alterationOf(scalar) ?? (holdsCommands ? foldingOf(source, scalar) : undefined);
        if (cause) problems.push({ line: lineOf(source, scalar), cause, newInputOnly: true });
      },
    });
  }
  return problems;
}

/** YAML takes a leading `!` for a tag, so `! grep x` would become its opposite, and ` #` for the start of a comment. */
function alterationOf({ tag, type, value, comment }: Scalar): string | undefined {
  const text = String(value);
  if (tag?.startsWith("!")) return `YAML drops the "${tag}" before ${quoted(text)}; quote the whole value`;
  if (type !== "PLAIN") return undefined;
  const pasted = pastedCharacterIn(text);
  if (pasted) return `${quoted(text)} ${pasted}`;
  const endsInsideQuotes = /(?:^|[\s=])["']/.test(text.replace(/"[^"]*"|'[^']*'/g, ""));
  const isCutShort = comment && (endsInsideQuotes || /^\S.*\{title\}/.test(comment));
  return isCutShort ? `YAML drops the " #" after ${quoted(text)}, and all the rest; quote the whole value` : undefined;
}

/** Two commands on two plain lines become one, and the second never runs. */
function foldingOf({ text }: YamlSource, { type, range, value }: Scalar): string | undefined {
  if (type !== "PLAIN" || !range || !/\S[ \t]*\n[ \t]*\S/.test(text.slice(range[0], range[1]))) return undefined;
  const fix = 'put "|" after the colon if each line is a command, or ">" if they are one';
  return `YAML joins these lines into ${quoted(String(value))}; ${fix}`;
}

/** Text that is pasted from a web page brings these. To YAML they are letters, so a gate would become a key of its own. */
function oddSpaces(text: string, firstLine: number): Problem[] {
  return text.split("\n").flatMap((line, index): Problem[] => {
    if (!/^ *(?:[\w.-]+:)?[\u00a0\u3000]/.test(line)) return [];
    const cause = `${quoted(line)} has a no-break space, which YAML takes for a letter; use plain spaces`;
    return [{ line: firstLine + index, cause, newInputOnly: true }];
  });
}

interface YamlSource {
  text: string;
  document: Document;
  lineAt: (offset: number) => number;
}

function pairsOf(node: unknown): Pair[] {
  return isMap(node) ? node.items : [];
}

function lineOf({ lineAt }: YamlSource, node: unknown): number {
  return lineAt((isNode(node) && node.range?.[0]) || 0);
}

/** The line of the last key on `path` that the text has. */
function lineOfKey(source: YamlSource, path: PropertyKey[]): number {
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
