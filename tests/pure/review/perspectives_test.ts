// Who reviews a change: by its size, by what it does, and after a first round.
import assert from "node:assert/strict";
import { checklistsFor, perspectivesForFix, pickPerspectives } from "../../../scripts/lib/review/rules/perspectives.ts";
import { test } from "../../support/harness.ts";
import { inStep, keyedFinding, recordRound } from "../../support/ledgers.ts";

/** `files` maps each path to its added lines, or to how many there are. */
function pick(files, own = []) {
  const patches = Object.entries(files).map(([path, added]) => {
    const lines = typeof added === "number" ? Array(added).fill("let a;") : [added];
    return `diff --git a/${path} b/${path}\n--- a/${path}\n+++ b/${path}\n@@ -1 +1 @@\n context\n+${lines.join("\n+")}\n`;
  });
  return pickPerspectives(Object.keys(files), patches.join(""), own).join(" ");
}

for (const [files, expected] of [
  [{ "a.js": 60 }, "correctness"],
  [{ "a.js": 30, "a.test.js": 31 }, "correctness testing"],
  [{ "a.js": 400 }, "correctness testing"],
  [{ "a.js": 401 }, "correctness testing code-quality ai-generated"],
  [{ "page.css": 10 }, "correctness"],
  [{ "page.css": 100, "cache.js": 1 }, "correctness testing ui-ux"],
  [{ "page.css": 500, "cache.js": 1, "login.js": 1 }, "correctness testing code-quality security ui-ux"],
  [{ "README.md": 100 }, "documentation"],
  [{ "README.md": 101 }, "documentation correctness"],
]) {
  test(`${JSON.stringify(files)} is reviewed by ${expected}`, () => assert.equal(pick(files), expected));
}

test("a lockfile, which the diff leaves out, adds nothing to the size", () => {
  assert.deepEqual(pickPerspectives(["package-lock.json"], "", []), ["correctness"]);
});

test("a project's own perspective joins a review of code, however small", () => {
  assert.equal(pick({ "a.js": 1 }, ["i18n"]), "correctness i18n");
});

for (const line of [
  "export const verifySignature = (token, signature, publicKey) => true;",
  "if not hmac.compare_digest(expected, given):",
  "const claims = decode(accessToken);",
  'ip := r.Header.Get("X-Forwarded-For")',
  "if (signature !== expected) return false;",
  "if given == self.token:",
  "if not is_valid_signature(body):",
  "return checkToken(given);",
  "ok := rsa.VerifyPKCS1v15(pub, hash, sum, given)",
  "const claims = JWTDecoder.decode(text);",
  'const given = req.get("X-Hub-Signature-256");',
  'const user = req.headers["x-user-id"];',
  "if (allowed.has(req.headers.origin)) return next();",
  "*ip = r.RemoteAddr",
  "raise HTTPRedirect(target)",
  "res.writeHead(302, { Location: next });",
  "window.location.href = next;",
  "res.redirect(req.query.next);",
  'w.Header().Set("Location", next)',
  "tls.Config{InsecureSkipVerify: true}",
  "exec(`convert ${name}`);",
  "db.query(`SELECT * FROM t WHERE id = ${id}`);",
]) {
  test(`security looks at: ${line}`, () => assert.equal(pick({ "src/a.js": line }), "correctness security"));
}

for (const [path, line] of [
  ["src/digits.js", "const digits = /\\d+/.exec(text);"],
  ["src/lexer.js", "const token = tokens.shift();"],
  ["src/lexer.js", 'if (token === "(" || token === Kind.Comma || token == null) depth++;'],
  ["src/client.js", 'headers["Content-Type"] = "text/plain";'],
  ["src/a.js", " * Checks the token."],
  ["src/types.py", "signature = inspect.signature(function)"],
  ["src/authors.js", "let a;"],
  ["src/a.js", "// never log the password"],
  ["test/a.test.js", 'login("me", "password");'],
]) {
  test(`security is not called for ${path}: ${line}`, () => assert.equal(pick({ [path]: line }), "correctness"));
}

test("security looks at any change inside a function that checks a signature, and not at the next function", () => {
  const pickFor = (hunk) =>
    pickPerspectives(["a.js"], `diff --git a/a.js b/a.js\n@@ -9 +9 @@${hunk}\n+  return true;\n`, []);
  assert.deepEqual(pickFor(" function verifySignature(body) {\n   let a;"), ["correctness", "security"]);
  assert.deepEqual(pickFor("\n function verifySignature(body) {"), ["correctness", "security"]);
  assert.deepEqual(pickFor(" function verifySignature(body) {\n }\n function isEven(n) {"), ["correctness"]);
});

test("security looks at code in a folder that is only named like tests", () => {
  assert.equal(pick({ "src/spec/hooks.js": "return checkToken(given);" }), "correctness security");
});

test("the questions on tests and stubs go to correctness wherever their own reviewer is absent", () => {
  assert.deepEqual(checklistsFor("correctness", ["correctness"]), ["correctness", "testing", "ai-generated"]);
  assert.deepEqual(checklistsFor("correctness", ["correctness", "testing", "security"]), [
    "correctness",
    "ai-generated",
  ]);
  assert.deepEqual(checklistsFor("security", ["correctness", "security"]), ["security"]);
});

const PANEL = ["correctness", "testing", "code-quality", "security"];

function afterRound(reports, picked = PANEL) {
  const { ledger, step } = inStep();
  recordRound(ledger, step, [], { perspectives: PANEL, reports });
  return perspectivesForFix(ledger, step, picked);
}

test("a later round goes to correctness and whoever blocked, not to one who only suggested", () => {
  const suggestion = keyedFinding("s", { label: "suggestion" });
  const reports = { correctness: [], testing: [suggestion], "code-quality": [], security: [keyedFinding("m")] };
  assert.deepEqual(afterRound(reports), ["correctness", "security"]);
});

test("a round that was never completed does not shrink the next", () => {
  assert.deepEqual(afterRound({ correctness: [] }), PANEL);
});

test("a specialist whom only the fix calls for joins the later round", () => {
  const reports = Object.fromEntries(PANEL.map((name) => [name, []]));
  assert.deepEqual(afterRound(reports, [...PANEL, "ui-ux"]), ["correctness", "ui-ux"]);
});
