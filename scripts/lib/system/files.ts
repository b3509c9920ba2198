// Reading people's files, and writing ours so that a crash never leaves half of one.
import { createReadStream, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { CliError, codeOf, EXIT, messageOf } from "./rules/cli_error.ts";

/** The text of a UTF-8 file that the user named, without its BOM. `-` is standard input. */
export async function readInput(path: string, maxBytes: number): Promise<string> {
  const name = path === "-" ? "standard input" : path;
  const tooLarge = new CliError(EXIT.usage, `Cannot read ${name}: it is over the limit of ${maxBytes} bytes`);
  if (path === "-" && process.stdin.isTTY) throw new CliError(EXIT.usage, `Cannot read ${name}: nothing is piped in`);
  try {
    const chunks: Buffer[] = [];
    let size = 0;
    for await (const chunk of path === "-" ? process.stdin : createReadStream(path)) {
      if ((size += chunk.length) > maxBytes) throw tooLarge;
      chunks.push(chunk);
    }
    return new TextDecoder("utf-8", { fatal: true }).decode(Buffer.concat(chunks));
  } catch (error) {
    if (error === tooLarge) throw error;
    const causes: Record<string, string> = {
      ENOENT: "there is no such file",
      EISDIR: "it is a folder",
      ERR_ENCODING_INVALID_ENCODED_DATA: "it is not UTF-8; save it as UTF-8",
    };
    throw new CliError(EXIT.usage, `Cannot read ${name}: ${causes[codeOf(error) ?? ""] ?? messageOf(error)}`);
  }
}

/** A file's text without its BOM, or undefined where there is no such file. */
export function readIfExists(path: string): string | undefined {
  try {
    return new TextDecoder().decode(readFileSync(path));
  } catch (error) {
    if (["ENOENT", "ENOTDIR", "EISDIR"].includes(codeOf(error) ?? "")) return undefined;
    throw error;
  }
}

export async function writeAtomically(path: string, text: string): Promise<void> {
  const { default: writeFileAtomic } = await import("write-file-atomic");
  mkdirSync(dirname(path), { recursive: true });
  // The library takes a short write, as on a full disk, for a whole one. `writeFileSync` does not, so it fills the file.
  writeFileAtomic.sync(path, "", { tmpfileCreated: (temporary) => writeFileSync(temporary, text) });
}
