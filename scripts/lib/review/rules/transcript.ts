// Reads a subagent's transcript, which Claude Code writes as one JSON entry a line: its prompt, and what it has read.
import * as z from "zod/mini";

const Text = z.union([z.string(), z.array(z.object({ text: z.optional(z.string()) }))]);
const Block = z.object({
  type: z.string(),
  id: z.optional(z.string()),
  name: z.optional(z.string()),
  input: z.optional(z.object({ file_path: z.optional(z.unknown()) })),
  tool_use_id: z.optional(z.string()),
  content: z.optional(Text),
  is_error: z.optional(z.boolean()),
});
const Entry = z.object({ message: z.object({ content: z.array(Block) }) });

/** Read gives each line as its number, then a tab (an arrow in older versions), then its text. */
const NUMBERED_LINE = /^ *(\d+)[\t→]/;

/** The first user entry, still as JSON. */
export function promptIn(transcript: string): string | undefined {
  return transcript.split("\n").find((line) => /"type": ?"user"/.test(line));
}

/**
 * The first line of `text` that no Read of the file has returned, or undefined if all were read. What Read returned
 * counts, not what was asked of it: a call can be denied, and a long file comes back cut.
 */
export function firstUnreadLine(transcript: string, pathEnding: string, text: string): number | undefined {
  const blocks = transcript.split("\n").flatMap(blocksIn);
  const calls = blocks.filter(({ name, input }) => name === "Read" && String(input?.file_path).endsWith(pathEnding));
  const results = blocks.filter((block) => !block.is_error && calls.some(({ id }) => id === block.tool_use_id));
  const returned = results.flatMap(({ content }) => textOf(content).split("\n"));
  const read = new Set(returned.map((line) => Number(NUMBERED_LINE.exec(line)?.[1])));
  const lineNumbers = text
    .trimEnd()
    .split("\n")
    .map((_, index) => index + 1);
  return lineNumbers.find((number) => !read.has(number));
}

function blocksIn(line: string): z.infer<typeof Block>[] {
  try {
    return Entry.safeParse(JSON.parse(line)).data?.message.content ?? [];
  } catch {
    return []; // The last line may be half written.
  }
}

function textOf(content: z.infer<typeof Text> = ""): string {
  return typeof content === "string" ? content : content.map(({ text }) => text).join("\n");
}
