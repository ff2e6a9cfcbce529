import { commandInItem } from '../contract/done-when.ts';
import { pathsInItem } from '../contract/terms.ts';
import { holdsSeal, SealedSecrets } from '../journal/sealed.ts';
import type { BuildPlan } from '../model/build-plan.ts';
import type { Contract } from '../model/contract.ts';
import { LappingError } from '../model/error.ts';
import type { AgentSettings, Plan } from '../model/plan.ts';
import { maskWithin, replaceSecretsWithin } from '../rules/mask.ts';

type RunFolder = { directory: string };

/** The plan as it may be journalled: secrets in its commands are sealed, and those in its prose are masked. */
export async function sealPlan(plan: Plan, journal: RunFolder): Promise<Plan> {
  refuseCopiedSeal(plan);
  const sealed = new SealedSecrets(journal.directory);
  const { agents, checks, setup } = await sealWithin(sealed, {
    setup: plan.build?.setup,
    agents: Object.values(plan.agents).map(({ command }) => command),
    checks: plan.checks.map(({ run }) => run),
    // Only as one line does `--token` show that the next word is a secret.
    lines: Object.values(plan.agents).map(({ command }) => command?.join(' ')),
  });
  return {
    ...plan,
    ...(await maskWithin({ message: plan.message, promptOverrides: plan.promptOverrides })),
    agents: Object.fromEntries(
      Object.entries(plan.agents).map(([name, agent], index) => [name, { ...agent, command: agents[index] }]),
    ),
    checks: plan.checks.map((check, index) => ({ ...check, run: checks[index] ?? check.run })),
    build: plan.build && { ...plan.build, ...(await maskWithin(proseOf(plan.build))), setup },
    given: plan.given && { ...plan.given, contract: await sealContract(plan.given.contract, journal) },
  };
}

function proseOf({ requirement, builderRole, reviewerRole, blockers }: BuildPlan): Partial<BuildPlan> {
  return { requirement, builderRole, reviewerRole, blockers };
}

/** As when the output of `lapping contract` is given back. The number could stand for another secret in this run. */
function refuseCopiedSeal({ agents, checks, given, build }: Plan): void {
  const command = [
    ...Object.values(agents).map((agent) => agent.command?.join(' ')),
    ...checks.map(({ run }) => run),
    build?.setup,
    ...(given?.contract.doneWhen.map(commandInItem) ?? []),
  ].find((text) => text && holdsSeal(text));
  if (command === undefined) return;
  throw new LappingError(
    `The command \`${command}\` holds the mark that lapping shows in the place of a secret.`,
    'Put the secret back, or better, read it from a variable.',
  );
}

function sealWithin<Value>(sealed: SealedSecrets, commands: Value): Promise<Value> {
  return replaceSecretsWithin(commands, (secret) => sealed.seal(secret));
}

/** A contract is journalled, shown and sent to models, yet its commands must still run and its paths still match. */
export async function sealContract(contract: Contract, journal: RunFolder): Promise<Contract> {
  const sealed = new SealedSecrets(journal.directory);
  const doneWhen: string[] = [];
  for (const item of contract.doneWhen) doneWhen.push(commandInItem(item) ? await sealWithin(sealed, item) : item);
  // Under the name `path`, a text is safe from a secret that only happens to occur in it.
  const label = (item: string): { path: string } | { prose: string } =>
    pathsInItem(item).length > 0 || commandInItem(item) ? { path: item } : { prose: item };
  const masked = await maskWithin({
    goal: contract.goal,
    lists: [contract.inScope, contract.nonGoals, doneWhen].map((items) => items.map(label)),
  });
  const listAt = (index: number): string[] => masked.lists[index]?.flatMap(Object.values) ?? [];
  return { goal: masked.goal, inScope: listAt(0), nonGoals: listAt(1), doneWhen: listAt(2) };
}

/** The command as it was typed, to be run and not shown. */
export function unseal(command: string, journal: RunFolder): string {
  return holdsSeal(command) ? new SealedSecrets(journal.directory).unseal(command) : command;
}

export function unsealAgent(agent: AgentSettings, journal: RunFolder): AgentSettings {
  return { ...agent, command: agent.command?.map((word) => unseal(word, journal)) };
}
