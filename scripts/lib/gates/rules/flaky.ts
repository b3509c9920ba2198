// Whether a flaky failure is the change's own: the failing run names a test, or a test file, that its diff adds.

/** `it("title"`, `test.each("title"`, `t.Run("title"`. */
const TEST_TITLE = /\b(?:it|test|specify|Run)\b[\w.]*[ (]\s*(["'`])(.{3,200}?)\1/;
/** `def test_x`, `func TestX`, `fn adds_up`. */
const TEST_FUNCTION = /\b(?:def|func|fn|void) +(\w*[Tt]est\w*|\w+_\w+)\b/;
const NEW_TEST_FILE = /^--- \/dev\/null\n\+\+\+ b\/(.*(?:test|spec).*?)\t?$/gim;

export function addedCulprit(diff: string, failureLines: string[]): string | undefined {
  const removed = new Set(testNamesIn(diff, "-"));
  const addedTests = testNamesIn(diff, "+").filter((name) => !removed.has(name));
  const addedFiles = [...diff.matchAll(NEW_TEST_FILE)].map(([, path = ""]) => path);
  const failures = failureLines.join("\n");
  return [...addedTests, ...addedFiles].find((name) => failures.includes(name));
}

function testNamesIn(diff: string, mark: "+" | "-"): string[] {
  const lines = diff.split("\n").filter((line) => line.startsWith(mark));
  return lines.flatMap((line) => {
    const start = line.slice(0, 500);
    return TEST_TITLE.exec(start)?.[2] ?? TEST_FUNCTION.exec(start)?.[1] ?? [];
  });
}
