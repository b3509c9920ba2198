// A report is found however it is wrapped, and counts only once its packet, in parts that fit, has been read.
import assert from "node:assert/strict";
import { partsOf } from "../../../scripts/lib/review/packet_files.ts";
import { keyOf } from "../../../scripts/lib/review/rules/findings.ts";
import { asOneReport, readReports } from "../../../scripts/lib/review/rules/reply.ts";
import { firstUnreadLine } from "../../../scripts/lib/review/rules/transcript.ts";
import { test } from "../../support/harness.ts";
import { finding, readEntries } from "../../support/review.ts";

const FENCE = "```";
const report = (summary) => JSON.stringify({ perspective: "correctness", findings: [finding(summary)] });
const summariesIn = (text) => readReports(text).reports?.flatMap(({ findings }) => findings.map((one) => one.summary));

for (const [form, text] of Object.entries({
  "by itself": report("a"),
  "in a list": `[${report("a")}]`,
  "between sentences": `Here it is: ${report("a")} That is all.`,
  "in a fence with CRLF": `${FENCE}json\r\n[${report("a")}]\r\n${FENCE}\r\n`,
  "in a fence, with braces in the prose": `See {"x"}.\n~~~\n${report("a")}\n~~~\nMind the { }.`,
  "after a fence of quoted code": `${FENCE}js\n{"port": 1}\n${FENCE}\n${FENCE}\n${report("a")}\n${FENCE}`,
})) {
  test(`a report is read ${form}`, () => assert.deepEqual(summariesIn(text), ["a"]));
}

test("a fence inside a finding's text stays its text", () => {
  const summary = `use\n${FENCE}js\nb\n${FENCE}`;
  assert.deepEqual(summariesIn(`${FENCE}json\n${report(summary)}\n${FENCE}`), [summary]);
});

test("the reports of several fences are all kept", () => {
  assert.deepEqual(summariesIn(`${FENCE}\n${report("a")}\n${FENCE}\n${FENCE}\n${report("b")}\n${FENCE}`), ["a", "b"]);
});

test("a broken report beside a good one is a fault, not a loss", () => {
  const text = `${FENCE}\n${report("a")}\n${FENCE}\n${FENCE}\n${report("b").slice(0, -1)}\n${FENCE}`;
  assert.match(readReports(text).fault, /not JSON/);
});

test("a report outside the fences is kept beside a fenced one", () => {
  assert.deepEqual(summariesIn(`${FENCE}\n${report("a")}\n${FENCE}\nAlso: ${report("b")}`), ["a", "b"]);
});

test("all the reports of one reply are that reviewer's, if one of them bears its name", () => {
  const reports = [
    { perspective: "correctness", findings: [] },
    { perspective: "ai-generated", findings: [finding("a canned result")], couldNotReview: "half read" },
  ];
  assert.deepEqual(asOneReport(reports, "correctness"), { ...reports[1], perspective: "correctness", criteria: [] });
  assert.equal(asOneReport(reports, "security"), undefined);
});

const PACKET = "one\ntwo\n\nfour\n";
const unread = (entries) =>
  firstUnreadLine(entries.map((entry) => JSON.stringify(entry)).join("\n"), "r/c.txt", PACKET);

test("a packet that Read returned whole has no unread line", () => {
  assert.equal(unread(readEntries("/w/r/c.txt", PACKET)), undefined);
});

test("a Read that came back cut leaves the rest unread", () => {
  assert.equal(unread(readEntries("/w/r/c.txt", "one\ntwo")), 3);
});

test("reading only the end leaves the beginning unread", () => {
  const [call, result] = readEntries("/w/r/c.txt", PACKET);
  result.message.content[0].content = "     4→four";
  assert.equal(unread([call, result]), 1);
});

test("reading another file, or a Read that failed, reads nothing of the packet", () => {
  assert.equal(unread(readEntries("/w/r/other.txt", PACKET)), 1);
  const [call, result] = readEntries("/w/r/c.txt", PACKET);
  result.message.content[0].is_error = true;
  assert.equal(unread([call, result]), 1);
});

for (const [kind, packet] of Object.entries({
  "short lines": "+a\n".repeat(5000),
  "wide characters": `+${"語".repeat(60)}\n`.repeat(2000),
  "one long line": `+${"😀x".repeat(100_000)}\n`,
})) {
  test(`a long packet of ${kind} is cut into parts that fit Read, and loses nothing`, () => {
    const parts = partsOf(packet, (index) => `part-${index}`);
    for (const part of parts) {
      assert.ok(Buffer.byteLength(part) < 50_000, "a part has too many bytes");
      assert.ok(part.split("\n").length < 2000, "a part has too many lines");
      assert.doesNotMatch(part, /^.{2000}/mu);
    }
    assert.match(parts[0], /goes on in part-1\]\n$/);
    assert.equal(parts.join("").replace(/^\[End of part.*\n|↩\n/gm, ""), packet);
  });
}

const NULL_CHECK = { ...finding("Missing null check on user"), key: "first" };

test("a longer finding does not take the key of a short one whose words it happens to use", () => {
  assert.notEqual(keyOf(finding("Missing ownership check: any user can delete any account"), [NULL_CHECK]), "first");
});

test("a settled finding's key goes only to the same words about the same code", () => {
  const keyAfterSettling = (later) => keyOf(later, [NULL_CHECK], ["first"]);
  assert.equal(keyAfterSettling(finding(NULL_CHECK.summary, { line: 9, evidence: "let b = 2;" })), "first");
  assert.notEqual(keyAfterSettling(finding("Missing ownership check on user")), "first");
  assert.notEqual(keyAfterSettling(finding(NULL_CHECK.summary, { evidence: "remove(user)" })), "first");
});
