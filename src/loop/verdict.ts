import { VENDORS } from '../agents/registry.ts';
import { type ChangeSet, isCut } from '../model/change.ts';
import type { Problem } from '../model/error.ts';
import { type Finding, isAtLeast, outcomeOf } from '../model/finding.ts';
import type { Halt, Obstacle, Verdict } from '../model/outcome.ts';
import type { Plan } from '../model/plan.ts';
import type { CheckReport } from '../model/report.ts';
import { describeGap, isGapInTheWay, isSecret } from '../model/rule.ts';
import {
  currentChecks,
  hasReviewed,
  lastRound,
  type RunState,
  SKIPPED_ON_RESUME,
  type StageState,
  suggestionFor,
} from '../model/state.ts';
import { count, listSome } from '../model/text.ts';
import { anyVendorOf } from '../model/vendor.ts';
import { WAIVER_COMMENT } from '../rules/secrets.ts';
import { buildObstacles, isEmptyBuild } from './build/obstacles.ts';
import { SEE_DOCTOR } from './calls/question.ts';

const HALT_VERDICTS: Record<Halt['kind'], Verdict> = {
  error: 'error',
  mutated: 'mutated',
  question: 'paused',
  fixer: 'paused',
  budget: 'paused',
  limit: 'paused',
  changed: 'paused',
  interrupted: 'paused',
  'commit-refused': 'incomplete',
  'no-answer': 'incomplete',
  unpublished: 'incomplete',
};

export function decideVerdict(state: RunState): { verdict: Verdict; obstacles: Problem[] } {
  if (state.halt) return { verdict: HALT_VERDICTS[state.halt.kind], obstacles: [] };
  if (state.plan.build ? isEmptyBuild(state) : state.frozen?.change.isEmpty) return { verdict: 'empty', obstacles: [] };
  const found = findObstacles(state);
  const isIncomplete = found.some(({ verdict }) => verdict === 'incomplete');
  return {
    verdict: isIncomplete ? 'incomplete' : found.length > 0 ? 'findings' : 'pass',
    obstacles: found.map(({ message, suggestion }) => ({ message, suggestion })),
  };
}

export function hasOpenSecret(state: RunState): boolean {
  return openFindings(state).some(isSecret);
}

export function isReviewable(change: ChangeSet): boolean {
  return change.files.length > 0;
}

function openFindings(state: RunState): Finding[] {
  return state.findings.filter((finding) => outcomeOf(finding) === 'open');
}

/** Everything that stands between a run and `pass`. `pass` is the absence of these, and has no other route. */
export function findObstacles(state: RunState): Obstacle[] {
  const change = state.frozen?.change;
  const unit = state.build.units.at(-1);
  if (hasOpenSecret(state) && !(unit?.outcome === 'abandoned' && unit.isClosed))
    return [
      secretObstacle(openFindings(state).filter(isSecret), change?.mode === 'patch' ? 'patch' : state.plan.preset),
    ];
  if (state.plan.build) return buildObstacles(state);
  if (!change || !isReviewable(change)) return findUnread(state);
  return [
    ...findUnread(state),
    ...missingReviews(state),
    ...unresolvedFindings(state),
    ...tooManyFindings(state),
    ...failingChecks(state),
  ];
}

/** What no reviewer or rule has read, however well they did. */
export function findUnread(state: RunState): Obstacle[] {
  const change = state.frozen?.change;
  if (!change || !isReviewable(change)) return [nothingReviewable(change, state.plan.preset === 'review')];
  return [...cutSource(change), ...unappliedRules(state)];
}

function secretObstacle(secrets: Finding[], preset: Plan['preset'] | 'patch'): Obstacle {
  const waiver = `\`lapping resume --decide "${secrets[0]?.id}=dismiss:REASON"\` waives it for this run.`;
  const waysOn = {
    finish: `Then run \`lapping resume\`. ${waiver}`,
    build: `Then run \`lapping resume\`. ${waiver}`,
    review: `Then review it again. ${waiver}`,
    contract: 'Then try again.',
    patch: 'Then review it again.',
  };
  return {
    verdict: 'findings',
    message: `The change adds ${count(secrets.length, 'likely secret')}${preset === 'patch' ? '' : ', so it was kept from the models'}.`,
    suggestion: `Remove it or, if it is no secret, put the comment "${WAIVER_COMMENT}" on its line. ${waysOn[preset]}`,
  };
}

function nothingReviewable(change: ChangeSet | undefined, isReview: boolean): Obstacle {
  const skipped = change?.skipped.map(({ path, reason }) => `${path} (${reason})`) ?? [];
  return {
    verdict: 'incomplete',
    message: `Nothing in this change can be reviewed: ${listSome(skipped)}.`,
    suggestion: change?.skipped.some(({ reason }) => reason === 'index-only')
      ? 'To review what is staged, run `lapping --staged`.'
      : isReview
        ? 'Look these over yourself.'
        : 'Look these over and commit them yourself. For a submodule, run lapping inside it.',
  };
}

function cutSource(change: ChangeSet): Obstacle[] {
  const cut = change.skipped.filter(isCut).map(({ path, reason }) => `${path} (${reason})`);
  if (cut.length === 0) return [];
  const capped = change.skipped.filter(({ reason }) => reason === 'max-files').length;
  return [
    {
      verdict: 'incomplete',
      message: `Some source was not reviewed: ${listSome(cut)}.`,
      suggestion:
        capped > 0
          ? `Review it again with \`--max-files ${change.files.length + capped}\` or in parts with \`-- PATH\`, or leave files out with \`--exclude GLOB\`.`
          : 'Finish the change in parts with `-- PATH`, or leave these files out with `--exclude GLOB`.',
    },
  ];
}

