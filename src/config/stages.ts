import { LappingError } from '../model/error.ts';
import { CHEAP_VENDOR, isVendor, RULES_STAGE, type StagePlan, VENDORS, type Vendor } from '../model/plan.ts';
import { unique } from '../model/text.ts';
import { findProgram } from '../process/environment.ts';
import type { Settings, StageSettings } from './settings.ts';

const VENDOR_CAPS: Record<Vendor, number> = { opencode: 2, codex: 3, claude: 2 };
const COMMAND_CAP = 2;

export interface Stages {
  hasRulesStage: boolean;
  stages: StagePlan[];
}

/** `named` is `--stages`, which outranks the settings but keeps the caps that they give. */
export function planStages(settings: Settings, named: readonly string[] | undefined): Stages {
  const chosen: StageSettings[] | undefined =
    named?.map((agent) => ({ agent, rounds: settings.stages?.find((stage) => stage.agent === agent)?.rounds })) ??
    settings.stages;
  if (!chosen) return { hasRulesStage: true, stages: VENDORS.map((vendor) => defaultStage(settings, vendor)) };

  const repeated = chosen.find(({ agent }, index) => chosen.findIndex((other) => other.agent === agent) !== index);
  if (repeated) {
    throw new LappingError(
      `The stage "${repeated.agent}" is listed twice.`,
      'List it once, and raise its "rounds" for more.',
    );
  }
  const modelStages = chosen.filter(({ agent }) => agent !== RULES_STAGE);
  return {
    hasRulesStage: modelStages.length < chosen.length,
    stages: modelStages.map(({ agent, rounds, optional = false }) => {
      requireAgent(settings, agent, 'stage');
      const skipped = optional ? reasonToSkip(settings, agent) : undefined;
      return {
        name: agent,
        cap: rounds ?? (isVendor(agent) ? VENDOR_CAPS[agent] : COMMAND_CAP),
        required: !optional,
        skipped,
      };
    }),
  };
}

function defaultStage(settings: Settings, vendor: Vendor): StagePlan {
  const skipped = reasonToSkip(settings, vendor);
  return { name: vendor, cap: VENDOR_CAPS[vendor], required: vendor !== CHEAP_VENDOR && !skipped, skipped };
}

function reasonToSkip(settings: Settings, agent: string): string | undefined {
  return settings.agents?.[agent]?.command || findProgram(agent) ? undefined : `${agent} is not installed`;
}

export function requireAgent(settings: Settings, name: string, use: string): void {
  const commands = Object.entries(settings.agents ?? {}).flatMap(([agent, { command }]) => (command ? agent : []));
  const known = unique([...VENDORS, ...commands]);
  if (known.includes(name)) return;
  throw new LappingError(
    `There is no agent "${name}" to use as a ${use}.`,
    `Use one of ${known.join(', ')}, or give "${name}" a "command" under "agents" in the settings.`,
  );
}
