// Turns the output of a failed gate into a list of failures, or says why it cannot.
export interface Failure {
  id: string;
  text: string;
}

export interface Reading {
  failures: Failure[];
  ran?: number;
  doubt?: string;
}

export function readFailures(_output: string, _root: string, _exitCode: number): Reading {
  return { failures: [], doubt: "no failure could be read from its output" };
}
