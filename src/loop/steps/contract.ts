import { parseContractDraft } from '../../agents/answers.ts';
import { contractFromCommits, contractFromIssue, linkedIssue } from '../../contract/from-commits.ts';
import { renderContract } from '../../contract/render.ts';
import { containing } from '../../contract/sketch.ts';
import { widen, withoutPowers } from '../../contract/terms.ts';
import { readIssue } from '../../git/forge.ts';
import { type Contract, type ContractSource, contractForGoal } from '../../model/contract.ts';
import { LappingError } from '../../model/error.ts';
import { sha256 } from '../../model/text.ts';
import type { Consultant } from '../consult.ts';
import { recentRuns } from '../past-runs.ts';
import { Halted, type Run } from '../run.ts';

const RUNS_TO_SEARCH = 50;

interface Sourced {
  contract: Contract;
  source: ContractSource;
}

/** The sources that cost no model call, in order. */
export async function findContractStep(run: Run): Promise<void> {
  const { given, stages, preset } = run.state.plan;
  const isNeeded = stages.length > 0 || preset === 'contract';
  const found = given ?? (isNeeded ? ((await fromEarlierRun(run)) ?? (await fromHistory(run))) : undefined);
  if (found) settle(run, found);
  else run.emit({ type: 'contract-unknown' });
}

async function fromEarlierRun(run: Run): Promise<Sourced | undefined> {
  const isInside = containing((await run.reviewable()).files);
  for (const { state } of recentRuns(run.repository.gitDir, RUNS_TO_SEARCH)) {
    const { contract, frozen, sketches } = state;
    if (contract && frozen?.snapshot.branch === run.frozen.snapshot.branch && sketches.some(isInside)) {
      return { contract: contract.terms, source: 'earlier-run' };
    }
  }
  return undefined;
}

async function fromHistory(run: Run): Promise<Sourced | undefined> {
  const { change, snapshot } = run.frozen;
  const commits = await run.history.commits(change.base, snapshot.head);
  const contract = contractFromCommits(commits);
  const number = linkedIssue(commits, snapshot.branch);
  const issue = number === undefined ? undefined : await readIssue(run.repository, number);
  if (issue) return { contract: contractFromIssue(issue, contract), source: 'issue' };
  return contract && { contract, source: 'commits' };
}

/** A draft by the cheapest agent, else the user's own word. A guess is worse than a question. */
export async function draftContractStep(run: Run, consultant: Consultant, step: string): Promise<void> {
  const drafters = run.state.stages.filter(({ skipped }) => !skipped);
  for (const { name } of drafters) {
    const assignment = { role: 'contract' } as const;
    const result = await consultant.consult({
      step,
      agent: name,
      stage: name,
      round: 1,
      assignment,
      parse: parseContractDraft,
    });
    if (result.kind === 'mutated')
      throw new Halted({
        ...result.halt,
        suggestion:
          'Nothing from the copy reached your tree. Run lapping with `--goal TEXT`, so that no draft is needed.',
      });
    if (result.kind === 'failure') run.note(`${name} drafted no contract: ${result.reason}.`);
    else if (!result.value.goal || result.deniedReads.length > 0) break;
    else return settle(run, { contract: withoutPowers(result.value), source: 'draft' });
  }
  const goal = await run.asker?.purpose();
  if (goal?.trim()) return settle(run, { contract: contractForGoal(goal), source: 'asked' });
  const install =
    drafters.length === 0 && run.state.stages.length > 0
      ? ' Reviewing it also needs Codex, Claude Code or OpenCode, and none is installed.'
      : '';
  throw new LappingError(
    'The purpose of this change cannot be told, and without it nothing can be held to a scope.',
    `Say what it is for with \`--goal "..."\`, or give a whole contract with \`--contract FILE\`.${install}`,
  );
}

function settle(run: Run, { contract, source }: Sourced): void {
  run.emit({ type: 'contract-settled', contract, source, hash: sha256(renderContract(contract)) });
  run.writeContract();
}

/** Only ever on the user's word. */
export function widenContract(run: Run, paths: string[]): void {
  if (!run.state.contract) return;
  const contract = widen(run.state.contract.terms, paths);
  run.emit({ type: 'contract-widened', contract, hash: sha256(renderContract(contract)), paths });
  run.writeContract();
}
