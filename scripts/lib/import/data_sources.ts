// Gets the data out of JSON, YAML and `<task>` tags, for the reader of task lists.
import { parse, type ParseError, printParseErrorCode, visit } from "jsonc-parser";
import { Lexer, parseDocument } from "yaml";
import { CliError, EXIT, messageOf } from "../system/rules/cli_error.ts";
import type { JsonObject } from "../toolchains/formats/json.ts";
import { asCode } from "./blocks.ts";

export interface Data {
  value: unknown;
  /** What the text holds beside its data: comments, or the Markdown around the tags. */
  rest: string;
}

const TASK_TAGS = ["id", "name", "title", "files", "description", "action", "verify", "done", "depends_on"];

function unreadable(format: string, text: string, offset: number, cause: string): CliError {
  const line = text.slice(0, offset).split("\n").length;
  return new CliError(EXIT.usage, `Cannot import: the ${format} is broken on line ${line} (${cause})`, undefined, {
    line,
  });
}

export function jsonData(text: string): Data {
  const errors: ParseError[] = [];
  const comments: string[] = [];
  try {
    const value: unknown = parse(text, errors, { allowTrailingComma: true });
    visit(text, { onComment: (offset, length) => void comments.push(text.slice(offset, offset + length)) });
    if (errors.length === 0) return { value, rest: comments.join("\n") };
  } catch {
    throw new CliError(EXIT.usage, "Cannot import: the JSON is nested too deep");
  }
  throw unreadable("JSON", text, errors[0]!.offset, printParseErrorCode(errors[0]!.error));
}

/** Every scalar stays the text that it was, so that the id 1.10 is not 1.1. */
export function yamlData(text: string): Data {
  const document = parseDocument(text, { schema: "failsafe", prettyErrors: false });
  const [error] = document.errors;
  if (error) throw unreadable("YAML", text, error.pos[0], error.message);
  const comments = [...new Lexer().lex(text)].filter((token) => token.startsWith("#"));
  try {
    return { value: document.toJS(), rest: comments.length > 0 ? asCode(comments.join("\n")).text : "" };
  } catch (cause) {
    throw unreadable("YAML", text, 0, messageOf(cause)); // An alias that leads nowhere, or too many.
  }
}

/** The tags hold prose and code with a bare `<`, so this is no job for an XML parser. */
export function taggedData(text: string): Data {
  const tasks: JsonObject[] = [];
  const rest = text.split("</task>").map((piece, at, all) => {
    const opening = /<task(\s[^<>]{0,500})?>/.exec(piece);
    if (!opening || at === all.length - 1) return piece;
    tasks.push(taggedTask(opening[1] ?? "", piece.slice(opening.index + opening[0].length)));
    return piece.slice(0, opening.index);
  });
  return { value: { tasks }, rest: rest.join("") };
}

function taggedTask(attributes: string, content: string): JsonObject {
  const pairs = [...attributes.matchAll(/([\w-]+)=(["'])(.*?)\2/g)].map(([, name, , value]) => [name, value]);
  const task: JsonObject = Object.fromEntries(pairs);
  let left = content;
  for (const tag of TASK_TAGS.filter((name) => !(name in task))) {
    const start = left.indexOf(`<${tag}>`);
    const end = left.indexOf(`</${tag}>`, start);
    if (start < 0 || end < 0) continue;
    task[tag] = left.slice(start + tag.length + 2, end);
    left = left.slice(0, start) + left.slice(end + tag.length + 3);
  }
  // A task that only asks a person something has no name.
  const firstWords =
    content
      .replace(/<[^<>]*>/g, "")
      .trim()
      .split("\n")[0] || "Untitled";
  return {
    ...task,
    ...(!task.name && !task.title && { title: firstWords }),
    details: left.replace(/\n\s*\n/g, "\n\n"),
  };
}
