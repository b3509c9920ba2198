// Small schemas that the stored formats share, and what is wrong with a value that failed its schema.
import { en } from "zod/locales";
import * as z from "zod/mini";

export const count = z.int().check(z.minimum(0));
export const objectId = z.string().check(z.regex(/^[0-9a-f]{40,64}$/, "expected a git object id"));
export const maybeText = z._default(z.nullable(z.string()), null);
export const list = <T extends z.ZodMiniType>(item: T): z.ZodMiniDefault<z.ZodMiniArray<T>> =>
  z._default(z.array(item), []);

export interface Complaint {
  path: PropertyKey[];
  issue: z.core.$ZodIssue;
}

export function complaintsAbout(schema: z.ZodMiniType, value: unknown): Complaint[] {
  const issues = z.safeParse(schema, value, { error: en().localeError }).error?.issues ?? [];
  return issues.flatMap((issue) => innermost(issue, []));
}

/** The first few complaints, in one line. */
export function explain(schema: z.ZodMiniType, value: unknown): string {
  return complaintsAbout(schema, value)
    .slice(0, 3)
    .map(({ path, issue }) => `${path.map(String).join(".") || "the whole"}: ${issue.message}`)
    .join("; ");
}

function innermost(issue: z.core.$ZodIssue, above: PropertyKey[]): Complaint[] {
  const path = [...above, ...issue.path];
  // A value of the wrong type altogether is best described by the outer issue, which knows every allowed form.
  const causes = causesOf(issue).filter((cause) => cause.path.length > 0 || cause.code !== "invalid_type");
  return causes.length > 0 ? causes.flatMap((cause) => innermost(cause, path)) : [{ path, issue }];
}

function causesOf(issue: z.core.$ZodIssue): z.core.$ZodIssue[] {
  // Our unions list the short form first and the detailed form last.
  if (issue.code === "invalid_union") return issue.errors.at(-1) ?? [];
  return issue.code === "invalid_key" ? issue.issues : [];
}
