import { log, multiselect, select, text } from '@clack/prompts';
import { VENDORS } from '../../agents/registry.ts';
import { RISKY_TOPICS } from '../../model/build-plan.ts';
import { type InitAnswers, MERGERS, PULL_REQUEST_LEVELS } from '../../model/init-answers.ts';
import { withForwardSlashes } from '../../model/paths.ts';
import type { Seat } from '../../model/seat.ts';
import { plainLine, unique } from '../../model/text.ts';
import { awaitAnswer } from '../await-answer.ts';
import { paintFor } from '../output.ts';
import { type CurrentSettings, canSetModel } from './current-settings.ts';
import { describeQuestions, describeSurvey } from './describe.ts';
import { MAX_ENTRY_LENGTH, splitAtCommas } from './flags.ts';
import { MERGER_WORDS, PULL_REQUEST_WORDS, QUESTIONS, type QuestionId } from './questions.ts';
import type { Recommendation } from './recommend.ts';
import { availableAgents, type Survey } from './survey.ts';

interface Choice<Value> {
  value: Value;
  label: string;
}

/** Puts the questions of `init` to the person at the terminal. Ctrl-C or Ctrl-D at a prompt aborts `controller`. */
export class Interview {
  private readonly common: { output: NodeJS.WriteStream; signal: AbortSignal };

  constructor(
    private readonly controller: AbortController,
    private readonly found: Survey,
    private readonly settings: CurrentSettings,
  ) {
    this.common = { output: process.stderr, signal: controller.signal };
  }

  /** Everything is shown first, so that one key can answer it all. */
  async ask(recommendation: Recommendation, powers: readonly string[]): Promise<InitAnswers> {
    const paint = paintFor(process.stderr);
    log.info(describeSurvey(this.found, paint).join('\n'), this.common);
    log.info(describeQuestions(recommendation, paint).join('\n'), this.common);
    if (powers.length > 0)
      log.warn(
        ['If you go on, lapping may:', ...powers.map((power) => `- ${plainLine(power)}`)].join('\n'),
        this.common,
      );
    const way = await this.choose('Take these answers?', 'all', [
      { value: 'all', label: 'Take them all' },
      { value: 'some', label: 'Change some' },
    ]);
    let { answers } = recommendation;
    if (way === 'all') return answers;
    const options = QUESTIONS.map(({ id, text }, index) => ({ value: id, label: `${index + 1}. ${text}` }));
    const chosen = await this.answer(
      multiselect({ ...this.common, message: 'Change which?', options, required: false }),
    );
    for (const { id } of QUESTIONS)
      if (chosen.includes(id)) answers = { ...answers, ...(await this.change(id, answers)) };
    return answers;
  }

  private async change(id: QuestionId, answers: InitAnswers): Promise<Partial<InitAnswers>> {
    switch (id) {
      case 'models': {
        const builder = await this.seat('Which agent builds?', answers.builder);
        return { builder, reviewer: await this.seat('Which agent reviews?', answers.reviewer, builder) };
      }
      case 'pullRequests':
        return this.policy(answers);
      case 'merging': {
        const choices = MERGERS.map((value) => ({ value, label: MERGER_WORDS[value] }));
        return { mergeBy: await this.choose("Who merges a step's branch?", answers.mergeBy, choices) };
      }
      case 'blockers':
        return { blockers: await this.list('blocker', answers.blockers, (line) => [line]) };
      case 'private': {
        const globs = await this.list('private folder or glob', answers.private, splitAtCommas);
        return { private: globs.map(withForwardSlashes) };
      }
      case 'tester': {
        // A repository cannot take the user's own tester away.
        const none = this.settings.user.tester ? [] : [{ value: '', label: 'none' }];
        const tester = await this.choose('Which agent tests?', answers.tester ?? '', [...none, ...this.agents()]);
        return { tester: tester || null };
      }
    }
  }

  private agents(): Choice<string>[] {
    const available = availableAgents(this.found);
    return unique([...available, ...VENDORS.map(({ name }) => name)]).map((value) => ({
      value,
      label: available.includes(value) ? value : `${value} (not installed)`,
    }));
  }

  private async seat(message: string, before: Seat, other?: Seat): Promise<Seat> {
    const agent = await this.choose(message, before.agent, this.agents());
    if (agent === other?.agent) return other;
    const { command, model: set } = this.settings.merged.agents?.[agent] ?? {};
    const model = agent === before.agent ? before.model : set;
    if (command || !canSetModel(this.settings, agent)) return { agent, model };
    const typed = await this.line(`Which model for ${agent}? Empty leaves that to lapping.`, model);
    return { agent, model: typed || this.settings.user.agents?.[agent]?.model };
  }

  private async policy({ branchFor, pullRequests }: InitAnswers): Promise<Partial<InitAnswers>> {
    const steps = await this.choose('Which steps go on a branch?', Array.isArray(branchFor) ? 'some' : branchFor, [
      { value: 'some', label: 'those that touch certain topics or files' },
      { value: 'always', label: 'every step' },
      { value: 'never', label: 'none' },
    ]);
    if (steps === 'never') return { branchFor: steps, pullRequests: 'text' };
    const topics = Array.isArray(branchFor) ? branchFor : RISKY_TOPICS;
    const levels = PULL_REQUEST_LEVELS.map((value) => ({ value, label: PULL_REQUEST_WORDS[value] }));
    return {
      branchFor: steps === 'always' ? steps : await this.list('topic, word or glob', topics, splitAtCommas),
      pullRequests: await this.choose('What does lapping do once such a step has passed?', pullRequests, levels),
    };
  }

  private async list(noun: string, before: string[], split: (line: string) => string[]): Promise<string[]> {
    const options = before.map((value) => ({ value, label: plainLine(value) }));
    const keeping = {
      ...this.common,
      message: 'Keep which of these?',
      options,
      initialValues: before,
      required: false,
    };
    const kept = before.length > 0 ? await this.answer(multiselect(keeping)) : [];
    const entries = before.filter((entry) => kept.includes(entry));
    for (;;) {
      const line = await this.line(`Add a ${noun}, or press Enter to go on.`);
      if (line === '') return unique(entries.filter(Boolean));
      entries.push(...split(line).map((entry) => entry.trim()));
    }
  }

  private async line(message: string, initial = ''): Promise<string> {
    const validate = (value = ''): string | undefined =>
      value.length > MAX_ENTRY_LENGTH ? `At most ${MAX_ENTRY_LENGTH} characters.` : undefined;
    return (await this.answer(text({ ...this.common, message, initialValue: plainLine(initial), validate }))).trim();
  }

  private async choose<Value extends string>(
    message: string,
    initial: Value,
    choices: Choice<Value>[],
  ): Promise<Value> {
    const prompt = select<string>({ ...this.common, message, options: choices, initialValue: initial });
    return (await this.answer(prompt)) as Value;
  }

  private answer<Value>(prompt: Promise<Value>): Promise<Exclude<Value, symbol>> {
    return awaitAnswer(prompt, this.controller);
  }
}
