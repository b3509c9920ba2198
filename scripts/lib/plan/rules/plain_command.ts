// Tells a shell command from a sentence.

const setOf = (words: string): Set<string> => new Set(words.split(/\s+/));

const PROGRAMS = setOf(`[ bash bazel biome bun bundle bunx cargo cat cd cmake cmp composer ctest curl dart deno diff
  docker dotnet echo eslint exit false find flutter git go gradle grep jest jq just ls make mix mocha mvn mypy node nox
  npm npx oxlint php phpunit playwright pnpm poetry prettier pyright pytest python python3 rake rg rspec ruby ruff sh
  shellcheck sleep swift test touch tox true tsc tsx uv vitest wc yarn zig`);

/** Subcommands, targets and folders. */
const USUAL_WORDS = setOf(`all app bench build check ci clippy compile compose coverage docs exec fmt format install
  integration lib lint nextest run spec src status task test tests typecheck unit unittest verify vet`);

/** After these, a word is a value. Most long flags take none, so only the known ones count. */
const TAKES_VALUE =
  /^(?:-\w+|--(?:bin|config|features|filter|grep|group|package|profile|project|reporter|target|test|workspace)?|run|exec|npx|cd)$/;

/** Any other `>` may be a comparison, and `&` an "and". */
const SILENCING = / (?:[12&]?> ?\/dev\/null|2>&1)/g;

/** Another absolute path may be a URL's, such as `/api/users`. */
const SCRIPT =
  /^(?:\.{1,2}|(?:\/usr|\/usr\/local)?\/bin|bin|scripts?|tools|vendor\/bin|node_modules\/\.bin)\/[\w./-]*\w$|^\/[\w./-]+\.sh$/;

/** What a sentence says of a command. */
export const OUTCOME =
  /^(?:and|clean|empty|exits|fail(?:s|ed|ing)?|green|is|must|ok|or|pass(?:es|ed|ing)?|prints|should|succeeds|works)$/i;

/**
 * For a line without backticks: `make check` is a command, and `make sure it works` is not. Only what is known passes,
 * since a wrong "no" costs two backticks, and a wrong "yes" runs a sentence.
 */
export function isPlainlyCommand(line: string): boolean {
  const unquoted = line.replace(/"[^"]*"|'[^']*'/g, "$0").replace(SILENCING, "");
  return !line.includes("\n") && unquoted.split(/&&|\|\|?|;/).every(isSimpleCommand);
}

function isSimpleCommand(text: string): boolean {
  const words = text.trim().split(/ +/);
  const start = words.findIndex((word) => !/^(?:!|[A-Z_]\w*=\S*)$/.test(word));
  const [program = "", ...args] = words.slice(Math.max(start, 0));
  // Without an operator, `test coverage` is a sentence, and would always pass.
  if (program === "test" && !args.some((word) => /^(?:-|!?=)/.test(word))) return false;
  return (
    (PROGRAMS.has(program) || SCRIPT.test(program)) &&
    args.every((word, index) => isArgument(word, args[index - 1] ?? program))
  );
}

function isArgument(word: string, before: string): boolean {
  if (/^[a-z]+$/i.test(word)) {
    const isExpected = TAKES_VALUE.test(before) && !OUTCOME.test(word);
    return isExpected || USUAL_WORDS.has(word) || PROGRAMS.has(word);
  }
  if (/^\d[\d.]*%?$/.test(word)) return /^(?:-\S+|!?=|exit|sleep)$/.test(before);
  const endsClause = /\w[.,:!?]$/.test(word);
  return !endsClause && /^[\w@%+=:,./*~$!{}[\]-]+$/.test(word);
}
