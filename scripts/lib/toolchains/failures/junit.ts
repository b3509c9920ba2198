// Reads failures from JUnit XML, for runners whose own output we cannot read: Maven, Gradle, .NET, RSpec and others.
import { XMLParser, XMLValidator } from "fast-xml-parser";
import { clip, printable } from "../../system/rules/text.ts";
import type { Reading } from "./read.ts";
import { type Failure, miscount, testFailure } from "./reader.ts";

interface ReportFile {
  /** As it is shown in messages. */
  path: string;
  text: string;
}

interface XmlElement {
  attributes?: Record<string, string | undefined>;
  "#text"?: string;
  testsuites?: XmlElement[];
  testsuite?: XmlElement[];
  testcase?: XmlElement[];
  failure?: XmlElement[];
  error?: XmlElement[];
  skipped?: XmlElement[];
}

interface TestCase {
  ran: boolean;
  failure?: Failure;
  /** It stands for a file or class that could not be set up, so its real tests never ran. */
  hidesOthers: boolean;
}

/** What Maven, Gradle and JUnit call the test that stands for a whole class. */
const WHOLE_CLASS = ["", "initializationError", "classMethod", "executionError", "failed to execute tests"];

const parser = new XMLParser({
  ignoreAttributes: false,
  attributesGroupName: "attributes",
  attributeNamePrefix: "",
  alwaysCreateTextNode: true,
  parseTagValue: false,
  htmlEntities: true, // For `&#10;` and its kind.
  isArray: (_name, _path, _isLeaf, isAttribute) => !isAttribute,
});

/** Maven and Gradle write a file for each class, so one run may have many. `root` is where the gate ran. */
export function readJunit(files: ReportFile[], root: string): Reading {
  const readings = files.map((file) => readReportFile(file, root));
  const failures = readings.flatMap((reading) => reading.failures);
  let unreadableReason = readings.find((reading) => reading.unreadableReason)?.unreadableReason;
  if (files.length === 0) unreadableReason = "it wrote no report";
  if (failures.length === 0) unreadableReason ??= "its report holds no failure";
  const ran = readings.reduce((sum, reading) => sum + (reading.ran ?? 0), 0);
  return { failures, ran, passed: Math.max(0, ran - failures.length), unreadableReason };
}

function readReportFile({ path, text }: ReportFile, root: string): Reading {
  const document = parseXml(printable(text).replaceAll(`${root}/`, "").trim());
  if (!document) return { failures: [], unreadableReason: `${path} is not complete XML` };
  if (!document.testsuites && !document.testsuite) {
    return { failures: [], unreadableReason: `${path} is not JUnit XML` };
  }

  const cases = casesIn(document, []);
  const failures = cases.flatMap(({ failure }) => failure ?? []);
  const hiding = cases.find(({ hidesOthers }) => hidesOthers)?.failure;
  // A runner may count an error outside its tests, and list no test for it. Maven also counts each retry.
  const retries = text.match(/<(?:rerun|flaky)(?:Failure|Error)\b/g)?.length ?? 0;
  const counted = Math.max(countedFailures(document) - retries, failures.length);
  return {
    failures,
    ran: cases.filter(({ ran }) => ran).length,
    unreadableReason: hiding
      ? `this error hides others: ${clip(hiding.id, 120)}`
      : miscount(path, counted, failures.length),
  };
}

function parseXml(text: string): XmlElement | undefined {
  try {
    return XMLValidator.validate(text) === true ? (parser.parse(text) as XmlElement) : undefined;
  } catch {
    return undefined; // The parser refuses entities that expand without end, and nesting that does.
  }
}

function suitesIn(element: XmlElement): XmlElement[] {
  return [...(element.testsuites ?? []), ...(element.testsuite ?? [])];
}

/** The failures and errors that the innermost suites say they had. */
function countedFailures(element: XmlElement): number {
  const suites = suitesIn(element);
  if (suites.length > 0) return suites.reduce((sum, suite) => sum + countedFailures(suite), 0);
  return (Number(element.attributes?.failures) || 0) + (Number(element.attributes?.errors) || 0);
}

function casesIn(element: XmlElement, suiteNames: string[]): TestCase[] {
  const own = (element.testcase ?? []).map((testcase) => readCase(testcase, suiteNames));
  const nested = suitesIn(element).flatMap((suite) => casesIn(suite, [...suiteNames, suite.attributes?.name ?? ""]));
  return [...own, ...nested];
}

/** Maven's `flakyFailure` and `rerunFailure` are earlier tries of the same test, so they are not read. */
function readCase(testcase: XmlElement, suiteNames: string[]): TestCase {
  const [problem] = testcase.failure ?? testcase.error ?? [];
  if (!problem) return { ran: !testcase.skipped, hidesOthers: false };

  const { classname = "", name = "" } = testcase.attributes ?? {};
  const { message = "" } = problem.attributes ?? {};
  // Node gives every test the class "test". Elsewhere a suite's name may change from run to run, as `rspec2` does.
  const owners = classname === "test" ? suiteNames : [classname];
  const id = stableName([...owners, name].filter(Boolean).join(" > "));
  const detail = new Set([message, problem["#text"] ?? ""].flatMap((text) => text.trim().split("\n")));
  // Older Maven names that test after the class. Jest's reporter names every test so, but reports a failure.
  const isWholeClass = WHOLE_CLASS.includes(name) || (name === classname && !testcase.failure);
  const hidesOthers = isWholeClass || message === "collection failure";
  return { ran: true, failure: testFailure(id, [...detail]), hidesOthers };
}

/** Names hold line numbers ("example at ./a_spec.rb:12") and addresses ("#<User:0x00007f>", "User@1b6d3586"). */
function stableName(name: string): string {
  return name.replace(/(?<=\.rb):\d+|(?<=:0x)[\da-f]{8,}|(?<=[\w;]@)[\da-f]{6,8}\b/g, "");
}
