import { findVendor } from '../model/vendor.ts';
import { createAcpAgent } from './acp/adapter.ts';
import type { Agent, AgentSetup, Vendor } from './agent.ts';
import { createCommandAgent } from './command.ts';
import * as listed from './vendors.ts';

const placeOf = ({ defaultStage }: Vendor): number => defaultStage ?? Number.MAX_SAFE_INTEGER;

/** The default stages in their order, then the rest by name. */
export const VENDORS: readonly Vendor[] = Object.values<Vendor>(listed).sort(
  (first, second) => placeOf(first) - placeOf(second) || (first.name < second.name ? -1 : 1),
);

/** Several CLIs read these. */
const SHARED_SETUP_NAMES = ['.agents', '.mcp.json'];
const SETUP_NAMES = new Set(
  [...SHARED_SETUP_NAMES, ...VENDORS.flatMap(({ setupNames }) => setupNames)].map((name) => name.toLowerCase()),
);

/** Files that can make a vendor CLI run code or take instructions, so they stay out of the copy. */
export function isVendorSetupPath(path: string): boolean {
  return path
    .toLowerCase()
    .split('/')
    .some((part) => SETUP_NAMES.has(part));
}

export function createAgent(setup: AgentSetup): Agent {
  const { name, settings } = setup;
  if (settings.command)
    return (settings.protocol === 'acp' ? createAcpAgent : createCommandAgent)(setup, settings.command);
  const vendor = findVendor(VENDORS, name);
  if (!vendor) throw new Error(`The plan names an agent, "${name}", that it does not define.`);
  return vendor.create(setup);
}
