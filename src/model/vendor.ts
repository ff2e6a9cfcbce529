import { z } from 'zod';

/** The cheap pass goes first, and verifies or fixes only as a last resort. The others spend frontier quota. */
export const tierSchema = z.enum(['cheap', 'frontier']);
export type Tier = z.infer<typeof tierSchema>;

/** What is known of a vendor's CLI without starting it. `agents/registry.ts` has the list, and hands it down. */
export interface VendorFacts {
  /** Its name in flags and settings. */
  name: string;
  label: string;
  /** What is looked for on PATH. */
  program: string;
  /** The most rounds of its stage, unless a setting says otherwise. */
  cap: number;
  tier: Tier;
  /** Its place among the default stages. One without a place reviews unasked only where none of those is installed. */
  defaultStage?: number;
  /** The version that the vendor tests pin. */
  testedVersion: string;
  installCommand: string;
  /** Names of files and folders that make it run code or take instructions, at any depth. They stay out of the copy. */
  setupNames: readonly string[];
  /** Keys that checks, hooks and other agents lose in a run that it serves, beyond those that they never get. */
  keyVariables?: readonly string[];
}

export function findVendor<Vendor extends VendorFacts>(vendors: readonly Vendor[], name: string): Vendor | undefined {
  return vendors.find((vendor) => vendor.name === name);
}

/** As in "Codex, Claude Code or OpenCode": any one of them would do, and the cheap pass is named last. */
export function anyVendorOf(vendors: readonly VendorFacts[]): string {
  const labels = vendors
    .toSorted((first, second) => Number(first.tier === 'cheap') - Number(second.tier === 'cheap'))
    .map(({ label }) => label);
  return `${labels.slice(0, -1).join(', ')} or ${labels.at(-1)}`;
}
