import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { VENDORS } from '../../agents/registry.ts';
import { detectSetupCommand, detectTestCommand } from '../../checks/detect.ts';
import { remotesFor } from '../../git/remotes.ts';
import type { Repository } from '../../git/repository.ts';
import { listProjectPaths } from '../../git/worktree.ts';
import { unique } from '../../model/text.ts';
import { findProgram } from '../../process/environment.ts';
import { listIfPresent } from '../../process/files.ts';
import type { CurrentSettings } from './current-settings.ts';
import { findPrivateFolders, findRiskSigns, type RiskSign } from './path-signs.ts';

const DEFAULT_PLAN = 'PLAN.md';
/** The likeliest first, each in any case. */
const PLAN_NAMES = ['plan.md', 'docs/plan.md', 'todo.md', 'docs/todo.md', 'roadmap.md', 'docs/roadmap.md'];

export interface Tools {
  vendors: string[];
  commandAgents: string[];
  testCommand: string | null;
}

/** What a look at the repository and at PATH shows. It starts no program but git. */
export interface Survey extends Tools {
  setupCommand: string | null;
  remotes: string[];
  hasGh: boolean;
  plan: { file: string; exists: boolean };
  /** The names in `.claude/agents`. */
  roles: string[];
  privateFolders: string[];
  risks: RiskSign[];
}

export function findTools(root: string, settings: CurrentSettings): Tools {
  return {
    vendors: VENDORS.flatMap(({ name, program }) => (findProgram(program) ? name : [])),
    commandAgents: Object.entries(settings.merged.agents ?? {}).flatMap(([name, { command }]) => (command ? name : [])),
    testCommand: detectTestCommand(root) ?? null,
  };
}

export async function survey(repository: Repository, settings: CurrentSettings): Promise<Survey> {
  const { root, git } = repository;
  const [{ paths, ignored }, remotes] = await Promise.all([listProjectPaths(git), remotesFor(repository, undefined)]);
  const privateFolders = findPrivateFolders([...paths, ...ignored]);
  const planFile = settings.project.build?.plan ?? findPlan(root, settings.user.build?.plan);
  return {
    ...findTools(root, settings),
    setupCommand: detectSetupCommand(root) ?? null,
    remotes,
    hasGh: findProgram('gh') !== undefined,
    plan: { file: planFile, exists: existsSync(resolve(root, planFile)) },
    roles: listIfPresent(join(root, '.claude/agents')).flatMap((name) => /^(.+)\.md$/.exec(name)?.[1] ?? []),
    privateFolders,
    risks: findRiskSigns(paths, privateFolders),
  };
}

/** Folders are listed, not probed, so that the name keeps its true case on a file system that ignores case. */
function findPlan(root: string, usersChoice: string | undefined): string {
  const files = [...listIfPresent(root), ...listIfPresent(join(root, 'docs')).map((name) => `docs/${name}`)].sort();
  const candidates = PLAN_NAMES.flatMap((name) => files.filter((file) => file.toLowerCase() === name));
  const found = [usersChoice ?? [], candidates].flat().find((file) => existsSync(resolve(root, file)));
  return found ?? usersChoice ?? DEFAULT_PLAN;
}

/** The agents that can be started, the most able first. */
export function availableAgents({ vendors, commandAgents }: Tools): string[] {
  const found = VENDORS.filter(({ name }) => vendors.includes(name));
  const frontier = found
    .filter(({ tier }) => tier !== 'cheap')
    .sort((first, second) => (second.defaultStage ?? 0) - (first.defaultStage ?? 0));
  return unique([...frontier.map(({ name }) => name), ...commandAgents, ...vendors]);
}
