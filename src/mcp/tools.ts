import type { ToolAnnotations } from '@modelcontextprotocol/server';
import { z } from 'zod';
import { LappingError } from '../model/error.ts';
import type { Start } from './start.ts';

/** What a call does before it waits for its run. */
export type Action = { start: Start } | { run: string | undefined; stops?: boolean };

export interface Tool<Input extends z.ZodObject = z.ZodObject> {
  title: string;
  description: string;
  annotations: ToolAnnotations;
  input: Input;
  act(input: z.infer<Input>): Action;
}

function tool<Input extends z.ZodObject>(definition: Tool<Input>): Tool {
  return definition;
}

// These become arguments of a program, which can be only so long and hold no NUL.
const text = z
  .string()
  .min(1)
  .max(20_000)
  .refine((value) => !value.includes('\0'), 'It must not hold a NUL character');
const texts = z.array(text).min(1).max(1000);
const amount = z.int().min(1).max(999_999_999);

const run = text.optional().describe("The run's id, from an earlier result. Default: the latest.");
const change = {
  refRange: text
    .optional()
    .describe(
      'Commits, as in "main..HEAD", or one ref for everything since it, uncommitted edits included. Default: the uncommitted work and the commits of this branch.',
    ),
  files: texts.optional().describe("Only these files and folders, from the repository's root."),
  goal: text.optional().describe('What the change is for, in a sentence.'),
  contract: z
    .string()
    .max(200_000)
    .optional()
    .describe(
      'In place of goal: Markdown with the headings Goal, In scope, Non-goals and Done when, from what the user asked for. Only Goal is required. Paths in its lists are enforced. It cannot name a command.',
    ),
  stages: texts.optional().describe('Only if the user asks: the reviewers, as in ["rules", "codex"].'),
};

function chooseChange(
  command: Start['command'],
  input: z.infer<z.ZodObject<typeof change>>,
  flags: Start['flags'],
): Action {
  const { refRange, files, goal, contract, stages } = input;
  if (refRange?.startsWith('-'))
    throw new LappingError(`"${refRange}" is not a ref or a range.`, 'Give refRange as in "main..HEAD" or "HEAD~3".');
  if (goal !== undefined && contract !== undefined)
    throw new LappingError('There is both a goal and a contract.', 'Leave goal out: the contract has its own.');
  const refs = refRange?.includes('..') ? { range: refRange } : { base: refRange };
  return {
    start: { command, flags: { ...refs, goal, stages: stages?.join(','), ...flags }, operands: files, contract },
  };
}

function resume(id: string | undefined, flags: Start['flags']): Action {
  return { start: { command: 'resume', flags, operands: id === undefined ? [] : [id] } };
}

const LONG = 'It may answer state "running" first: then call get_run_status.';
const WRITES = { readOnlyHint: false, destructiveHint: true, openWorldHint: true };

/** None has an argument for trust, settings or a command: those are the user's to give. */
export const TOOLS: Record<string, Tool> = {
  review_code_changes: tool({
    title: 'Review code changes',
    description: `Have other models review a change, and get their verified findings. It changes no file, index or branch. ${LONG}`,
    annotations: { readOnlyHint: true, openWorldHint: true },
    input: z.strictObject({
      ...change,
      maxFiles: amount.optional().describe('Review at most this many files. Any more make the verdict "incomplete".'),
    }),
    act: (input) => chooseChange('review', input, { 'max-files': input.maxFiles }),
  }),
  finish_code_changes: tool({
    title: 'Finish code changes',
    description: `Review a change, fix what fits its contract, and commit it if it passes. Make no edit while it runs. ${LONG}`,
    annotations: WRITES,
    input: z.strictObject({
      ...change,
      fixer: text
        .optional()
        .describe('"me" pauses for you to make the fixes. Default: an agent of lapping makes them.'),
      commit: z.boolean().optional().describe('False leaves everything uncommitted. Default: true.'),
      message: text.optional().describe("The commit's message. Default: a model drafts it."),
    }),
    act: ({ fixer, commit, message, ...input }) =>
      chooseChange('finish', input, { fixer, message, 'no-commit': commit === false }),
  }),
  resume_run: tool({
    title: 'Resume a run',
    description: `Go on with a run that did not pass: after your fixes, an interruption or a failure. ${LONG}`,
    annotations: WRITES,
    input: z.strictObject({
      run,
      skip: texts.optional().describe('Only if the user asks: stages to go on without.'),
      maxCalls: amount.optional().describe('Only if the user asks: a new budget of model calls.'),
      maxTokens: amount.optional().describe('Likewise, of tokens.'),
      maxMinutes: amount.optional().describe('Likewise, of minutes.'),
    }),
    act: ({ run: id, skip, maxCalls, maxTokens, maxMinutes }) =>
      resume(id, { skip, 'max-calls': maxCalls, 'max-tokens': maxTokens, 'max-minutes': maxMinutes }),
  }),
  decide_run: tool({
    title: "Answer a run's questions",
    description: `Pass on the user's answers to a run's questions, or dismiss or reopen a finding, and go on with the run. Each decision is recorded as yours. ${LONG}`,
    annotations: WRITES,
    input: z.strictObject({
      run,
      decisions: z
        .array(
          z.strictObject({
            id: z
              .string()
              .regex(/^\w{1,20}$/)
              .describe('Of the question or the finding, as in "F1".'),
            choice: z
              .string()
              .regex(/^[a-z]{1,20}$/)
              .describe(
                'One that the question offers, such as widen, stopgap or defer. For any finding, dismiss or reopen.',
              ),
            reason: text.optional().describe("For dismiss, where it is required; or the words of a build's answer."),
          }),
        )
        .min(1)
        .max(1000),
    }),
    act: ({ run: id, decisions }) =>
      resume(id, {
        decide: decisions.map((each) => `${each.id}=${each.choice}${each.reason ? `:${each.reason}` : ''}`),
      }),
  }),
  get_run_status: tool({
    title: "Get a run's status",
    description: 'Wait for a run to end, and get its report. Call it again for as long as state is "running".',
    annotations: { readOnlyHint: true, openWorldHint: false },
    input: z.strictObject({ run }),
    act: ({ run: id }) => ({ run: id }),
  }),
  stop_run: tool({
    title: 'Stop a run',
    description: 'Interrupt a run and end its agents. resume_run goes on from there.',
    annotations: { readOnlyHint: false, destructiveHint: false, idempotentHint: true, openWorldHint: false },
    input: z.strictObject({ run }),
    act: ({ run: id }) => ({ run: id, stops: true }),
  }),
};
