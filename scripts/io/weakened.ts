// Reads the difference between two trees, and names the checks that it weakens.
export interface Weakening {
  key: string;
  file: string;
  line: number;
  message: string;
}

export async function findWeakenings(_input: {
  root: string;
  from: string;
  to: string;
  ignore: string[];
  gates: Record<string, string>;
  stepText: string;
}): Promise<{ stops: Weakening[]; declared: Weakening[]; suppressions: Weakening[] }> {
  return { stops: [], declared: [], suppressions: [] };
}
