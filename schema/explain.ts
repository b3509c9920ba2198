// Says what is wrong with a value that failed its schema, in one line.
import { en } from "zod/locales";
import * as z from "zod/mini";

export function explain(schema: z.ZodMiniType, value: unknown): string {
  const { issues = [] } = z.safeParse(schema, value, { error: en().localeError }).error ?? {};
  return issues
    .slice(0, 3)
    .map((issue) => describe(issue, []))
    .join("; ");
}

function describe(issue: z.core.$ZodIssue, above: PropertyKey[]): string {
  const path = [...above, ...issue.path];
  // Of a union's branches, the last is the detailed form, unless the value is not even an object.
  const inner = issue.code === "invalid_union" ? issue.errors.at(-1) : issue.code === "invalid_key" ? issue.issues : [];
  const [cause] = inner ?? [];
  if (cause && (cause.path.length > 0 || cause.code !== "invalid_type")) return describe(cause, path);
  return `${path.map(String).join(".") || "the whole"}: ${issue.message}`;
}
