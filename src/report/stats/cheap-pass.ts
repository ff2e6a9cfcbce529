import { RULES_STAGE } from '../../model/plan.ts';
import type { Issue, RunYield, Stats } from '../../model/stats.ts';
import type { Tier } from '../../model/vendor.ts';

type Cost = Tier | 'rules';

/** Nothing says what a command agent costs, but stages go from the cheapest to the strongest. */
function tierOf(agent: string, { stages, tiers }: RunYield): Cost {
  if (agent === RULES_STAGE) return 'rules';
  return tiers.get(agent) ?? (stages.length > 1 && stages[0] === agent ? 'cheap' : 'frontier');
}

function firstFrontierRound(run: RunYield): number | undefined {
  return run.rounds.find(({ agent }) => tierOf(agent, run) === 'frontier')?.at;
}

/** Who raised it, if it was gone by a run's first frontier round and did not come back in that run. */
function removerOf(issue: Issue): Cost | undefined {
  const removal = issue.find(({ run, trail: { fixedAt, wasConfirmed } }, index) => {
    const isLast = issue[index + 1]?.run !== run;
    return isLast && wasConfirmed && !run.isUndone && fixedAt !== undefined && fixedAt < (firstFrontierRound(run) ?? 0);
  });
  return removal && tierOf(removal.trail.raisings[0].agent, removal.run);
}

export function removedBeforeFrontier(
  runs: readonly RunYield[],
  confirmed: readonly Issue[],
): Stats['removedBeforeFrontier'] {
  const removers = confirmed.map(removerOf);
  return {
    runs: runs.filter((run) => firstFrontierRound(run) !== undefined).length,
    byCheapPass: removers.filter((tier) => tier === 'cheap').length,
    byRules: removers.filter((tier) => tier === 'rules').length,
  };
}
