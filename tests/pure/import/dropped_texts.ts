// The judge of "nothing is dropped". It shares no code with the readers.
import { parse } from "yaml";

const linesOf = (text) => text.split(/\r?\n/).map((line) => line.trim());
const textsIn = (value) =>
  typeof value === "object" ? Object.values(value ?? {}).flatMap(textsIn) : linesOf(String(value));

/** Each line of Markdown, and each line of each text in data, that the draft lacks. */
export function droppedTexts(source, draft) {
  const [opening = "", frontMatter = ""] = /^\s*---\r?\n([^]*?\btodos:[^]*?)\n---/.exec(source) ?? [];
  const markdown = source.slice(opening.length);
  const wanted = source.startsWith("{")
    ? textsIn(JSON.parse(source))
    : [
        ...textsIn(parse(frontMatter, { schema: "failsafe" })),
        ...linesOf(
          /<\/task>/.test(markdown)
            ? markdown.replace(/<\/?(?:task|name|files|action|verify|done)\b[^<>]*>/g, "\n")
            : markdown,
        ),
      ];
  return wanted.filter((text) => !draft.includes(text));
}
