import { parseReview } from '../../agents/answers.ts';
import { isFailure } from '../../agents/launch.ts';
import type { ReviewAssignment } from '../../agents/prompts.ts';
import type { Part } from '../../diff/parts.ts';
import type { Claim, Finding } from '../../model/finding.ts';
import { isUsable, type StageState } from '../../model/state.ts';
import type { Hit } from '../cache/cached-answers.ts';
import { findLook, saveLook } from '../cache/earlier-look.ts';
import type { Run } from '../run.ts';
import type { Consultant } from './consult.ts';
import { hasKeptAnswer } from './kept-replies.ts';
import { type Consultation, type Question, statusOf } from './question.ts';

type ReviewQuestion = Question<Claim[]> & { assignment: ReviewAssignment };

type Questions = [ReviewQuestion, ...ReviewQuestion[]];

export type Told = Pick<ReviewAssignment, 'settled' | 'fixed' | 'displaced'>;

interface DueRound {
  stage: StageState;
  step: string;
  round: number;
}

/** All that one round's calls came to. */
export interface Reading {
  agent: string;
  /** The last call's. Only when it is an answer was the whole change read. */
  last: Consultation<Claim[]>;
  claims: Claim[];
  deniedReads: string[];
  isCached: boolean;
  /** Set when the change was too large for one call: how many parts there are, and how many were asked about. */
  parts?: { of: number; asked: number };
}

export async function askReviewer(run: Run, consultant: Consultant, due: DueRound, told: Told): Promise<Reading> {
  const { stage, step } = due;
  const agents = stage.finder?.agents ?? [stage.name];
  const hasAnswered = (agent: string): boolean =>
    [step, `${step}:1`].some((id) => hasKeptAnswer(run, { step: id, agent, assignment: { role: 'review', ...told } }));
  const [agent = stage.name, ...standIns] = agents.slice(Math.max(0, agents.findIndex(hasAnswered)));
  const read = async (reader: string): Promise<Reading> => {
    const questions = await questionsFor(run, consultant, reader, due, told);
    const reading = await askInOrder(consultant, questions);
    const { last, claims, deniedReads, isCached } = reading;
    // Noting a cached review again would keep it from ever expiring.
    if (last.kind === 'answer' && last.choice && deniedReads.length === 0 && !isCached) {
      const answerer = { agent: reader, choice: last.choice, model: last.model };
      await saveLook(run, consultant.cache, answerer, { ...questions[0].assignment, ...told }, claims);
    }
    return reading;
  };

  let reading = await read(agent);
  for (const standIn of standIns) {
    const { last } = reading;
    if (last.kind !== 'failure' || statusOf(last) === 'failed') break;
    run.note(`${standIn} stood in as the ${stage.name} finder for ${reading.agent} (${last.reason}).`);
    reading = await read(standIn);
  }
  return reading;
}

/** A stage's first review as the run would ask for it, with what the cache has for each question. */
export async function lookUpFirstReview(
  run: Run,
  consultant: Consultant,
  stage: StageState,
  agent: string,
  told: Told,
): Promise<{ questions: Questions; hits: (Hit<Claim[]> | undefined)[] }> {
  const due = { stage, step: `review:${stage.name}:1`, round: 1 };
  const questions = await questionsFor(run, consultant, agent, due, told);
  return { questions, hits: await Promise.all(questions.map((question) => consultant.findCached(question))) };
}

/** One question, or one for each part when the reviewer has more to read than fits a call. */
async function questionsFor(
  run: Run,
  consultant: Consultant,
  agent: string,
  { stage, step, round }: DueRound,
  told: Told,
): Promise<Questions> {
  const previous = stage.rounds.find(({ number }) => number === round - 1);
  const own = (previous?.agent ?? agent) === agent ? previous : undefined;
  // A blocked round did not see the whole change, so the next one must not read only what is new.
  const lastSeenTree = isUsable(own) ? own?.tree : undefined;
  const assignment = { role: 'review', ...told, lens: stage.finder?.lens } as const;
  const model = own && { id: own.requestedModel, source: own.modelSource ?? '' };
  const asked = { step, agent, stage: stage.name, round, parse: parseReview, model };
  const resumes = run.agent(agent).resumes && own?.session?.workDirectory === run.workDirectory;
  const whole = {
    ...asked,
    assignment: { ...assignment, lastSeenTree },
    session: resumes ? own.session?.id : undefined,
    look: previous ? undefined : await findLook(run, consultant.cache, agent, assignment),
  };

  const limit = run.state.plan.maxReviewBytes ?? Number.POSITIVE_INFINITY;
  const parts = await consultant.workshop.divide(limit, lastSeenTree);
  const changed = new Set(run.frozen.change.files);
  const bearingOn = ({ files }: Part, findings: Finding[]): Finding[] =>
    findings.filter(({ file }) => !changed.has(file) || files.includes(file));
  const [first, ...rest] = parts.map((part) => ({
    ...asked,
    step: `${step}:${part.number}`,
    assignment: { ...assignment, part, settled: bearingOn(part, told.settled), fixed: bearingOn(part, told.fixed) },
  }));
  if (!first || hasKeptAnswer(run, whole) || (await consultant.findCached(whole))) return [whole];
  if (whole.look && (await consultant.workshop.divide(limit, whole.look.tree)).length === 0) {
    const lineup = await consultant.lineUp(run.agent(agent), 'review');
    const [choice] = isFailure(lineup) ? [] : lineup.choices;
    // No other model may take over, since it would have to read the whole.
    if (choice && choice.id === whole.look.modelId) return [{ ...whole, model: choice }];
  }
  run.note(`The change is too large for one call, so each review reads it in ${parts.length} parts.`);
  return [first, ...rest];
}

/** Stops at the first part that gives no answer. The model that took the first takes them all. */
async function askInOrder(consultant: Consultant, [first, ...rest]: Questions): Promise<Reading> {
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
    isCached: results.every((result) => result.kind === 'answer' && result.isCached),
    parts: first.assignment.part && { of: first.assignment.part.of, asked: results.length },
  };
}
