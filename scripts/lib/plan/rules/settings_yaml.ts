// Reads settings from YAML, for `.dev-loop.yml` and a plan's front matter alike. Each problem has its own line.
import { type Alias, type Document, isMap, isScalar, LineCounter, parseDocument, visit } from "yaml";
import { complaintsAbout } from "../../../../schema/common.ts";
import { FrontMatter } from "../../../../schema/settings.ts";
import { messageOf } from "../../system/rules/cli_error.ts";
import type { Problem } from "./problem.ts";
import { alteredValues, describeComplaint, oddSpaces, OUR_KEYS, unknownKeys } from "./settings_problems.ts";
import { lineOf, pairsOf, type YamlSource } from "./yaml_source.ts";

// The YAML parser's time grows with the square of a map's size, and of the number of aliases.
const MAX_ENTRIES = 10_000;
const MAX_ALIASES = 100;
const MAX_COMPLAINTS = 100;

const FIXES: Record<string, string> = {
  TAB_AS_INDENT: "indent with spaces",
  DUPLICATE_KEY: "remove one of the two",
  BAD_INDENT: "line it up with its neighbours",
  MULTIPLE_DOCS: 'remove this "---"',
};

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
  const isTooLong = text.split(/[\n,[{]/).length > MAX_ENTRIES;
  // Settings that were copied out of a front matter may still end in its "---".
  const yaml = isTooLong ? "" : text.replace(/\n--- *\n*$/, "\n");
  const document = parseDocument(yaml, { lineCounter, prettyErrors: false, logLevel: "error" });
  const source: YamlSource = { text, document, lineAt: (offset) => firstLine + lineCounter.linePos(offset).line - 1 };
  const spaces = oddSpaces(text, firstLine);
  const refused = (line: number, cause: string): SettingsYaml => {
    return { document, values: {}, problems: [...spaces, { line, cause }] };
  };

  if (isTooLong) return refused(firstLine, `the settings are over the limit of ${MAX_ENTRIES} entries`);
  if (text.trimStart().startsWith("```")) {
    return refused(firstLine, "remove the Markdown code fence around the settings");
  }
  // After its first error the parser has lost its place, and the others are mostly echoes.
  const [error] = document.errors;
  if (error) return refused(source.lineAt(error.pos[0]), notYaml(error.message, FIXES[error.code]));
  const { contents } = document;
  if (!contents || (isScalar(contents) && contents.value === null)) return { document, values: {}, problems: [] };
  if (!isMap(contents)) return refused(lineOf(source, contents), 'expected settings, as lines of "key: value"');

  const aliases = aliasesIn(document);
  if (aliases.length > MAX_ALIASES) {
    return refused(firstLine, `the settings are over the limit of ${MAX_ALIASES} aliases`);
  }

  respellKeys(document);
  let values: Record<string, unknown>;
  try {
    values = plainValues(document);
  } catch (failure) {
    // A command such as `*.sh` is an alias to YAML.
    const unknown = aliases.find((alias) => !alias.resolve(document));
    return refused(lineOf(source, unknown), notYaml(messageOf(failure)));
  }
  const complaints = complaintsAbout(FrontMatter, values);
  const problems = [
    ...spaces,
    ...unknownKeys(source, { ownKeys }),
    ...alteredValues(source),
    ...complaints.slice(0, MAX_COMPLAINTS).flatMap((complaint) => describeComplaint(source, complaint)),
  ];
  for (const { path } of complaints) delete values[String(path[0])];
  return { document, values: FrontMatter.parse(values), problems };
}

function notYaml(message: string, fix = "quote the value"): string {
  return `this is not YAML (${message.replace(/; please use .*/, "")}); ${fix}`;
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
      const isCommand = path.at(-1) === gates || (!isAtTop && ["run", "quick"].includes(String(key)));
      if (isCommand && typeof value.value === "boolean") value.value = String(value.value);
      return isAtTop && value.value === null ? visit.REMOVE : undefined;
    },
  });
  return copy.toJS();
}

function aliasesIn(document: Document): Alias[] {
  const aliases: Alias[] = [];
  visit(document, { Alias: (_, alias) => void aliases.push(alias) });
  return aliases;
}
