// Reads settings from YAML, for `.dev-loop.yml` and a plan's front matter alike. Each problem has its own line.
import { type Document, isMap, isNode, isScalar, LineCounter, parseDocument, type Scalar, visit } from "yaml";
import { complaintsAbout, type Complaint } from "../../../../schema/common.ts";
import { FrontMatter, ReviewSettings, RunSettings, WrittenGate } from "../../../../schema/settings.ts";
import { SETTING_KEYS } from "../../ledger/rules/settings.ts";
import { keyMeantBy, nearestKey, nestedKeyMeantBy } from "../../ledger/rules/settings_keys.ts";
import { messageOf } from "../../system/rules/cli_error.ts";
import { type Problem, pastedCharacterIn, quoted } from "./problem.ts";

const OUR_KEYS = Object.keys(FrontMatter.shape);
const REVIEW_KEYS = Object.keys(ReviewSettings.shape);

/** A plan stored by version 0.1.0 may use any other key of ours for a purpose of its own. */
const KEYS_OF_FIRST_RELEASE = new Set(["gates", "gateTimeout", "setup", "commitSubject", "review", "progress"]);

const QUOTING = 'a command needs quotes if it begins with a mark or holds ": "';

export interface SettingsYaml {
  document: Document;
  /** What could be read. A key whose value is wrong is left out. */
  values: FrontMatter;
  problems: Problem[];
}

/** A problem, placed by its offset in the text. */
type Mistake = Omit<Problem, "line"> & { offset: number };

/** With `ownKeys`, a key at the top that resembles none of ours is the user's own. */
export function readSettingsYaml(text: string, options: { firstLine: number; ownKeys: boolean }): SettingsYaml {
  const lineCounter = new LineCounter();
  // Settings that were copied out of a front matter may still end in its "---".
  const yaml = text.replace(/\n--- *\n*$/, "\n");
  const document = parseDocument(yaml, { lineCounter, prettyErrors: false, logLevel: "error" });
  if (text.trimStart().startsWith("```")) {
    return { document, values: {}, problems: [{ line: options.firstLine, cause: "remove the Markdown code fence" }] };
  }
  const { values = {}, mistakes } = readDocument(document, options.ownKeys);
  const altered = document.errors.length === 0 ? alteredValues(document, text) : [];
  const problems = [...oddSpaces(text), ...mistakes, ...altered].map(({ offset, ...rest }) => ({
    line: options.firstLine + lineCounter.linePos(offset).line - 1,
    ...rest,
  }));
  return { document, values, problems };
}

function readDocument(document: Document, ownKeys: boolean): { values?: FrontMatter; mistakes: Mistake[] } {
  // After its first error the parser has lost its place, and the others are mostly echoes.
  const [error] = document.errors;
  if (error) return { mistakes: [notYaml(error.message, error.pos[0])] };
  const { contents } = document;
  if (!contents || (isScalar(contents) && contents.value === null)) return { mistakes: [] };
  if (!isMap(contents)) return { mistakes: [{ offset: 0, cause: 'expected settings, as lines of "key: value"' }] };

  // The letter case of the keys at the top is free. A second spelling is left, to be refused as a slip.
  for (const { key } of contents.items) {
    const ours = OUR_KEYS.find((known) => known.toLowerCase() === String(key).toLowerCase());
    if (ours && isScalar(key) && !document.has(ours)) key.value = ours;
  }
  let values: Record<string, unknown>;
  try {
    values = plainValues(document);
  } catch (failure) {
    // A command such as `*.sh` is an alias to YAML, and one that stands for nothing.
    return { mistakes: [notYaml(messageOf(failure), 0)] };
  }
  const complaints = complaintsAbout(FrontMatter, values);
  for (const { path } of complaints) delete values[String(path[0])];
  const mistakes = [...unknownKeys(document, ownKeys), ...complaints.flatMap((one) => mistakesOf(document, one))];
  return { values: FrontMatter.parse(values), mistakes };
}

