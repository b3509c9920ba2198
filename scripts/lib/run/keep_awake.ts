// Keeps the machine from going to sleep for as long as this process lives.
import { spawn } from "node:child_process";
import { isOnPath } from "../system/process.ts";

/** Each holds off sleep while the command that follows it runs. */
const INHIBITORS = {
  caffeinate: ["-i"],
  "systemd-inhibit": ["--what=idle:sleep", "--who=dev-loop", "--why=An unattended run is at work"],
};

export function keepAwake(log: (line: string) => void): void {
  const [program, options = []] = Object.entries(INHIBITORS).find(([name]) => isOnPath(name)) ?? [];
  if (!program) return;
  // `cat` ends when its input closes, which happens however this process ends.
  const child = spawn(program, [...options, "cat"], { stdio: ["pipe", "ignore", "ignore"], detached: true });
  const warn = (): void => log(`Warning: ${program} failed, so the machine may go to sleep during the run.`);
  child.on("error", warn);
  child.on("exit", (code) => code !== 0 && warn());
  child.unref();
}
