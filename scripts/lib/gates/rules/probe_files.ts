// Sorts changed files by what they are to a test run, from their paths alone.
import { basename } from "node:path";

const DOCS = /\.(?:mdx?|rst|adoc)$|(?:^|\/)(?:README|CHANGELOG|LICENSE|NOTICE|AUTHORS)(?:\.txt)?$|^docs?\/.*\.txt$/i;
const DATA_FOLDER =
  /(?:^|\/)[._]*(?:test[_-]?data|fixtures?|(?:\w+[_-])?snapshots?|goldens?|expected)_*\/|(?:^|\/)__mocks__\//i;
const SNAPSHOT =
  /\.(?:snap|ambr|golden)$|[._-](?:snap|snapshot|golden|expected|approved|verified|test\.\w+)\.(?:md|txt)$/i;
/** A page among tests is what one of them reads or expects. Not so in `specs/`, which often holds prose. */
const PAGE_AMONG_TESTS = /^(?!docs?\/)(?:.*\/)?_*(?:tests?|e2e)_*\/(?!(?:README|CONTRIBUTING|CLAUDE|AGENTS)\b)/i;
const TEST_FOLDER = /(?:^|\/)_*(?:tests?|specs?|e2e)_*\//i;
const ONLY_FOR_TESTS = /^tests?\/|(?:^|\/)(?:__\w+__|test[_-]?data|src\/test\/(?:java|kotlin|scala|resources))\//i;
const BARE_TEST_NAME = /(?:^|\/)(?:test|spec)\.\w+$/;
const TEST_NAME =
  /(?:^|[/._-])(?:test|spec)\.\w+$|(?:^|\/)test_[^/]*\.(?:py|rb)$|[a-z]Tests?\.(?:java|kt|cs|php|swift)$/;
const TEST_SETUP = /(?:^|\/)(?:conftest\.py|tests\.py|setupTests\.\w+|(?:jest|vitest|test)[._-]setup\.\w+)$/;
/** `.github/workflows/test.yml` is no test, and `.eslintrc.js` no source. */
const HIDDEN = /(?:^|\/)\./;

/** Languages that parse a whole file before any of it runs. A shell script may exit before a broken last line. */
const PARSED_WHOLE = /\.(?:[cm]?[jt]sx?|py|go|rs|rb|java|kt|scala|cs|swift|php|exs?|dart|c|cc|cpp|lua)$/;
/** Code that tests are not expected to load: declarations, type tests, settings, samples and other people's. */
const NOT_FOR_TESTS = [
  /\.(?:d|test-d|tst)\.[cm]?ts$/,
  /[._-]conf(?:ig)?\.[cm]?[jt]s$|(?:^|\/)(?:setup\.py|noxfile\.py|[gG](?:ulp|runt)file\.\w+)$/,
  /^_?(?:docs?|examples?|samples?|bench(?:es|marks?)?)\/|(?:^|\/)(?:vendor|node_modules)\//,
];

export function isDocumentation(path: string): boolean {
  return DOCS.test(path) && !isTestData(path) && !PAGE_AMONG_TESTS.test(path);
}

function isTestData(path: string): boolean {
  return DATA_FOLDER.test(path) || SNAPSHOT.test(path);
}

/** A test, or a file that changes what a test means: a fixture, a snapshot, a helper or a setup file. */
export function belongsToTests(path: string): boolean {
  if (isTestData(path)) return true;
  if (isDocumentation(path) || HIDDEN.test(path)) return false;
  return [TEST_FOLDER, TEST_NAME, TEST_SETUP].some((pattern) => pattern.test(path));
}

/**
 * It belongs to the tests by a name that a product may have too, as in `src/spec/parser.js`, `api/fixtures/teams.json`
 * or `commands/test.js`.
 */
export function mayBeProduct(path: string): boolean {
  const isPlain = [ONLY_FOR_TESTS, SNAPSHOT, TEST_SETUP].some((pattern) => pattern.test(path)) || isNamedAsTest(path);
  return belongsToTests(path) && !isPlain;
}

/** Test runners load such a file by themselves, so even a new one changes what the old tests mean. */
export function setsUpTests(path: string): boolean {
  return TEST_SETUP.test(path) || path.includes("__mocks__/");
}

export function isNamedAsTest(path: string): boolean {
  return TEST_NAME.test(path) && !BARE_TEST_NAME.test(path);
}

export function isCode(path: string): boolean {
  return PARSED_WHOLE.test(path);
}

/** Code, of the product or its tests, that a test run fails on once it cannot be parsed. */
export function isLoadableCode(path: string): boolean {
  return isCode(path) && ![HIDDEN, DATA_FOLDER, ...NOT_FOR_TESTS].some((pattern) => pattern.test(path));
}

/**
 * Whether a runner's output speaks of a file: by its path, or as `./cart.go:` from a tool that runs in its folder.
 * A spelling that may be part of another of the project's `files` shows nothing: `a.test.js` is in `data.test.js`.
 */
export function namesFile(output: string, path: string, files: string[]): boolean {
  const spellingsOf = (file: string): string[] => [file, `./${basename(file)}:`];
  const isShared = (spelling: string): boolean =>
    files.some((other) => other !== path && spellingsOf(other).some((theirs) => theirs.includes(spelling)));
  return spellingsOf(path).some((spelling) => output.includes(spelling) && !isShared(spelling));
}
