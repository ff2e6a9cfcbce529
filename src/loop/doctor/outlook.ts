import { VENDORS } from '../../agents/registry.ts';
import type { Problem } from '../../model/error.ts';
import { type AgentHealth, type Diagnosis, type HealthCheck, isFault } from '../../model/health.ts';
import { type Plan, RULES_STAGE } from '../../model/plan.ts';
import { unique } from '../../model/text.ts';

type Hindrance = Problem & { verdict: Diagnosis['verdict'] };

/** As in a run, `error` wins, and otherwise the highest exit code. */
const VERDICT_ORDER = ['error', 'paused', 'incomplete'] as const;

/** What the faults mean for a run here. One in an agent that the run can do without means nothing. */
export function judgeOutlook(
  machine: readonly HealthCheck[],
  agents: readonly AgentHealth[],
  plan: Plan | undefined,
): Pick<Diagnosis, 'verdict' | 'stages' | 'problems'> {
  const hindrances = [
    ...machine.filter(isFault).map((check): Hindrance => ({ ...problemOf(check), verdict: 'error' })),
    ...(plan ? hindrancesAmong(agents, plan) : []),
  ];
  const rules = plan?.hasRulesStage ? [{ name: RULES_STAGE, required: true }] : [];
  return {
    verdict: VERDICT_ORDER.find((verdict) => hindrances.some((each) => each.verdict === verdict)) ?? 'ready',
    stages: plan ? [...rules, ...plan.stages] : null,
    problems: hindrances.map(({ message, suggestion }) => ({ message, suggestion })),
  };
}

function problemOf({ detail, remedy = '' }: HealthCheck, owner?: string): Problem {
  return {
    message: `${owner && !detail.startsWith(`${owner} `) ? `${owner}: ` : ''}${detail.replace(/(?<![.?])$/, '.')}`,
    suggestion: remedy,
  };
}

function hindrancesAmong(agents: readonly AgentHealth[], { stages, verifier, fixer }: Plan): Hindrance[] {
  if (stages.length === 0) return [];
  const running = stages.filter(({ skipped }) => !skipped);
  if (running.length === 0) {
    const commands = VENDORS.map(({ installCommand }) => installCommand).toReversed();
    const suggestion = `Install one, and sign in to it: ${commands.map((command) => `\`${command}\``).join(' or ')}.`;
    return [{ verdict: 'incomplete', message: 'No reviewer is installed.', suggestion }];
  }
  const hindrancesOf = (name: string | undefined): Hindrance[] =>
    agents.filter((agent) => agent.name === name).flatMap(hindrancesIn);
  const canAnyReview = running.some(({ name }) => hindrancesOf(name).length === 0);
  const needed = running.flatMap(({ name, required }) => (required || !canAnyReview ? name : []));
  return unique([...needed, verifier, fixer]).flatMap(hindrancesOf);
}

function hindrancesIn({ label, checks }: AgentHealth): Hindrance[] {
  return checks
    .filter(isFault)
    .map((check) => ({ ...problemOf(check, label), verdict: check.name === 'quota' ? 'paused' : 'incomplete' }));
}

/** A vendor that is not installed is at fault only where the settings or the flags ask for it. */
export function withDemands(agent: AgentHealth, plan: Plan | undefined): AgentHealth {
  if (agent.state !== 'not-installed' || !plan?.stages.length) return agent;
  const demanded = [...plan.stages.flatMap(({ name, required }) => (required ? name : [])), plan.verifier, plan.fixer];
  if (!demanded.includes(agent.name)) return agent;
  return { ...agent, checks: agent.checks.map((check) => ({ ...check, status: 'fault' })) };
}
