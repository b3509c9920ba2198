// Writes the JSON Schemas. A test fails while they are out of date.
import { writeFileSync } from "node:fs";
import { jsonSchemas } from "./json_schemas.ts";

for (const [file, text] of jsonSchemas()) writeFileSync(file, text);
