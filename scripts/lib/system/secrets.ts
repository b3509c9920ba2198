// Finds secrets by their content, in all that leaves the machine: added lines, commit messages, the plan, a pull request.
// It knows the forms of tokens, keys and addresses with a password. No scanner knows a bare password.

/** What stands where a secret was. It means nothing to YAML or Markdown. */
const MASK = "(hidden secret)";

/** As in `postgres://postgres:postgres@db`, the default of a throwaway database. */
const PASSWORD_IS_USER = /:\/\/([^:/]+):\1@/;

/** Longest first. Some rules apply only to a file of a certain name, such as `.npmrc`. */
export async function secretsIn(content: string, filePath = "text"): Promise<string[]> {
  if (content === "") return [];
  const [{ lintSource }, preset] = await Promise.all([
    import("@secretlint/core"),
    import("@secretlint/secretlint-rule-preset-recommend"),
  ]);
  // The preset's other rule lets a comment turn the scan off, and that is for a person to do, with a waiver.
  const rules = preset.rules.filter(({ meta }) => meta.type === "scanner").map((rule) => ({ id: rule.meta.id, rule }));
  const { messages } = await lintSource({
    source: { content, filePath, contentType: "text" },
    options: { config: { rules } },
  });
  const found = messages.map(({ data, range }) => {
    // The range of an AWS key begins at its name and stops short of its end, so the key itself is taken if it is given.
    const [given] = longestFirst(stringsIn(data).filter((value) => content.includes(value)));
    // That of an address runs on to the next space.
    return (given ?? content.slice(...range)).replace(/[\s"'`,.;)]+$/, "");
  });
  return longestFirst(found.filter((secret) => secret !== "" && !PASSWORD_IS_USER.test(secret)));
}

/**
 * A text, or plain data with texts in it, with each secret masked. Without any, it is the very same value.
 * Mask before clipping or escaping: the scanner does not know half a token, or `ghp\_…`.
 */
export async function withoutSecrets<T>(value: T): Promise<T> {
  const secrets = await secretsIn(stringsIn(value).join("\n"));
  if (secrets.length === 0) return value;
  const mask = (text: string): string => secrets.reduce((rest, secret) => rest.replaceAll(secret, MASK), text);
  return JSON.parse(JSON.stringify(value), (_, item) => (typeof item === "string" ? mask(item) : item));
}

function stringsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(stringsIn) : [];
}

function longestFirst(texts: string[]): string[] {
  return [...new Set(texts)].sort((one, other) => other.length - one.length);
}
