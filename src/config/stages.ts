import { LappingError } from '../model/error.ts';
import { RULES_STAGE, type StagePlan } from '../model/plan.ts';
import { unique } from '../model/text.ts';
import { findVendor, type VendorFacts } from '../model/vendor.ts';
import { findProgram } from '../process/environment.ts';
import type { Settings, StageSettings } from './settings.ts';

const COMMAND_CAP = 2;

export interface Stages {
  hasRulesStage: boolean;
  stages: StagePlan[];
}

/** `named` is `--stages`, which outranks the settings but keeps the caps that they give. */
export function planStages(
  settings: Settings,
  named: readonly string[] | undefined,
  vendors: readonly VendorFacts[],
): Stages {
  const chosen: StageSettings[] | undefined =
    named?.map((agent) => ({ agent, rounds: settings.stages?.find((stage) => stage.agent === agent)?.rounds })) ??
    settings.stages;
  if (!chosen) return { hasRulesStage: true, stages: defaultStages(settings, vendors) };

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
      requireAgent(settings, agent, 'stage', vendors);
      const vendor = findVendor(vendors, agent);
      const skipped = optional && vendor ? reasonToSkip(settings, vendor) : undefined;
      return { name: agent, cap: rounds ?? vendor?.cap ?? COMMAND_CAP, required: !optional, skipped };
    }),
  };
}

/** Another vendor's quota is spent unasked only where there would be no review without it. */
function defaultStages(settings: Settings, vendors: readonly VendorFacts[]): StagePlan[] {
  const isThere = (vendor: VendorFacts): boolean => !reasonToSkip(settings, vendor);
  const usual = vendors.filter(({ defaultStage }) => defaultStage !== undefined);
  const standIn = usual.some(isThere) ? undefined : vendors.find(isThere);
  return [...usual, ...(standIn ? [standIn] : [])].map((vendor) => {
    const skipped = reasonToSkip(settings, vendor);
    return { name: vendor.name, cap: vendor.cap, required: vendor.tier !== 'cheap' && !skipped, skipped };
  });
}

function reasonToSkip(settings: Settings, { name, program }: VendorFacts): string | undefined {
  return settings.agents?.[name]?.command || findProgram(program) ? undefined : `${program} is not installed`;
}

export function requireAgent(settings: Settings, name: string, use: string, vendors: readonly VendorFacts[]): void {
  const commands = Object.entries(settings.agents ?? {}).flatMap(([agent, { command }]) => (command ? agent : []));
  const known = unique([...vendors.map((vendor) => vendor.name), ...commands]);
  if (known.includes(name)) return;
  throw new LappingError(
    `There is no agent "${name}" to use as a ${use}.`,
    `Use one of ${known.join(', ')}, or give "${name}" a "command" under "agents" in the settings.`,
  );
}
