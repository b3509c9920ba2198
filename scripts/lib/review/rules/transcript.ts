// What a subagent really did, by its transcript: what it was told, what it read, and what it ran.
import * as z from "zod/mini";

/** Claude Code writes a subagent's transcript as one JSON entry a line. */
const Text = z.union([z.string(), z.array(z.object({ text: z.optional(z.string()) }))]);
const Block = z.object({
  type: z.string(),
  id: z.optional(z.string()),
  name: z.optional(z.string()),
  input: z.optional(z.object({ file_path: z.optional(z.unknown()), command: z.optional(z.unknown()) })),
  tool_use_id: z.optional(z.string()),
  content: z.optional(Text),
  is_error: z.optional(z.boolean()),
});
const Entry = z.object({ message: z.object({ content: z.array(Block) }) });

/** Read gives each line as its number, then a tab (an arrow in older versions), then its text. */
const NUMBERED_LINE = /^ *(\d+)[\t→]/;

/** What the subagent was told, still as JSON. One that is continued with SendMessage has several prompts. */
export function promptsIn(transcript: string): string[] {
  return transcript.split("\n").filter((line) => /"type": ?"user"/.test(line) && !/"type": ?"tool_result"/.test(line));
}

/**
 * The first line of `text` that no Read of the file has returned, or undefined if all were read. What Read returned
 * counts, not what was asked of it: a call can be denied, and a long file comes back cut.
 */
export function firstUnreadLine(transcript: string, pathEnding: string, text: string): number | undefined {
  const reads = callsIn(transcript).filter(({ tool, path }) => tool === "Read" && path.endsWith(pathEnding));
  const returned = reads.flatMap(({ output }) => output.split("\n"));
  const read = new Set(returned.map((line) => Number(NUMBERED_LINE.exec(line)?.[1])));
  const lineNumbers = text
    .trimEnd()
    .split("\n")
    .map((_, index) => index + 1);
  return lineNumbers.find((number) => !read.has(number));
}

export interface ToolCall {
  tool: string;
  /** Empty where the tool takes none. */
  command: string;
  path: string;
  output: string;
}

/** The calls that were carried out, in their order. A command that exits with an error was; one that was denied was not. */
export function callsIn(transcript: string): ToolCall[] {
  const blocks = transcript.split("\n").flatMap(blocksIn);
  const textIn = (value: unknown): string => (typeof value === "string" ? value : "");
  return blocks.flatMap(({ id, name, input }) => {
    const result = id && name && blocks.find((block) => block.tool_use_id === id);
    const output = result ? textOf(result.content) : "";
    if (!result || (result.is_error && !/^(?:Error: )?Exit code \d/.test(output))) return [];
    return [{ tool: name, command: textIn(input?.command), path: textIn(input?.file_path), output }];
  });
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