function notYaml(message: string, offset: number): Mistake {
  return { offset, cause: `this is not YAML (${message.replace(/; please use .*/, "")}); ${QUOTING}` };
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

/** At the top and under `review`, where the schema keeps unknown keys. */
function unknownKeys(document: Document, ownKeys: boolean): Mistake[] {
  const others = (node: unknown, known: string[]): string[] =>
    isMap(node) ? node.items.map(({ key }) => String(key)).filter((key) => !known.includes(key)) : [];
  const atTop = others(document.contents, ownKeys ? OUR_KEYS : SETTING_KEYS).flatMap((key) => {
    const meant = nestedKeyMeantBy(key) ?? (ownKeys ? keyMeantBy : nearestKey)(key, SETTING_KEYS);
    return meant ? notASetting(document, [key], meant) : [];
  });
  const underReview = others(document.get("review"), REVIEW_KEYS).map((key) =>
    notASetting(document, ["review", key], nearestKey(key, REVIEW_KEYS)),
  );
  return [...atTop, ...underReview].map((mistake) => ({ ...mistake, newInputOnly: true }));
}

function notASetting(document: Document, path: PropertyKey[], meant: string): Mistake {
  const isNotify = path.at(-1) === "notify";
  const advice = isNotify ? "it is personal, so give it as `dev-loop run --notify CMD`" : `did you mean "${meant}"?`;
  return { offset: offsetOfKey(document, path), cause: `${quoted(path.join("."))} is not a setting; ${advice}` };
}

function mistakesOf(document: Document, { path, issue }: Complaint): Mistake[] {
  const newInputOnly = KEYS_OF_FIRST_RELEASE.has(String(path[0])) ? undefined : true;
  if (issue.code === "unrecognized_keys") {
    const known = Object.keys(path[0] === "run" ? RunSettings.shape : WrittenGate.shape);
    return issue.keys.map((key) => ({
      ...notASetting(document, [...path, key], nearestKey(key, known)),
      newInputOnly,
    }));
  }
  const expected = issue.message
    .replace(/^Invalid (?:input|option): /, "")
    .replace("expected boolean", "expected true or false")
    .replace(/expected (?:record|object)/, 'expected indented lines of "key: value"');
  const advice = /expected (?:string|a command)/.test(expected) ? `; ${QUOTING}` : "";
  return [{ offset: offsetOfKey(document, path), cause: `${path.join(".")}: ${expected}${advice}`, newInputOnly }];
}

/** Of the last key on `path` that the text has. */
function offsetOfKey(document: Document, path: PropertyKey[]): number {
  if (path.length === 0) return 0;
  const above = path.slice(0, -1);
  const map = document.getIn(above);
  const pair = isMap(map) ? map.items.find(({ key }) => String(key) === String(path.at(-1))) : undefined;
  return isNode(pair?.key) ? (pair.key.range?.[0] ?? 0) : offsetOfKey(document, above);
}

function alteredValues(document: Document, text: string): Mistake[] {
  const mistakes: Mistake[] = [];
  for (const key of SETTING_KEYS) {
    const value = document.get(key, true);
    const holdsCommands = key === "gates" || key === "setup";
    visit(isNode(value) ? value : null, {
      Scalar(_, scalar) {
        const cause = alterationOf(scalar) ?? (holdsCommands ? foldingOf(scalar, text) : undefined);
        if (cause) mistakes.push({ offset: scalar.range?.[0] ?? 0, cause, newInputOnly: true });
      },
    });
  }
  return mistakes;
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
function foldingOf({ type, range, value }: Scalar, text: string): string | undefined {
  if (type !== "PLAIN" || !range || !/\S[ \t]*\n[ \t]*\S/.test(text.slice(range[0], range[1]))) return undefined;
  const fix = 'put "|" after the colon if each line is a command, or ">" if they are one';
  return `YAML joins these lines into ${quoted(String(value))}; ${fix}`;
}

/** Text that is pasted from a web page brings these. To YAML they are letters, so a gate would become a key of its own. */
function oddSpaces(text: string): Mistake[] {
  return [...text.matchAll(/^ *(?:[\w.-]+:)?[\u00a0\u3000].*/gm)].map(({ 0: line, index }) => ({
    offset: index,
    cause: `${quoted(line)} has a no-break space, which YAML takes for a letter; use plain spaces`,
    newInputOnly: true,
  }));
}
