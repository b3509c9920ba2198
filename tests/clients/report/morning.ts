// A plan as a night has left it. Its commits and blocks are made by the verbs; its times, costs and findings are made up.
import { GATE, withPlan } from "../../support/plan.ts";
import { finding } from "../../support/review.ts";

const STEPS = [
  ["Count requests in a sliding window", "none"],
  ["Limit each client by its address", "1"],
  ["Share the counts through Redis", "1"],
  ["Answer 429 with Retry-After", "2"],
  ["Drop the old throttle", "4"],
  ["Document the limits", "3, 5"],
];
const PLAN = `# Rate limits for the public API\n${STEPS.map(
  ([title, needs], index) => `\n### Step ${index + 1} — ${title}\n- **Goal**: ${title}.\n- **Depends on**: ${needs}\n`,
).join("")}`;

const THROTTLE_TEST = 'test("allows one", () => ok(allow()));\ntest("throttles a burst", () => ok(!burst()));\n';
const LIMIT = `import { count } from "./window.js";

export function isOverLimit(request, limit = 100) {
  const client = request.headers["x-forwarded-for"] ?? request.ip;
  return count(client) > limit;
}
`;

const at = (minutes) => new Date(Date.UTC(2026, 2, 2, 23, 10 + minutes)).toISOString();

function session(step, from, to, usd, more = {}) {
  const id = `4f1c2a9e-7b3d-4e55-9a10-00000000000${step}`;
  return { step, began: at(from), ended: at(to), usd, id, log: `logs/step-${step}.jsonl`, ...more };
}

function addTheNight(ledger) {
  const place = { file: "limit.js", line: 4, evidence: 'request.headers["x-forwarded-for"]' };
  const spoofing = finding("A client can set this header, and so escape its limit", place);
  const reason = "the load balancer overwrites the header";
  for (const step of ledger.steps.filter(({ commit }) => commit)) {
    step.verification.review = { verdict: "clean", rounds: 1 };
    step.criteria = [{ id: `${step.id}.1`, state: "reviewed", evidence: "limit.test.js" }];
  }
  ledger.steps[1].findings = [
    { ...spoofing, key: "f-1", quoteFound: true, perspectives: ["security"], fate: "dismissed", reason },
  ];
  const sessions = [
    session(1, 0, 14, 0.92),
    session(2, 14, 41, 1.87, { message: "Clients are now limited by address.\nPlease check the dismissed finding." }),
    session(3, 41, 49, 0.51),
    session(4, 49, 58, 0.64, { wait: { until: at(110), why: "You've hit your 5-hour limit" } }),
    session(4, 110, 126, 0.98, { retry: true }),
    session(5, 126, 138, 0.73),
  ];
  const ending = { reason: "person", why: "no step can go on without a person", at: at(138), head: ledger.head };
  ledger.runs = [{ began: at(0), sessions, ending }];
}

export function withMorning(body) {
  const options = {
    plan: PLAN,
    flags: `${GATE} --no-review --slug rate-limits`,
    files: { "throttle.test.js": THROTTLE_TEST },
  };
  return withPlan(options, async (context) => {
    const { work } = context;
    await work.doStep({ "window.js": "export const count = (key) => hits(key).length;\n" });
    await work.doStep({ "limit.js": LIMIT });
    await work.dl("start 3");
    work.write("store.js", "export const store = connect();\n");
    await work.dl("block --reason 'Should the limiter let requests through, or refuse them, while Redis is down?'");
    await work.doStep({ "reply.js": "export const TOO_MANY = 429;\n" }, "4");
    await work.dl("start 5");
    work.write("throttle.test.js", THROTTLE_TEST.replace('test("throttles', 'test.skip("throttles'));
    await work.dl("gate", 4);
    await work.dl("block --reason 'This test covers the old throttle, but the plan does not say that it may go.'");
    work.editLedger(addTheNight);
    return body(context);
  });
}
