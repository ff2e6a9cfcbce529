import { parseReview } from '../agents/answers.ts';
import type { Assignment } from '../agents/prompts.ts';
import type { Part } from '../diff/parts.ts';
import type { Claim, Finding } from '../model/finding.ts';
import { isUsable, type StageState } from '../model/state.ts';
import { type Consultant, type Consultation, type Question, statusOf } from './consult.ts';
import { hasKeptAnswer } from './kept-replies.ts';
import type { Run } from './run.ts';

type ReviewQuestion = Question<Claim[]> & { assignment: Extract<Assignment, { role: 'review' }> };

/** All that one round's calls came to. */
export interface Reading {
  agent: string;
  /** The last call's. Only when it is an answer was the whole change read. */
  last: Consultation<Claim[]>;
  claims: Claim[];
  deniedReads: string[];
  /** Set when the change was too large for one call: how many parts there are, and how many were asked about. */
  parts?: { of: number; asked: number };
}

export async function askReviewer(
  run: Run,
  consultant: Consultant,
  { stage, step, round }: { stage: StageState; step: string; round: number },
  told: Pick<ReviewQuestion['assignment'], 'settled' | 'fixed'>,
): Promise<Reading> {
  const previous = stage.rounds.find(({ number }) => number === round - 1);
  // A blocked round did not see the whole change, so the next one must not read only what is new.
  const lastSeenTree = isUsable(previous) ? previous?.tree : undefined;
  const limit = run.state.plan.maxReviewBytes;
  const parts = limit === undefined ? [] : await consultant.workshop.divide(limit, lastSeenTree);
  if (parts.length > 0)
    run.note(`The change is too large for one call, so each review reads it in ${parts.length} parts.`);

  const changed = new Set(run.frozen.change.files);
  const bearingOn = ({ files }: Part, findings: Finding[]): Finding[] =>
    findings.filter(({ file }) => !changed.has(file) || files.includes(file));
  const questionsFor = (agent: string): [ReviewQuestion, ...ReviewQuestion[]] => {
    const earlier = (previous?.agent ?? agent) === agent ? previous : undefined;
    const assignment = { role: 'review', ...told, lens: stage.finder?.lens } as const;
    const model = earlier && { id: earlier.requestedModel, source: earlier.modelSource ?? '' };
    const asked = { step, agent, stage: stage.name, round, parse: parseReview, model };
    const [first, ...rest] = parts.map((part) => ({
      ...asked,
      step: `${step}:${part.number}`,
      assignment: { ...assignment, part, settled: bearingOn(part, told.settled), fixed: bearingOn(part, told.fixed) },
    }));
    if (first) return [first, ...rest];
    const resumes = run.agent(agent).resumes && earlier?.session?.workDirectory === run.workDirectory;
    const session = resumes ? earlier.session?.id : undefined;
    return [{ ...asked, session, assignment: { ...assignment, lastSeenTree } }];
  };

  const agents = stage.finder?.agents ?? [stage.name];
  const [agent = stage.name, ...standIns] = agents.slice(
    Math.max(0, agents.length > 1 ? agents.findIndex((name) => hasKeptAnswer(run, questionsFor(name)[0])) : 0),
  );
  let reading = await askInOrder(consultant, questionsFor(agent));
  for (const standIn of standIns) {
    const { last } = reading;
    if (last.kind !== 'failure' || statusOf(last) === 'failed') break;
    run.note(`${standIn} stood in as the ${stage.name} finder for ${reading.agent} (${last.reason}).`);
    reading = await askInOrder(consultant, questionsFor(standIn));
  }
  return reading;
}

/** Stops at the first part that gives no answer. The model that took the first takes them all. */
async function askInOrder(
  consultant: Consultant,
  [first, ...rest]: [ReviewQuestion, ...ReviewQuestion[]],
): Promise<Reading> {
  let last = await consultant.consult(first);
  const results = [last];
  for (const question of rest) {
    if (last.kind !== 'answer') break;
    last = await consultant.consult({ ...question, model: last.choice });
    results.push(last);
  }
  const answers = results.filter((result) => result.kind === 'answer');
  return {
    agent: first.agent,
    last,
    claims: answers.flatMap(({ value }) => value),
    deniedReads: answers.flatMap(({ deniedReads }) => deniedReads),
    parts: first.assignment.part && { of: first.assignment.part.of, asked: results.length },
  };
}
