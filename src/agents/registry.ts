import { isVendor, type Vendor } from '../model/plan.ts';
import type { Agent, AgentSetup } from './agent.ts';
import { createClaude } from './claude/adapter.ts';
import { createCodex } from './codex/adapter.ts';
import { createCommandAgent } from './command.ts';
import { OpenCode } from './opencode/adapter.ts';

const ADAPTERS: Record<Vendor, (setup: AgentSetup) => Agent> = {
  opencode: (setup) => new OpenCode(setup),
  codex: createCodex,
  claude: createClaude,
};

export function createAgent(setup: AgentSetup): Agent {
  const { name, settings } = setup;
  if (settings.command) return createCommandAgent(setup, settings.command);
  if (!isVendor(name)) throw new Error(`The plan names an agent, "${name}", that it does not define.`);
  return ADAPTERS[name](setup);
}