function unappliedRules(state: RunState): Obstacle[] {
  return (state.ruled?.gaps ?? [])
    .filter((gap) => isGapInTheWay(gap, state.plan))
    .map((gap) => ({
      verdict: 'incomplete',
      message: describeGap(gap),
      suggestion: 'Mend that rule or turn it off in the settings, or leave these files out with `--exclude GLOB`.',
    }));
}

function missingReviews({ stages }: RunState): Obstacle[] {
  if (stages.length === 0) return [];
  const running = stages.filter(({ skipped }) => !skipped);
  if (running.length === 0) {
    const isUsersChoice = stages.some(({ skipped }) => skipped === SKIPPED_ON_RESUME);
    return [
      {
        verdict: 'incomplete',
        message: `No model reviewed this change: ${stages.map(({ name, skipped }) => `${name} (${skipped})`).join(', ')}.`,
        suggestion: isUsersChoice
          ? 'A run cannot pass with every reviewer skipped. Start a new one with `lapping`.'
          : `Install and sign in to ${anyVendorOf(VENDORS)}, then run lapping again; \`lapping doctor\` says how. \`--stages rules\` runs without a model.`,
      },
    ];
  }
  const isAnyReviewed = running.some(hasReviewed);
  return running
    .filter((stage) => !hasReviewed(stage) && (stage.required || !isAnyReviewed))
    .map((stage) => missingReview(stage, isAnyReviewed));
}

function missingReview(stage: StageState, canSkip: boolean): Obstacle {
  const round = lastRound(stage);
  const skip = canSkip ? `, or \`lapping resume --skip ${stage.name}\` goes on without it` : '';
  return {
    verdict: 'incomplete',
    message: `${stage.finder ? `The ${stage.name} finder` : stage.name} gave no usable review (${round ? `${round.status}: ${round.reason}` : 'it has not run'}).`,
    suggestion: `${round?.suggestion ? `${round.suggestion} ` : ''}\`lapping resume\` asks it again${skip}.`,
  };
}

function unresolvedFindings(state: RunState): Obstacle[] {
  const open = openFindings(state);
  const idsOf = (findings: Finding[]): string => listSome(findings.map(({ id }) => id));
  const failureOf = (finding: Finding): string | undefined => {
    const suggestion = suggestionFor(state, finding);
    return finding.standing.helperFailed
      ? finding.standing.reason
      : suggestion?.status === 'failed'
        ? suggestion.reason
        : undefined;
  };
  const stranded = open.filter(failureOf);
  const { preset, failOn = 'nit' } = state.plan;
  const standing = open.filter(({ severity, standing }) => !standing.helperFailed && isAtLeast(severity, failOn));
  const bar = failOn === 'nit' ? '' : ` at ${failOn} or above`;
  const mend = preset === 'review' ? 'Mend the code and review it again' : 'Fix by hand and run `lapping resume`';
  const obstacles: Obstacle[] = [];
  if (stranded.length > 0) {
    obstacles.push({
      verdict: 'incomplete',
      message: `${idsOf(stranded)} could not be dealt with: ${stranded.map(failureOf)[0]}.`,
      suggestion: `\`lapping resume\` tries again. ${SEE_DOCTOR}`,
    });
  }
  if (standing.length > 0) {
    obstacles.push({
      verdict: standing.some((finding) => finding.standing.failedCheck?.isTimeOut) ? 'incomplete' : 'findings',
      message: `${count(standing.length, 'finding is', 'findings are')} open${bar}: ${idsOf(standing)}.`,
      suggestion:
        state.frozen?.change.mode === 'patch'
          ? `${mend}.`
          : `${mend}, or set one aside with \`lapping resume --decide "${standing[0]?.id}=dismiss:REASON"\`.`,
    });
  }
  return obstacles;
}

function tooManyFindings(state: RunState): Obstacle[] {
  const { maxFindings = Number.POSITIVE_INFINITY } = state.plan;
  const open = openFindings(state).length;
  if (open <= maxFindings) return [];
  return [
    {
      verdict: 'findings',
      message: `${count(open, 'finding is', 'findings are')} open, and --max-findings allows ${maxFindings}.`,
      suggestion: `Mend at least ${open - maxFindings} and review it again.`,
    },
  ];
}

/** Only a check that was red before any fix is excused, and not even that one if the contract demands it. */
export function isInTheWay({ status, isDoneWhen, wasRedBefore }: CheckReport): boolean {
  return status === 'timed-out' || (status === 'red' && (isDoneWhen || !wasRedBefore));
}

function failingChecks(state: RunState): Obstacle[] {
  const isByHand = state.fixes.some((fix) => fix.isByHand);
  return currentChecks(state)
    .filter(isInTheWay)
    .map(({ run, status, isDoneWhen }): Obstacle => {
      if (status === 'timed-out') {
        return {
          verdict: 'incomplete',
          message: `The check \`${run}\` timed out.`,
          suggestion:
            '`lapping resume` runs it again; `lapping diff` shows the fixes. If it only needs longer, give it a "timeoutSeconds" and start a new run.',
        };
      }
      if (isDoneWhen) {
        const suggestion = 'Mend it (`lapping diff` shows the fixes), then run `lapping resume`.';
        return { verdict: 'findings', message: `Done when does not hold: \`${run}\` fails.`, suggestion };
      }
      return {
        verdict: 'findings',
        message: `The check \`${run}\` fails${isByHand ? ' with your edits, which are left as they are' : ', and was not seen to fail before'}.`,
        suggestion: 'Mend it and run `lapping resume`. If it is meant to be red, a new run takes it as red before.',
      };
    });
}
