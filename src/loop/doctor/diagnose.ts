import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { examineVendor } from '../../agents/health/examine.ts';
import { VENDORS } from '../../agents/registry.ts';
import { readLayer } from '../../config/load-settings.ts';
import { cacheDirectory, userSettingsFile } from '../../config/user-files.ts';
import type { Repository } from '../../git/repository.ts';
import { createWorkDirectory, removeWorkDirectory } from '../../journal/work-directory.ts';
import { allEnded } from '../../model/all-ended.ts';
import {
  type AgentHealth,
  DIAGNOSIS_VERSION,
  type Diagnosis,
  isFault,
  type Observation,
  observe,
} from '../../model/health.ts';
import type { Plan } from '../../model/plan.ts';
import { maskWithin } from '../../rules/mask.ts';
import { examineCommandAgent } from './command-agent.ts';
import { checkGit, checkNetwork, checkNode, checkRepository, faultOf } from './machine.ts';
import { judgeOutlook, withDemands } from './outlook.ts';
import { weighQuota } from './quota.ts';

export interface DoctorRequest {
  directory: string;
  /** The plan of a run here, and the settings files behind it. It refuses what is not trusted, and never asks. */
  makePlan(repository: Repository | undefined): Promise<{ plan: Plan; files: string[] }>;
  /** For each question to a CLI. */
  querySeconds: number;
  signal: AbortSignal;
}

/** Checks all that a run here depends on. It calls no model, and runs no command from any settings of lapping's. */
export async function diagnose(request: DoctorRequest): Promise<Diagnosis> {
  const { directory } = request;
  const [git, network] = await Promise.all([checkGit(directory), checkNetwork()]);
  const { repository, seen } = isFault(git)
    ? { repository: undefined, seen: observe('not-checked', 'that takes git') }
    : await checkRepository(directory);
  const root = repository?.root ?? directory;
  const [planned, settingsFault] = await attempt(request.makePlan(repository));
  const [workDirectory, workFault] = await attempt(createWorkDirectory(repository?.root));
  const plan = planned?.plan;
  try {
    const machine = [
      checkNode(),
      git,
      { name: 'repository', ...seen },
      { name: 'temporary', ...(workFault ?? observe('ok', dirname(workDirectory))) },
      network,
      { name: 'settings', ...(settingsFault ?? describeSettings(planned.files)) },
    ];
    const settings = plan?.agents ?? (await usersOwnAgents(root));
    const examined = await examineAgents(settings, plan?.reserve ?? 0, { ...request, root, workDirectory });
    const agents = examined.map((agent) => withDemands(agent, plan));
    const { verdict, stages, problems } = judgeOutlook(machine, agents, plan);
    return await maskWithin({ formatVersion: DIAGNOSIS_VERSION, verdict, machine, agents, stages, problems });
  } finally {
    if (workDirectory) removeWorkDirectory(workDirectory, { isLarge: false });
  }
}

function attempt<Value>(task: Promise<Value>): Promise<[Value, undefined] | [undefined, Observation]> {
  return task.then(
    (value) => [value, undefined],
    (error: unknown) => [undefined, faultOf(error)],
  );
}

function describeSettings(files: readonly string[]): Observation {
  if (files.length === 0) return observe('ok', 'none, so the defaults apply');
  return observe('ok', `valid, and nothing awaits your trust: ${files.join(', ')}`);
}

/** Beside settings that cannot be used, the CLIs are still worth a look. Nothing of the repository's takes part. */
async function usersOwnAgents(root: string): Promise<Plan['agents']> {
  if (!existsSync(userSettingsFile())) return {};
  const [layer] = await attempt(readLayer(userSettingsFile(), root));
  return layer?.agents ?? {};
}

async function examineAgents(
  agents: Plan['agents'],
  reserve: number,
  { root, workDirectory, signal, querySeconds }: DoctorRequest & { root: string; workDirectory?: string },
): Promise<AgentHealth[]> {
  const vendors = VENDORS.filter(({ name }) => !agents[name]?.command).map((vendor) => {
    const { name } = vendor;
    const shared = { name, settings: agents[name] ?? {}, cacheDirectory: cacheDirectory(), signal, querySeconds };
    return examineVendor(vendor, workDirectory ? { ...shared, workDirectory } : undefined, weighQuota(reserve));
  });
  const commands = Object.entries(agents).flatMap(([name, settings]) =>
    settings.command ? examineCommandAgent(name, settings, settings.command, root) : [],
  );
  return [...(await allEnded(vendors)), ...commands];
}
