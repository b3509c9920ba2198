// A plan, as read from its Markdown.
import * as z from "zod/mini";
import type { FrontMatter } from "./settings.ts";

export const PlanStep = z.object({
  id: z.int().check(z.minimum(0)),
  title: z.string(),
  goal: z.string(),
  dependsOn: z.array(z.int()),
  check: z.nullable(z.string()),
  files: z.array(z.string()),
  /** The files or globs in which the step may delete or skip tests, or change what a gate runs. */
  mayChange: z.optional(z.array(z.string())),
  /** The whole subject of the step's commit. */
  subject: z.optional(z.string()),
  /** The step's Markdown, heading included. */
  text: z.string(),
  /** How often `amend` has changed the step. */
  revision: z.optional(z.int()),
});

export type PlanStep = z.infer<typeof PlanStep>;

export interface Plan {
  title: string;
  frontMatter: FrontMatter;
  /** The Markdown outside the steps, without the front matter and the title. */
  background: string;
  steps: PlanStep[];
}
