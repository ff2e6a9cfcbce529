import { join } from 'node:path';
import type { Repository } from '../git/repository.ts';
import { Journal } from '../journal/journal.ts';
import { removeRun } from '../journal/runs.ts';
import { createWorkDirectory, removeWorkDirectory } from '../journal/work-directory.ts';
import { JOURNAL_VERSION } from '../model/event.ts';
import type { Forecast } from '../model/forecast.ts';
import type { Plan } from '../model/plan.ts';
import { forecastBuild } from './build/forecast.ts';
import { Consultant } from './calls/consult.ts';
import { perform } from './engine.ts';
import { initialState } from './fold/fold.ts';
import { forecast } from './forecast.ts';
import { next, type Step } from './next.ts';
import { Halted, type Host, Run } from './run.ts';
import { sealPlan } from './run-secrets.ts';

/** The steps that lead up to the first review. None of them writes to the repository or runs a check. */
const PREPARING: Step['kind'][] = [
  'freeze',
  'find-contract',
  'scan-secrets',
  'apply-rules',
  'draft-contract',
  'recall',
  'seat-panel',
  'choose-reviewer',
];

/**
 * Takes a real run's first steps with a budget of no calls, and says what the rest would cost. Its journal is
 * thrown away, so there is nothing to resume. `prepared` is one that a range was fetched into.
 */
export async function dryRun(repository: Repository, typed: Plan, host: Host, prepared?: Journal): Promise<Forecast> {
  const directory = await createWorkDirectory(repository.root);
  try {
    const journal = new Journal('dry-run', prepared?.directory ?? join(directory, 'run'));
    const plan: Plan = {
      ...(await sealPlan(typed, journal)),
      maxCalls: 0,
      neverPrompt: true,
      mayOfferCheck: false,
      cache: typed.cache && { ...typed.cache, writes: false },
    };
    const state = initialState({ type: 'run-started', formatVersion: JOURNAL_VERSION, run: journal.run, plan });
    const run = new Run(repository, journal, state, { signal: host.signal, observe: () => {} });
    run.emit({ type: 'work-opened', directory });
    const consultant = new Consultant(run);
    if (plan.build) {
      await perform(run, consultant, { kind: 'freeze', id: 'freeze' });
      return await forecastBuild(run, consultant, typed);
    }
    for (let [step] = next(run.state); step && isPreparing(step); [step] = next(run.state))
      if (!(await isFree(perform(run, consultant, step)))) break;
    return await forecast(run, consultant, typed);
  } finally {
    if (prepared) removeRun(repository.gitDir, prepared.run);
    removeWorkDirectory(directory, { isLarge: false });
  }
}

function isPreparing(step: Step): step is Exclude<Step, { kind: 'review' }> {
  return PREPARING.includes(step.kind);
}

function isFree(step: Promise<void>): Promise<boolean> {
  return step.then(
    () => true,
    (error: unknown) => {
      if (error instanceof Halted && (error.halt.kind === 'budget' || error.halt.kind === 'limit')) return false;
      throw error;
    },
  );
}
