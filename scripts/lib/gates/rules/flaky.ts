// Whether a flaky failure is the step's own: the failing run names a test, or a file, that the step's diff adds.

const TEST_NAME =
  /\b(?:it|test|specify|Run)\b[\w.]*[ (]\s*(["'`])(.{3,200}?)\1|\b(?:def|func|fn|void) +(\w*[Tt]est\w*|\w+_\w+)\b/;

export function addedCulprit(diff: string, failureLines: string[]): string | undefined {
  const names = (mark: string): string[] =>
    diff.split("\n").flatMap((line) => {
      const [, , title, name] = (line[0] === mark && TEST_NAME.exec(line.slice(0, 500))) || [];
      return title ?? name ?? [];
    });
  const removed = new Set(names("-"));
  const files = [...diff.matchAll(/^--- \/dev\/null\n\+\+\+ b\/(.*(?:test|spec).*?)\t?$/gim)].map(
    (match) => match[1] ?? "",
  );
  const failures = failureLines.join("\n");
  return [...names("+").filter((name) => !removed.has(name)), ...files].find((name) => failures.includes(name));
}
