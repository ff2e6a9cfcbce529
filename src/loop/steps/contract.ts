import type { Failure } from '../../agents/agent.ts';
import { parseContractDraft } from '../../agents/answers.ts';
import { VENDORS } from '../../agents/registry.ts';
import { commandInItem } from '../../contract/done-when.ts';
import { contractFromCommits, contractFromIssue, linkedIssue } from '../../contract/from-commits.ts';
import { renderContract } from '../../contract/render.ts';
import { containing } from '../../contract/sketch.ts';
import { widen, withoutPowers } from '../../contract/terms.ts';
import { describeUnmatchedPaths } from '../../contract/unmatched.ts';
import { readIssue } from '../../git/forge.ts';
import { type Breach, describeBreaches, isAboutPath } from '../../model/breach.ts';
import { type Contract, type ContractSource, contractForGoal } from '../../model/contract.ts';
import { LappingError } from '../../model/error.ts';
import type { Finding } from '../../model/finding.ts';
import type { Halt } from '../../model/outcome.ts';
import { reviewersOf } from '../../model/plan.ts';
import { contractFiles } from '../../model/state.ts';
import { plainLine, sha256, unique } from '../../model/text.ts';
import { anyVendorOf } from '../../model/vendor.ts';
import { firstToReset, limitHalt } from '../../quota/halts.ts';
import type { Consultant } from '../calls/consult.ts';
import { isAboutSetUp, SEE_DOCTOR } from '../calls/question.ts';
import { recentRuns } from '../history/past-runs.ts';
import { Halted, type Run } from '../run.ts';
import { sealContract, unseal } from '../run-secrets.ts';

const RUNS_TO_SEARCH = 50;

interface Sourced {
  contract: Contract;
  source: ContractSource;
  files?: string[];
  isHidden?: boolean;
}

/** The sources that cost no model call, in order. */
export async function findContractStep(run: Run): Promise<void> {
  const { given, stages, preset } = run.state.plan;
  const isNeeded = stages.length > 0 || preset === 'contract';
  const found = given ?? (isNeeded ? ((await fromEarlierRun(run)) ?? (await fromHistory(run))) : undefined);
  if (!found) return run.emit({ type: 'contract-unknown' });
  await settle(run, found);
  if (found.source !== 'file') return;
  const known = [...(await run.store.entries(run.frozen.tree)).keys(), ...run.frozen.change.paths];
  for (const note of describeUnmatchedPaths(found.contract, known)) run.note(note);
}

async function fromEarlierRun(run: Run): Promise<Sourced | undefined> {
  const isInside = containing((await run.reviewable()).files);
  for (const { journal, state } of recentRuns(run.repository.gitDir, RUNS_TO_SEARCH)) {
    const { contract, frozen, sketches } = state;
    if (contract && frozen?.snapshot.branch === run.frozen.snapshot.branch && sketches.some(isInside)) {
      const doneWhen = contract.terms.doneWhen.map((item) => (commandInItem(item) ? unseal(item, journal) : item));
      const origin = { files: contractFiles(state), isHidden: contract.isHidden };
      return { contract: { ...contract.terms, doneWhen }, source: 'earlier-run', ...origin };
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
  const drafters = reviewersOf(run.state.stages);
  const limits: Halt[] = [];
  const failures: Failure[] = [];
  for (const name of drafters) {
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
    if (result.kind === 'failure' && result.cause === 'limit') limits.push(limitHalt(run.agent(name), result));
    if (result.kind === 'failure') failures.push(result);
    if (result.kind === 'failure') run.note(`${name} drafted no contract: ${result.reason}.`);
    else if (!result.value.goal || result.deniedReads.length > 0) break;
    else return settle(run, { contract: withoutPowers(result.value), source: 'draft' });
  }
  refuseIfShutIn(run, drafters, failures);
  const goal = await run.asker?.purpose();
  if (goal?.trim()) return settle(run, { contract: contractForGoal(goal), source: 'asked' });
  const limit = firstToReset(limits);
  if (limit && run.state.plan.preset !== 'contract') throw new Halted(limit);
  if (limit)
    throw new LappingError(limit.message, 'Try again after that, or say what the change is for with `--goal "..."`.');
  const install =
    drafters.length === 0 && run.state.stages.length > 0
      ? ` Reviewing it also needs ${anyVendorOf(VENDORS)}, and none is installed.`
      : '';
  const isSetUpAtFault = install !== '' || failures.some(isAboutSetUp);
  throw new LappingError(
    'The purpose of this change cannot be told, and without it nothing can be held to a scope.',
    `Say what it is for with \`--goal "..."\`, or give a whole contract with \`--contract FILE\`.${install}${isSetUpAtFault ? ` ${SEE_DOCTOR}` : ''}`,
  );
}

/** With no reviewer in reach, asking for the purpose would only put off the same failure. */
function refuseIfShutIn(run: Run, drafters: readonly string[], failures: readonly Failure[]): void {
  const shutIn = failures.filter(({ cause }) => cause === 'shut-in');
  const { reason, suggestion } = shutIn.at(-1) ?? {};
  if (!reason || shutIn.length < drafters.length) return;
  const message = `No reviewer can be called: ${reason}.`;
  if (run.state.plan.preset === 'contract') throw new LappingError(message, suggestion ?? SEE_DOCTOR);
  throw new Halted({ kind: 'no-answer', message, suggestion: `${suggestion} \`lapping resume\` goes on from here.` });
}

export async function settle(run: Run, { contract: written, source, files, isHidden }: Sourced): Promise<void> {
  const contract = await sealContract(written, run.journal);
  run.emit({ type: 'contract-settled', contract, source, files, isHidden, hash: sha256(renderContract(contract)) });
  run.writeContract();
}

/** Only ever on the caller's word, and on the record: the paths join In scope, and the rest is put there in words. */
export function widenContract(run: Run, findings: readonly Finding[], breaches: readonly Breach[]): void {
  const [finding] = findings;
  if (!finding) return;
  const subject = plainLine(`the fix for ${finding.id} at ${finding.file}:${finding.line}`);
  // An agent's choice must not pass for the user's because the two were made together.
  const decidedBy = findings.find(({ standing }) => standing.decidedBy)?.standing.decidedBy;
  widenFor(run, subject, breaches, { decidedBy, isRetry: finding.standing.failedCheck !== undefined });
}

export function widenFor(
  run: Run,
  subject: string,
  breaches: readonly Breach[],
  { decidedBy, isRetry = false }: { decidedBy: string | undefined; isRetry?: boolean },
): void {
  const { contract } = run.state;
  if (!contract) return;
  const paths = unique(breaches.filter(isAboutPath).map(({ path }) => path));
  const others = breaches.filter((breach) => !isAboutPath(breach));
  const isRecorded = paths.length > 0 || contract.allowances.some((allowance) => allowance.startsWith(subject));
  const allowances =
    others.length > 0 ? [plainLine(describeBreaches(others, subject))] : isRecorded || isRetry ? [] : [subject];
  const widening = { paths, allowances, decidedBy };
  const terms = widen(contract.terms, widening);
  if (terms.inScope.length === contract.terms.inScope.length && paths.length === 0) return;
  run.emit({ type: 'contract-widened', contract: terms, hash: sha256(renderContract(terms)), ...widening });
  run.writeContract();
}
