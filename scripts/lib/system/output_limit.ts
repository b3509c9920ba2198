// Prints a verb's text. Claude Code cuts the middle out of a long output, or shows only its first lines, and `Next:`
// may be lost with the rest. So where Claude Code is the reader, a long output is saved whole and printed in part.
import { fstatSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { checkoutOf } from "./checkout.cjs";
import { clip } from "./rules/text.ts";

/** Claude Code keeps 10,000 characters of a command that fails, and 30,000 of one that succeeds. */
const MAX_CHARS = { failed: 9000, succeeded: 28_000 };
/** This much is printed at once. What follows waits until the verb ends and its length is known. */
const HEAD_CHARS = 5500;
const TAIL_CHARS = 2000;

interface Line {
  text: string;
  stream: "stdout" | "stderr";
}

const printed: Line[] = [];
const waiting: Line[] = [];
let totalChars = 0;

export function print(text: string, stream: Line["stream"] = "stdout"): void {
  if (!isReadByClaudeCode()) return write({ text, stream });
  for (const lineText of text.split("\n")) {
    const line = { text: lineText, stream };
    totalChars += lineText.length + 1;
    if (totalChars <= HEAD_CHARS) write(line);
    (totalChars <= HEAD_CHARS ? printed : waiting).push(line);
  }
}

/** Prints the lines that wait, or as many of the last ones as fit. */
export function endOutput(verb: string, outcome: keyof typeof MAX_CHARS): void {
  const rest = waiting.splice(0);
  const isTooLong = rest.length > 0 && totalChars > MAX_CHARS[outcome];
  const file = isTooLong ? save(verb, [...printed, ...rest]) : undefined;
  if (!file) return rest.forEach(write);

  const tail = lastLines(rest);
  const [firstLeftOut] = rest.slice(0, rest.length - tail.length);
  write({ text: clip(firstLeftOut?.text ?? "", 500), stream: "stdout" });
  const from = printed.length + 1;
  write({ text: `[Too long to show whole. Read the rest, from line ${from}, in ${file}]`, stream: "stdout" });
  tail.forEach(write);
}

function write({ text, stream }: Line): void {
  process[stream].write(`${text}\n`);
}

/** Not where the output goes to a terminal, to another program, or by `>` to a file of its own. */
function isReadByClaudeCode(): boolean {
  if (process.env.CLAUDECODE !== "1" || process.stdout.isTTY) return false;
  const stdout = fstatSync(1);
  return stdout.isFile() ? stdout.ino === fstatSync(2).ino : !stdout.isFIFO();
}

function lastLines(lines: Line[]): Line[] {
  let chars = 0;
  const lastTooEarly = lines.findLastIndex(({ text }) => {
    chars += text.length + 1;
    return chars > TAIL_CHARS;
  });
  return lines.slice(lastTooEarly + 1);
}

/** In the checkout, where the agent may read it without asking. Each verb keeps its last output. */
function save(verb: string, lines: Line[]): string | undefined {
  try {
    const root = checkoutOf(process.cwd())?.root;
    const folder = root ? join(root, ".dev-loop", "output") : join(tmpdir(), `dev-loop-output-${process.pid}`);
    const files = { ".gitignore": "*\n", [`${verb}.txt`]: lines.map(({ text }) => `${text}\n`).join("") };
    mkdirSync(folder, { recursive: true });
    for (const [name, text] of Object.entries(files)) {
      rmSync(join(folder, name), { force: true }); // It could be a link to another file.
      writeFileSync(join(folder, name), text);
    }
    return join(folder, `${verb}.txt`);
  } catch {
    return undefined; // A cut output is better than none.
  }
}
