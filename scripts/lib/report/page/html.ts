// Markup from templates. Every value is escaped unless it is markup itself, so other people's text stays text.
import { printable } from "../../system/rules/text.ts";

export interface Html {
  markup: string;
}

/** `false`, `null` and `undefined` leave nothing. */
export type Content = Html | string | number | false | null | undefined | Content[];

/** Not named `html`, which would make the formatter add white space to text that is shown as it stands. */
export function markup(pieces: TemplateStringsArray, ...values: Content[]): Html {
  return { markup: pieces.map((piece, index) => piece + render(values[index])).join("") };
}

function render(content: Content): string {
  if (content === false || content === null || content === undefined) return "";
  if (Array.isArray(content)) return content.map(render).join("");
  if (typeof content === "object") return content.markup;
  return printable(String(content)).replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`);
}

/** Each term beside what it names. */
export function terms(rows: [Content, Content][]): Html {
  return markup`<dl>${rows.map(([term, content]) => markup`<dt>${term}</dt><dd>${content}</dd>`)}</dl>`;
}
