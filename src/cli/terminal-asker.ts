import { confirm, log, multiselect, select, text } from '@clack/prompts';
import type { Asker, ShownFix, StretchAnswer } from '../loop/asker.ts';
import { type BuildAnswer, type BuildChoice, type BuildQuestion, choicesOf } from '../model/build.ts';
import type { Problem } from '../model/error.ts';
import { type Finding, STRETCH_CHOICES, type StretchChoice } from '../model/finding.ts';
import type { Approval } from '../model/fix.ts';
import { SETTINGS_FILE } from '../model/path-kinds.ts';
import { describeChoices, describeStretch, recommend } from '../model/recommendation.ts';
import { count, listSome, plainLine, plainText, shorten } from '../model/text.ts';
import { paintPatch } from '../report/paint.ts';
import { awaitAnswer } from './await-answer.ts';
import { paintFor } from './output.ts';

const MAX_PATCH_LINES = 200;

const BUILD_HINTS: Record<BuildChoice, string> = {
  assume: 'go on with the assumption',
  answer: 'type your answer',
  approve: 'commit the plan and start on it',
  widen: 'let it in',
  defer: 'leave those files out, and tell the builder why',
  continue: 'more rounds, with a word from you if you wish',
  accept: 'take the work as it is',
  abandon: 'restore the tree, and keep the work as a patch',
};

function capitalised(word: string): string {
  return `${word.charAt(0).toUpperCase()}${word.slice(1)}`;
}

/** Puts the run's questions to the person at the terminal. Ctrl-C or Ctrl-D at a prompt interrupts the run. */
export class TerminalAsker implements Asker {
  private readonly paint = paintFor(process.stderr);
  private readonly common: { output: NodeJS.WriteStream; signal: AbortSignal };

  constructor(private readonly controller: AbortController) {
    this.common = { output: process.stderr, signal: controller.signal };
  }

  private answer<Value>(prompt: Promise<Value>): Promise<Exclude<Value, symbol>> {
    return awaitAnswer(prompt, this.controller);
  }

  trust(powers: string[]): Promise<boolean> {
    log.warn(
      [`This repository's ${SETTINGS_FILE} would:`, ...powers.map((power) => `- ${plainLine(power)}`)].join('\n'),
      this.common,
    );
    return this.answer(confirm({ ...this.common, message: 'Trust it, until it changes?', initialValue: false }));
  }

  purpose(): Promise<string> {
    return this.answer(text({ ...this.common, message: 'What is this change for? Every fix is held to your answer.' }));
  }

  async base(problem: Problem): Promise<string> {
    log.warn(plainLine(problem.message), this.common);
    return (
      await this.answer(text({ ...this.common, message: 'Which ref should it be reviewed against? (HEAD~1, for one)' }))
    ).trim();
  }

  untracked(paths: string[]): Promise<string[]> {
    const message = 'Which untracked files belong to this change? Your answer is remembered.';
    const options = paths.map((path) => ({ value: path, label: plainLine(path) }));
    return this.answer(
      multiselect({ ...this.common, message, options, initialValues: paths, required: false, maxItems: 15 }),
    );
  }

  check(command: string): Promise<boolean> {
    const message = plainLine(
      `Run \`${command}\` after each fix, and roll back a fix that breaks it? Your answer is remembered.`,
    );
    return this.answer(confirm({ ...this.common, message, initialValue: true }));
  }

  /** Everything is shown first, so that one key can answer a whole round. */
  async stretches(findings: Finding[]): Promise<StretchAnswer[]> {
    for (const finding of findings) {
      const { choice, why } = recommend(finding);
      this.showFixes([{ findings: [finding], patch: finding.standing.parked?.preview ?? '' }]);
      log.warn(
        `${plainLine(`Outside the contract: ${describeStretch(finding)}`)}\nRecommended: ${choice} (${why})`,
        this.common,
      );
    }
    if (findings.length > 1) {
      const hint = listSome(
        findings.map((finding) => `${finding.id} ${recommend(finding).choice}`),
        10,
      );
      const options = [
        { value: 'recommended', label: 'As recommended', hint },
        { value: 'defer', label: 'Defer them all', hint: 'leave them as follow-ups' },
        { value: 'each', label: 'Choose for each' },
      ];
      const message = `${findings.length} fixes outgrow the contract. What should happen?`;
      const way = await this.answer(select({ ...this.common, message, options }));
      if (way !== 'each') return findings.map((finding) => (way === 'defer' ? 'defer' : recommend(finding).choice));
    }
    const answers: StretchAnswer[] = [];
    for (const finding of findings) answers.push(await this.stretch(finding));
    return answers;
  }

