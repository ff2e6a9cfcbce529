import { realpathSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { VENDORS } from '../agents/registry.ts';
import { planBuild } from '../config/build.ts';
import { readUserFile } from '../config/user-files.ts';
import { parsePlan } from '../contract/plan-file.ts';
import { currentBranch, type Repository } from '../git/repository.ts';
import type { BuildPlan } from '../model/build-plan.ts';
import { LappingError } from '../model/error.ts';
import type { Plan } from '../model/plan.ts';
import { thousands } from '../model/text.ts';
import type { BuildOptions } from './build-options.ts';
import { planWithSettings } from './plan.ts';
import { type Session, startDirectory } from './session.ts';
import { spelledFrom } from './typed-path.ts';

const LONGEST_REQUIREMENT = 50_000;

function readRequirement(words: readonly string[]): string | undefined {
  if (words.length === 0) return undefined;
  const requirement = words.join(' ').trim();
  if (requirement === '')
    throw new LappingError(
      'The requirement is empty.',
      'Say what to build, as in `lapping build "Retry failed uploads"`.',
    );
  if (/^\S+\.(md|markdown|txt)$/i.test(requirement))
    throw new LappingError(
      `"${requirement}" names a file, and says nothing to build.`,
      `To work through it as a plan, run \`lapping build --plan ${requirement}\`.`,
    );
  if (requirement.length <= LONGEST_REQUIREMENT) return requirement;
  throw new LappingError(
    `The requirement is longer than the limit of ${thousands(LONGEST_REQUIREMENT)} characters.`,
    'Split it into the steps of a plan, and build that with `--plan`.',
  );
}

export async function createBuildPlan(
  options: BuildOptions,
  words: readonly string[],
  session: Session,
): Promise<Plan> {
  const typed = readRequirement(words);
  const { repository } = session;
  const { plan, settings } = await planWithSettings('build', { ...options, uncommitted: true }, [], session);
  if (typed !== undefined && plan.given)
    throw new LappingError(
      'There is both a requirement and a contract.',
      "Leave the requirement out: the contract's Goal is what gets built.",
    );
  const request = {
    ...options,
    root: repository.root,
    requirement: typed ?? plan.given?.contract.goal,
    planFile:
      options.plan && spelledFrom(repository.root, resolve(realpathSync(startDirectory(options)), options.plan)),
  };
  const build = planBuild(settings, plan.stages, request, VENDORS);
  if (build.planFile !== undefined) await refuseUnfitForPlan(repository, build, plan);
  return {
    ...plan,
    build,
    stages: [{ name: build.reviewer, cap: build.rounds, required: true }],
    mayOfferCheck: settings.checks === undefined,
  };
}

async function refuseUnfitForPlan(
  repository: Repository,
  { planFile = '', draftsPlan }: BuildPlan,
  plan: Plan,
): Promise<void> {
  const flag = !plan.commit ? '--no-commit' : plan.message !== undefined ? '-m' : plan.given && '--contract';
  if (flag)
    throw new LappingError(
      `${flag} does not go with a plan, where each step has its own contract and commits.`,
      'Leave it out, or build one requirement.',
    );
  if ((await currentBranch(repository)) === null)
    throw new LappingError(
      'HEAD is detached, and a plan commits each of its steps.',
      'Make a branch for them first: `git switch --create NAME`.',
    );
  if (!draftsPlan) parsePlan(readUserFile(join(repository.root, planFile), 'plan'), planFile);
}
