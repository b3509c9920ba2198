// Runs a short command through zx, from a template: run(folder)`gh pr view ${number}`.
// Each value becomes one word, and an array one word for each item, so other people's text never becomes shell syntax.
import { $ } from "zx/core";
import { trace } from "./debug.cjs";
import { gitEnvironment } from "./environment.ts";
import { quote } from "./rules/text.ts";

export interface CommandOptions {
  input?: string;
  env?: NodeJS.ProcessEnv;
}

export interface CommandResult {
  /** The command line, as it ran. */
  line: string;
  ok: boolean;
  bytes: Buffer;
  stdout: string;
  stderr: string;
}

type Word = string | number;
export type Template<T> = (text: TemplateStringsArray, ...values: (Word | readonly Word[])[]) => Promise<T>;

/** It never throws for a failed command. `program` goes before the template's first word. */
export function run(cwd: string, { input, env }: CommandOptions = {}, program = ""): Template<CommandResult> {
  return async (text, ...values) => {
    // A long template may go on over several lines.
    const pieces = text.map((piece) => piece.replace(/\s*\n\s*/g, " "));
    const job = $({
      cwd,
      env: gitEnvironment(env),
      input: input || undefined,
      stdio: [input ? "pipe" : "ignore", "pipe", "pipe"],
      // Spelled out, because zx would take them from the user's ZX_ variables.
      shell: "sh",
      prefix: `exec ${program} `,
      postfix: "",
      quote,
      quiet: true,
      verbose: false,
      nothrow: true,
    })(Object.assign(pieces, { raw: pieces }), ...values);
    const line = `${program} ${job.cmd.trim()}`.trim();
    trace("run", `${line} (in ${cwd})`);

    // zx decodes chunk by chunk, which breaks a character that spans two.
    const chunks: Buffer[] = [];
    job.stdout.on("data", (chunk: Buffer) => chunks.push(chunk));
    job.child?.stdin?.on("error", () => {}); // A command may exit without reading; its stderr says why.
    const { ok, stderr, cause } = await job;
    const bytes = Buffer.concat(chunks);
    return { line, ok, bytes, stdout: bytes.toString(), stderr: cause instanceof Error ? cause.message : stderr };
  };
}
