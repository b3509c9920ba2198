// Sorts changed files by what they are to a test run, from their paths alone.

const DOCS = /\.(?:mdx?|rst|adoc)$|(?:^|\/)(?:README|CHANGELOG|LICENSE|NOTICE|AUTHORS)(?:\.txt)?$|^docs?\/.*\.txt$/i;
const TEST_DATA = /(?:^|\/)_*(?:test-?data|fixtures?|snapshots?|mocks|goldens?)_*\/|\.(?:snap|ambr|golden)$/i;
const TEST_FOLDER = /(?:^|\/)_*(?:tests?|specs?|e2e)_*\//i;
const TEST_NAME =
  /(?:^|[/._-])(?:test|spec)\.\w+$|(?:^|\/)test_[^/]*\.(?:py|rb)$|[a-z]Tests?\.(?:java|kt|cs|php|swift)$/;
const TEST_SETUP = /(?:^|\/)(?:conftest\.py|tests\.py|setupTests\.\w+|(?:jest|vitest|test)[._-]setup\.\w+)$/;
/** `.github/workflows/test.yml` is no test. */
const HIDDEN = /(?:^|\/)\./;

export function isDocumentation(path: string): boolean {
  return DOCS.test(path) && !TEST_DATA.test(path);
}

/** A test, or a file that changes what a test means: a fixture, a snapshot, a helper or a setup file. */
export function belongsToTests(path: string): boolean {
  if (isDocumentation(path) || HIDDEN.test(path)) return false;
  return [TEST_DATA, TEST_FOLDER, TEST_NAME, TEST_SETUP].some((pattern) => pattern.test(path));
}
