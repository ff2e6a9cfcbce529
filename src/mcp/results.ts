import type { CallToolResult } from '@modelcontextprotocol/server';
import { z } from 'zod';
import type { reportOf } from '../loop/history/summaries.ts';
import type { Problem } from '../model/error.ts';
import { problemSchema, type Verdict, verdictSchema } from '../model/outcome.ts';
import { REPORT_VERSION } from '../model/report.ts';
import { plainLine } from '../model/text.ts';
import { renderStrictJson, wellFormed } from '../report/json.ts';
import { createPaint } from '../report/paint.ts';
import { renderText } from '../report/text.ts';

/** A client may put each tool's schema before its model, so this leaves the rest of the report undescribed. */
export const resultSchema = z
  .looseObject({
    run: z.string().nullable(),
    state: z.enum(['running', 'killed', 'ended']),
    verdict: verdictSchema.describe('Only "pass" is clean. A run that has not ended is "paused".'),
    next: z.string().describe('What to do now.'),
    error: problemSchema.optional(),
  })
  .describe('Once a run is no longer going on, also all that `lapping show --format json` prints.');

type Standing = ReturnType<typeof reportOf> & { hasChangedSince?: boolean };

const NOT_CLEAN = 'This is not a pass.';
const FOR_THE_USER =
  "Suggestions name the command line's flags. Where a tool has no argument for one, as for --trust, show the user the message and have them run the command.";

const BY_VERDICT: Record<Exclude<Verdict, 'paused'>, string> = {
  pass: 'The run passed. Tell the user also what is open, was deferred or was not reviewed.',
  empty: 'There was no change, so nothing was reviewed. Check refRange and files, if you expected one.',
  error: `${NOT_CLEAN} Follow the suggestion. ${FOR_THE_USER}`,
  findings: `${NOT_CLEAN} Fix what is open and call resume_run, or tell the user why you did not.`,
  incomplete: `${NOT_CLEAN} Part of the review did not happen: tell the user which, and why. resume_run tries again.`,
  mutated: `${NOT_CLEAN} A reviewer changed its copy, and its answer was dropped. Tell the user.`,
};

function whatNext({ verdict, failOn, stopped, questions, undoneBy, hasChangedSince }: Standing): string {
  if (undoneBy) return 'This run has been undone, so its verdict no longer stands.';
  if (hasChangedSince) return 'The repository has changed since this run passed, and that has not been reviewed.';
  if (verdict === 'findings' && failOn)
    return `${NOT_CLEAN} Tell the user what is open. After any fixes, call review_code_changes again.`;
  if (verdict !== 'paused') return BY_VERDICT[verdict];
  if (stopped?.kind === 'fixer')
    return `${NOT_CLEAN} Make the smallest edits that do what the message asks, then call resume_run. decide_run dismisses a finding that is wrong.`;
  if (questions.length > 0)
    return `${NOT_CLEAN} Put each question to the user, with its choices, and pass their answers to decide_run.`;
  return `${NOT_CLEAN} Tell the user why the run stopped. resume_run goes on. ${FOR_THE_USER}`;
}

/** Some clients give their model the text, and others the data, so each says everything. */
function result(text: string, data: z.infer<typeof resultSchema>): CallToolResult {
  return {
    content: [{ type: 'text', text: wellFormed(`${text}\n${data.next}`) }],
    structuredContent: JSON.parse(renderStrictJson({ formatVersion: REPORT_VERSION, ...data })),
    isError: data.verdict === 'error',
  };
}

export function reportResult(report: Standing): CallToolResult {
  const { run, state, verdict, ...rest } = report;
  const text = `Run ${run}\n\n${renderText(report, createPaint(false))}`;
  return result(text, { run, state, verdict, next: whatNext(report), ...rest });
}

/** With no list of findings, since an empty one would read as clean. */
export function runningResult(run: string, progress: string | undefined): CallToolResult {
  const next = `${NOT_CLEAN} The run is still going on. Call get_run_status with run "${run}", and make no edit meanwhile.`;
  const text = `RUNNING: run ${run} has no verdict yet.${progress ? `\nLast: ${progress}` : ''}`;
  return result(text, { run, state: 'running', verdict: 'paused', next, progress });
}

export function errorResult(error: Problem): CallToolResult {
  const text = `ERROR: ${plainLine(error.message)}\n→ ${plainLine(error.suggestion)}`;
  return result(text, { run: null, state: 'ended', verdict: 'error', next: BY_VERDICT.error, error });
}
