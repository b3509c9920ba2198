// Runs a short command through zx, from a template: run(folder)`gh pr view ${number}`.
// Each value becomes one word, and an array one word for each item, so other people's text never becomes shell syntax.
import { $, type ProcessPromise } from "zx/core";
import { trace } from "./debug.cjs";
import { gitEnvironment } from "./environment.ts";
import { singleQuote } from "./rules/text.ts";
import { endsInTime, type WaitLimit } from "./waiting.ts";

export interface CommandOptions {
  input?: string;
  env?: NodeJS.ProcessEnv;
  /** Past it the command is ended, and fails with a last line of `stderr` that says so. */
  limit?: WaitLimit;
}

export interface CommandResult {
  /** The command line, as it ran. */
  line: string;
  ok: boolean;
  timedOut: boolean;
  bytes: Buffer;
  stdout: string;
  stderr: string;
}

type Word = string | number;
export type Template<T> = (text: TemplateStringsArray, ...values: (Word | readonly Word[])[]) => Promise<T>;

/** It never throws for a failed command. `program` goes before the template's first word. */
export function run(cwd: string, { input, env, limit }: CommandOptions = {}, program = ""): Template<CommandResult> {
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
      quote: singleQuote,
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
    const timedOut = limit !== undefined && !(await endsInTime(job, limit));
    if (timedOut) await end(job);

    const output = await job;
    const bytes = Buffer.concat(chunks);
    let stderr = output.cause instanceof Error ? output.cause.message : output.stderr;
    if (timedOut) stderr += `Gave up waiting for ${limit.waitingFor} after ${limit.seconds} s\n`;
    return { line, ok: output.ok && !timedOut, timedOut, bytes, stdout: bytes.toString(), stderr };
  };
}

/** The command shares our terminal, so that ssh or gpg can ask for a passphrase. It has no process group to end. */
async function end(job: ProcessPromise): Promise<void> {
  // zx finds the command's children with `ps`, which a small container may lack.
  await job.kill().catch(() => job.child?.kill());
  // A child that outlives it would hold these open.
  job.stdout.destroy();
  job.stderr.destroy();
}