  private async stretch(finding: Finding): Promise<StretchAnswer> {
    const hints = describeChoices(finding);
    const initialValue = recommend(finding).choice;
    const options = [
      ...STRETCH_CHOICES.map((value) => ({
        value,
        label: `${capitalised(value)}${value === initialValue ? ' (recommended)' : ''}`,
        hint: hints[value],
      })),
      ...(finding.standing.isByHand
        ? []
        : [{ value: 'dismiss' as const, label: 'Dismiss', hint: 'the finding is wrong, or does not matter' }]),
    ];
    const message = `The fix for ${finding.id} outgrows the contract. What should happen?`;
    const choice = await this.answer(
      select<StretchChoice | 'dismiss'>({ ...this.common, message, options, initialValue }),
    );
    if (choice !== 'dismiss') return choice;
    const validate = (reason = ''): string | undefined => (reason.trim() ? undefined : 'A reason is needed.');
    return { dismiss: await this.answer(text({ ...this.common, message: `Why dismiss ${finding.id}?`, validate })) };
  }

  async buildQuestion(asked: BuildQuestion): Promise<BuildAnswer | undefined> {
    const { text: question, summary, recommended } = asked;
    log.warn([question, ...summary].map(plainLine).join('\n'), this.common);
    const options = [
      ...choicesOf(asked).map((value) => ({ value, label: capitalised(value), hint: BUILD_HINTS[value] })),
      { value: 'later' as const, label: 'Decide later', hint: 'pause; you can edit meanwhile' },
    ];
    const choice = await this.answer(
      select<BuildChoice | 'later'>({
        ...this.common,
        message: 'What should happen?',
        options,
        initialValue: recommended,
      }),
    );
    if (choice === 'later') return undefined;
    if (choice !== 'answer' && choice !== 'continue') return { choice };
    const message =
      choice === 'answer' ? 'Your answer:' : 'Anything to tell the builder and the reviewer? (Enter for nothing)';
    const validate = (typed = ''): string | undefined =>
      typed.trim() || choice === 'continue' ? undefined : 'An answer is needed.';
    const typed = await this.answer(text({ ...this.common, message, validate }));
    return { choice, text: typed?.trim() || undefined };
  }

  commitBuild(patch: string, message: string): Promise<boolean> {
    this.showFixes([{ findings: [], patch }]);
    this.showMessage(message);
    return this.answer(confirm({ ...this.common, message: 'Commit it? (No leaves it in the working tree.)' }));
  }

  private showMessage(message: string): void {
    log.info(`${this.paint('bold', 'Commit message')}\n${plainText(message).trim()}`, this.common);
  }

  showFixes(fixes: ShownFix[]): void {
    for (const { findings, patch } of fixes) {
      const heading = findings.map(
        ({ id, severity, file, line, claim }) =>
          `${this.paint('bold', id)} ${severity} ${this.paint('cyan', plainLine(`${file}:${line}`))} ${plainLine(claim)}`,
      );
      const lines = patch ? paintPatch(patch, this.paint) : [];
      const rest =
        lines.length > MAX_PATCH_LINES ? [`… and ${count(lines.length - MAX_PATCH_LINES, 'more line')}`] : [];
      log.info([...heading, ...lines.slice(0, MAX_PATCH_LINES), ...rest].join('\n'), this.common);
    }
  }

  async approval(
    fixes: ShownFix[],
    message: string,
    problem?: string,
  ): Promise<{ choice: Approval['choice']; dropped: number[] }> {
    if (problem) log.warn(plainLine(problem), this.common);
    else this.showMessage(message);
    const hasFixes = fixes.length > 0;
    const options: { value: Approval['choice']; label: string; hint: string }[] = [
      { value: 'commit', label: 'Commit', hint: hasFixes ? 'the change with every fix' : 'the change' },
      ...(hasFixes ? [{ value: 'pick' as const, label: 'Pick', hint: 'choose the fixes to keep, then commit' }] : []),
      { value: 'leave', label: 'Leave', hint: 'keep it all in the working tree, uncommitted' },
      ...(hasFixes
        ? [
            {
              value: 'discard' as const,
              label: 'Discard',
              hint: 'take the fixes back; your own change stays, uncommitted',
            },
          ]
        : []),
    ];
    const question = hasFixes
      ? `Commit the change with ${count(fixes.length, 'fix', 'fixes')}?`
      : 'Nothing was changed. Commit it?';
    const choice = await this.answer(select<Approval['choice']>({ ...this.common, message: question, options }));
    const all = fixes.map((_, index) => index);
    if (choice !== 'pick') return { choice, dropped: choice === 'discard' ? all : [] };
    const labels = fixes.map(({ findings }, value) => ({
      value,
      label: shorten(plainLine(findings.map(({ id, claim }) => `${id} ${claim}`).join(' + ')), 100),
    }));
    const kept = await this.answer(
      multiselect({
        ...this.common,
        message: 'Keep which fixes?',
        options: labels,
        initialValues: all,
        required: false,
      }),
    );
    return { choice, dropped: all.filter((index) => !kept.includes(index)) };
  }
}
