import { existsSync, realpathSync } from 'node:fs';
import { join, posix } from 'node:path';
import { DEFAULT_ROUNDS, DEFAULT_THRESHOLD } from '../model/build-limits.ts';
import { type BuildPlan, DEFAULT_AXES, DEFAULT_REVIEWS_FOLDER, RISKY_TOPICS } from '../model/build-plan.ts';
import { LappingError } from '../model/error.ts';
import { matchPrivate, relativeInside } from '../model/paths.ts';
import type { StagePlan } from '../model/plan.ts';
import { anyVendorOf, findVendor, type VendorFacts } from '../model/vendor.ts';
import { findProgram } from '../process/environment.ts';
import { findRoleText } from './role-text.ts';
import type { Settings } from './settings.ts';
import { requireAgent } from './stages.ts';

export interface BuildRequest {
  root: string;
  requirement?: string;
  /** From `--plan`, as an absolute path. */
  planFile?: string;
  builder?: string;
  rounds?: number;
  threshold?: number;
  axes?: string[];
  builderRole?: string;
  reviewerRole?: string;
}

/** Flags over settings over defaults. Only agents among the stages serve unnamed, so no code goes to a vendor that was left out. */
export function planBuild(
  settings: Settings,
  stages: readonly StagePlan[],
  request: BuildRequest,
  vendors: readonly VendorFacts[],
): BuildPlan {
  const { root } = request;
  const own = settings.build ?? {};
  const [reviewer, ...others] = stages
    .filter(({ skipped }) => !skipped)
    .map(({ name }) => name)
    .reverse();
  if (reviewer === undefined) throw noReviewer(stages, vendors);
  const secondBest = others.find((name) => findVendor(vendors, name)?.tier !== 'cheap');
  const builder = request.builder ?? settings.builder ?? secondBest ?? reviewer;
  requireAgent(settings, builder, 'builder', vendors);
  if (settings.tester) requireAgent(settings, settings.tester, 'tester', vendors);
  const isPrivate = matchPrivate(settings.private ?? []);
  const roleText = (named: string | undefined, usual: string): BuildPlan['builderRole'] =>
    findRoleText({ root, name: named ?? usual, isNamed: named !== undefined, isPrivate });
  const source = findSource(request, own.plan);
  if (source.planFile && isPrivate(source.planFile))
    throw new LappingError(
      `${source.planFile} is private, and its steps would go to models.`,
      'Use another file, or take it out of the setting "private".',
    );
  const { push = false, openPullRequest = false, merge = false } = own;
  if (source.planFile && openPullRequest) requireForge(push);
  return {
    ...source,
    builder,
    reviewer,
    standIns: others,
    tester: source.planFile && settings.tester,
    rounds: request.rounds ?? own.rounds ?? DEFAULT_ROUNDS,
    threshold: request.threshold ?? own.threshold ?? DEFAULT_THRESHOLD,
    axes: request.axes ?? own.axes ?? DEFAULT_AXES,
    builderRole: roleText(request.builderRole ?? own.builderRole, 'coder'),
    reviewerRole: roleText(request.reviewerRole ?? own.reviewerRole, 'reviewer'),
    setup: settings.setup,
    blockers: own.blockers ?? [],
    branchFor: own.branchFor ?? RISKY_TOPICS,
    reviewsFolder: inRepository(root, join(root, own.reviews ?? DEFAULT_REVIEWS_FOLDER), 'folder for reviews'),
    push,
    openPullRequest,
    merge,
  };
}

function noReviewer(stages: readonly StagePlan[], vendors: readonly VendorFacts[]): LappingError {
  return stages.length === 0
    ? new LappingError(
        'A build needs a model to review it, and the only stage is rules.',
        'Name one, as in `--stages rules,claude`.',
      )
    : new LappingError(
        `A build needs a model, and there is none: ${stages.map(({ skipped }) => skipped).join(', ')}.`,
        `Install and sign in to ${anyVendorOf(vendors)}, or give an agent a "command" in the settings. \`lapping doctor\` says how.`,
      );
}

/** A plan is drafted only where the owner has said what for, or has set its name: a mistyped `--plan` must cost nothing. */
function findSource(
  { root, requirement, planFile: named }: BuildRequest,
  configured: string | undefined,
): Pick<BuildPlan, 'requirement' | 'planFile' | 'draftsPlan'> {
  const usual = configured && join(root, configured);
  const file = named ?? (requirement === undefined ? usual : undefined);
  if (file === undefined) {
    if (requirement !== undefined) return { requirement, draftsPlan: false };
    throw new LappingError(
      'There is nothing to build.',
      'Say what, as in `lapping build "Retry failed uploads"`, or name a plan with `--plan PLAN.md`. `lapping init --build` sets one up.',
    );
  }
  const exists = existsSync(file);
  const planFile = inRepository(root, exists ? realpathSync(file) : file, 'plan');
  if (exists && requirement !== undefined)
    throw new LappingError(
      `There is both a requirement and a plan, ${planFile}.`,
      'Add the requirement to the plan as a step, or leave out --plan.',
    );
  if (!exists && requirement === undefined && file !== usual)
    throw new LappingError(
      `There is no plan ${planFile}.`,
      `Check the path. To have it drafted, add the goal: \`lapping build --plan ${planFile} "the goal"\`.`,
    );
  return { requirement, planFile, draftsPlan: !exists };
}

function inRepository(root: string, path: string, what: string): string {
  const inside = relativeInside(root, path);
  if (inside && !inside.toLowerCase().split('/').includes('.git')) return posix.normalize(inside);
  throw new LappingError(
    `The ${what}, ${path}, is not a path inside the working tree.`,
    'Keep it in the repository, where lapping can write to it and undo that.',
  );
}

function requireForge(pushes: boolean): void {
  if (!pushes)
    throw new LappingError(
      '"build.openPullRequest" is on and "build.push" is not.',
      'A pull request needs its branch pushed. Turn both on, or neither.',
    );
  if (!findProgram('gh'))
    throw new LappingError(
      '"build.openPullRequest" needs the GitHub CLI, and `gh` is not on PATH.',
      'Install it from https://cli.github.com, or turn that setting off.',
    );
}
