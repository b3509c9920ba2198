// What can be wrong with settings that are valid YAML: a misspelt key, a wrong value, a value that YAML has altered.
import { isCollection, isNode, type Scalar, visit } from "yaml";
import type { Complaint } from "../../../../schema/common.ts";
import { FrontMatter, ReviewSettings, RunSettings, WrittenGate } from "../../../../schema/settings.ts";
import { SETTING_KEYS } from "../../ledger/rules/settings.ts";
import { keyMeantBy, nearestKey, nestedKeyMeantBy } from "../../ledger/rules/settings_keys.ts";
import { pastedCharacterIn, type Problem, quoted } from "./problem.ts";
import { lineOf, lineOfKey, pairsOf, type YamlSource } from "./yaml_source.ts";

export const OUR_KEYS = Object.keys(FrontMatter.shape);
const REVIEW_KEYS = Object.keys(ReviewSettings.shape);

/** A plan stored by version 0.1.0 may use any other key of ours for a purpose of its own. */
const KEYS_OF_FIRST_RELEASE = new Set(["gates", "gateTimeout", "setup", "commitSubject", "review", "progress"]);

/** At the top and under `review`, where the schema keeps unknown keys. */
export function unknownKeys(source: YamlSource, { ownKeys }: { ownKeys: boolean }): Problem[] {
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
  const isNotify = path.at(-1) === "notify";
  const advice = isNotify ? "it is personal, so give it as `dev-loop run --notify CMD`" : `did you mean "${meant}"?`;
  return `${quoted(path.map(String).join("."))} is not a setting; ${advice}`;
}

export function describeComplaint(source: YamlSource, { path, issue }: Complaint): Problem[] {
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
  const node = source.document.getIn(path, true);
  const wasMeantAsText = isCollection(node) && node.flow && /expected (?:string|a command)/.test(expected);
  const got = issue.code === "invalid_value" ? `, got ${quoted(String(node))}` : "";
  const advice = wasMeantAsText ? "; quote a value that begins with [ or {" : got;
  return [
    { line: lineOfKey(source, path), cause: `${path.map(String).join(".")}: ${expected}${advice}`, newInputOnly },
  ];
}

export function alteredValues(source: YamlSource): Problem[] {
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
export function oddSpaces(text: string, firstLine: number): Problem[] {
  return text.split("\n").flatMap((line, index): Problem[] => {
    if (!/^ *(?:[\w.-]+:)?[\u00a0\u3000]/.test(line)) return [];
    const cause = `${quoted(line)} has a no-break space, which YAML takes for a letter; use plain spaces`;
    return [{ line: firstLine + index, cause, newInputOnly: true }];
  });
}
