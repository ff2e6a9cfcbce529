import type { FileOutcome } from '../../config/project-file.ts';
import type { InitAnswers } from '../../model/init-answers.ts';
import { EXIT_CODES, REPORT_VERSION } from '../../model/report.ts';
import { plainLine } from '../../model/text.ts';
import type { Paint } from '../../report/paint.ts';
import type { Format } from '../formats.ts';
import { printListing, underHeading } from '../listing.ts';
import { describeFiles, describeQuestions, describeSurvey } from './describe.ts';
import { QUESTIONS } from './questions.ts';
import type { Recommendation } from './recommend.ts';
import type { Survey } from './survey.ts';

export interface InitOutcome {
  status: 'done' | 'paused';
  found: Survey;
  recommendation: Recommendation;
  /** The person has seen the findings and the questions at the terminal. */
  wasAsked: boolean;
  answers: InitAnswers;
  files: FileOutcome[];
  trusted?: boolean;
  warnings: string[];
  next: string[];
}

export function printOutcome(format: Format, { recommendation, wasAsked, ...outcome }: InitOutcome): void {
  const { status, found, files, warnings, next } = outcome;
  const questions = QUESTIONS.map(({ id, text, flags, describe }) => ({
    id,
    text,
    flags,
    recommended: describe(recommendation.answers).join('; '),
    reason: recommendation.reasons[id],
  }));
  printListing(format, { formatVersion: REPORT_VERSION, ...outcome, questions }, (paint) =>
    layOut(
      wasAsked ? undefined : [describeSurvey(found, paint), describeQuestions(recommendation, paint)],
      { done: describeFiles(files), warnings, next },
      paint,
    ),
  );
  if (status === 'paused') process.exitCode = EXIT_CODES.paused;
}

/** `opening` is left out for someone who has just seen it with the questions. */
export function layOut(
  opening: string[][] | undefined,
  { done, warnings, next }: Record<'done' | 'warnings' | 'next', string[]>,
  paint: Paint,
): string[] {
  return [
    ...(opening ?? []),
    [...done, ...warnings.map((warning) => paint('yellow', plainLine(warning)))],
    underHeading([paint('bold', 'Next'), ...next.map(plainLine)]),
  ]
    .filter((lines) => lines.length > 0)
    .flatMap((lines, index) => (index > 0 || !opening ? ['', ...lines] : lines));
}
