// The one error class: a cause, an exit code and the way forward. It is rendered at the edge, by `system/cli.ts`.

export const EXIT = { ok: 0, failed: 1, usage: 2, refused: 3, person: 4, bug: 70 } as const;
export type ExitCode = (typeof EXIT)[keyof typeof EXIT];

export class CliError extends Error {
  readonly exit: ExitCode;
  /** A command that runs as printed. Left out, it is the verb's `--help`. */
  readonly next: string | undefined;
  /** Extra fields for `--json`. */
  readonly fields: object;

  constructor(exit: ExitCode, message: string, next?: string, fields: object = {}) {
    super(message);
    this.exit = exit;
    this.next = next;
    this.fields = fields;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a Node system error, such as ENOENT. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : undefined;
}
