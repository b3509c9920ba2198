// What the code in a fence says. Formatters restyle it in the languages that they know, and leave the others alone.

const RESTYLED = /^(?:[cm]?[jt]sx?|javascript|typescript|json[c5]?|css|scss|less|html|vue|graphql)$/;
/** A string, a word, an operator of several characters, or any other character. */
const TOKEN =
  /"(?:[^"\\\n]|\\.){0,500}"|'(?:[^'\\\n]|\\.){0,500}'|`[^`]{0,500}`|[\p{L}\p{N}_$]+|=>|[=!]==?|[<>]=|&&|\|\||\?[?.]|\*\*|\S/gu;

/** Operators, from the loosest binding to the tightest. */
const PRECEDENCE = [
  ["=", "=>"],
  ["?", ":"],
  ["??", "||"],
  ["&&"],
  ["|"],
  ["^"],
  ["&"],
  ["==", "!=", "===", "!=="],
  ["<", ">", "<=", ">=", "as", "in", "instanceof"],
  ["+", "-"],
  ["*", "/", "%"],
  ["**"],
  ["!", "await", "typeof", "new"],
  [".", "?.", "(", "["],
];

export function codeWording(language: string, lines: string[]): string[] {
  if (RESTYLED.test(language)) return tokensOf(lines.join("\n"));
  const filled = lines.filter((line) => line.trim() !== "");
  // The block may be indented as a whole, and YAML by any width, so only the order of the indents counts.
  const indents = [...new Set(filled.map((line) => line.search(/\S/)))].toSorted((a, b) => a - b);
  const textOf = /^ya?ml$/.test(language) ? yamlWording : (line: string) => line.trim();
  return filled.map((line) => `${indents.indexOf(line.search(/\S/))} ${textOf(line)}`);
}

function yamlWording(line: string): string {
  const spaced = line.replaceAll("'", '"').replace(/[{}[\],]/g, " $& ");
  return spaced.replace(/\s+/g, " ").trim();
}

function tokensOf(code: string): string[] {
  const tokens = withoutIdleParentheses(code.match(TOKEN) ?? []).filter((token) => token !== ";");
  return tokens.flatMap((token, index) => {
    const before = tokens[index - 1] ?? "";
    const after = tokens[index + 1] ?? "";
    const isTrailingComma = token === "," && /^[)\]}]$/.test(after);
    const isLeadingBar = token === "|" && /^[=:]$/.test(before);
    if (isTrailingComma || isLeadingBar) return [];
    if (!/^["']./.test(token)) return [token];
    const content = token.slice(1, -1).replace(/\\(["'])/g, "$1");
    const isKey = after === ":" && /^[{,]$/.test(before);
    return [isKey ? content : `"${content}"`];
  });
}

function levelOf(token: string | undefined): number {
  return PRECEDENCE.findIndex((level) => level.includes(token ?? ""));
}

/** Formatters add and remove those that change nothing, as in `(a && b) || c`. The ones in `(a + b) * c` stay. */
function withoutIdleParentheses(tokens: string[]): string[] {
  const idle = new Set<number>();
  const open: { index: number; loosest: number }[] = [];
  for (const [index, token] of tokens.entries()) {
    const inner = open.at(-1);
    if (/^[([{]$/.test(token)) {
      open.push({ index, loosest: Infinity });
    } else if (inner && /^[)\]}]$/.test(token)) {
      open.pop();
      const neighbours = { before: tokens[inner.index - 1] ?? "", after: tokens[index + 1] ?? "" };
      if (token === ")" && changesNothing(inner.loosest, neighbours)) idle.add(inner.index).add(index);
    } else if (inner && levelOf(token) >= 0) {
      inner.loosest = Math.min(inner.loosest, levelOf(token));
    }
  }
  return tokens.filter((_, index) => !idle.has(index));
}

/** `loosest` is the level of the loosest operator between the parentheses. */
function changesNothing(loosest: number, { before, after }: { before: string; after: string }): boolean {
  if (after === "=>") return true;
  const isCall = /^[\p{L}\p{N}_$)\]]/u.test(before) && before !== "return";
  if (isCall) return false;
  const left = /^[([=:]$|^=>$/.test(before) ? -1 : levelOf(before);
  return loosest > left && (loosest >= levelOf(after) || after === ":");
}
