// The formats that people write by hand, as JSON Schemas for their editors. `npm run schemas` writes them out.
import { writeFileSync } from "node:fs";
import * as z from "zod/mini";
import { Ledger } from "./ledger.ts";
import { Report } from "./review.ts";
import { FrontMatter, WrittenSettings } from "./settings.ts";

const FORMATS = { ledger: Ledger, front_matter: FrontMatter, settings: WrittenSettings, findings: z.array(Report) };

export function jsonSchemas(): [URL, string][] {
  return Object.entries(FORMATS).map(([name, schema]) => [
    new URL(`${name}.schema.json`, import.meta.url),
    `${JSON.stringify(z.toJSONSchema(schema, { io: "input" }), null, 2)}\n`,
  ]);
}

// A test imports this file, and fails while the written ones are out of date.
if (process.argv.includes("--write")) for (const [file, text] of jsonSchemas()) writeFileSync(file, text);
