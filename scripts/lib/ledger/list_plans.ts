// The repository's plans, as seen from any of its checkouts.
import type { Ledger } from "../../../schema/ledger.ts";
import { type Checkout, slugsOf } from "../system/checkout.cjs";
import { backupOf, ownPath, type PlanLocation, planLocationsOf } from "./paths.ts";
import { LEDGER } from "./rules/own_files.ts";
import { findLedger } from "./store.ts";

export interface PlanEntry {
  slug: string;
  /** Absent when its worktree is gone. */
  place?: PlanLocation;
  /** Absent when neither the ledger nor its backup can be read. */
  ledger?: Ledger;
}

export function plansOf(checkout: Checkout): PlanEntry[] {
  const places = planLocationsOf(checkout);
  const slugs = new Set([...slugsOf(checkout), ...places.map(({ slug }) => slug)]);
  return [...slugs].map((slug) => {
    const place = places.find((candidate) => candidate.slug === slug);
    const read = (path: string | undefined): Ledger | undefined => {
      const found = path === undefined ? undefined : findLedger(path);
      return found?.kind === "ours" ? found.ledger : undefined;
    };
    return {
      slug,
      place,
      ledger: read(place && ownPath(place, LEDGER)) ?? read(backupOf({ ...checkout, slug }).ledger),
    };
  });
}
