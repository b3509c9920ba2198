// Opens a page in the Chromium on the PATH, headless, and drives it through the DevTools pipe.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { findProgram } from "./sandbox.ts";

export const CHROMIUM = ["chromium", "chromium-browser", "google-chrome"].map(findProgram).find(Boolean);

const FLAGS = `--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
  --disable-component-update --disable-sync --hide-scrollbars --remote-debugging-pipe`.split(/\s+/);

/** The pipe carries JSON messages, each ended by a NUL. */
function connect(child) {
  const replies = new Map();
  const events = [];
  let unread = "";
  child.stdio[4].setEncoding("utf8").on("data", (data) => {
    const messages = (unread + data).split("\0");
    unread = messages.pop();
    for (const message of messages.map((text) => JSON.parse(text))) {
      if (message.id) replies.get(message.id)(message);
      else events.push(message);
    }
  });
  async function send(method, params = {}, sessionId?) {
    const id = replies.size + 1;
    child.stdio[3].write(`${JSON.stringify({ id, method, params, sessionId })}\0`);
    const { result, error } = await new Promise((resolve) => replies.set(id, resolve));
    if (error) throw new Error(`${method}: ${error.message}`);
    return result;
  }
  return { send, events };
}

/** `box` is a sandbox, which gives the browser its profile and its HOME. */
export async function withPage(box, file, body) {
  const asRoot = process.getuid?.() === 0 ? ["--no-sandbox"] : [];
  const child = spawn(CHROMIUM, [...FLAGS, ...asRoot, `--user-data-dir=${box.at("chromium").dir}`], {
    env: { PATH: process.env.PATH, HOME: box.env.HOME },
    stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"],
  });
  const exited = once(child, "exit");
  const { send, events } = connect(child);
  try {
    const { targetId } = await send("Target.createTarget", { url: "about:blank" });
    const { sessionId } = await send("Target.attachToTarget", { targetId, flatten: true });
    const call = (method, params?) => send(method, params, sessionId);
    const eventsOf = (name) => events.filter(({ method }) => method === name).map(({ params }) => params);
    await call("Page.enable");
    await call("Network.enable");
    await call("Performance.enable", { timeDomain: "threadTicks" });
    await call("Page.navigate", { url: pathToFileURL(file).href });

    async function evaluate(expression) {
      const { result, exceptionDetails } = await call("Runtime.evaluate", { expression, returnByValue: true });
      if (exceptionDetails) throw new Error(result.description);
      return result.value;
    }
    while (!(await evaluate("location.protocol === 'file:' && document.readyState === 'complete'"))) await sleep(25);

    return await body({
      evaluate,
      requests: () => eventsOf("Network.requestWillBeSent").map(({ request }) => request.url),
      async view({ width, height = 900, scheme = "light" }) {
        await call("Emulation.setDeviceMetricsOverride", { width, height, deviceScaleFactor: 1, mobile: false });
        await call("Emulation.setEmulatedMedia", { features: [{ name: "prefers-color-scheme", value: scheme }] });
      },
      /** The processor time that the page has taken, which a busy machine does not lengthen. */
      async workSeconds() {
        const { metrics } = await call("Performance.getMetrics");
        return metrics.find(({ name }) => name === "ThreadTime").value;
      },
      screenshot: async () => Buffer.from((await call("Page.captureScreenshot")).data, "base64"),
    });
  } finally {
    void send("Browser.close");
    await exited;
  }
}
