import { z } from 'zod';
import type { Role } from '../model/call.ts';
import { FIX_CHECKS, SCOPES, severitySchema, TRUTHS } from '../model/finding.ts';
import type { AgentRequest } from './agent.ts';

export const FILE_ACTIONS = ['delete', 'rename', 'make-executable', 'make-plain'] as const;

const strings = z.array(z.string());

const claim = z.object({
  file: z.string(),
  line: z.number(),
  endLine: z.number().nullable(),
  severity: severitySchema,
  category: z.string().nullable(),
  claim: z.string(),
  evidence: z.string().nullable(),
  fix: z.string().nullable(),
});
const declined = z.array(z.object({ id: z.string(), reason: z.string() }));
const operations = z
  .array(z.object({ action: z.enum(FILE_ACTIONS), path: z.string(), to: z.string().nullable() }))
  .nullable();

// What vendors are asked for. Strict structured output wants every key present, so optional ones are nullable.
const SHAPES: Record<Exclude<Role, 'grade'>, z.ZodType> = {
  review: z.object({ findings: z.array(claim) }),
  verify: z.object({
    verdicts: z.array(
      z.object({
        id: z.string(),
        reason: z.string(),
        verdict: z.enum(TRUTHS),
        scope: z.enum(SCOPES),
        severity: severitySchema.nullable(),
      }),
    ),
  }),
  refine: z.object({
    fixes: z.array(
      z.object({ id: z.string(), reason: z.string(), status: z.enum(FIX_CHECKS), fix: z.string().nullable() }),
    ),
  }),
  fix: z.object({
    fixed: strings,
    declined,
    edits: z.array(z.object({ id: z.string(), files: strings })).nullable(),
    operations,
  }),
  contract: z.object({ goal: z.string().nullable(), inScope: strings, nonGoals: strings, doneWhen: strings }),
  message: z.object({ subject: z.string(), body: z.string().nullable() }),
  plan: z.object({ steps: z.array(z.object({ title: z.string(), details: z.string() })) }),
  criteria: z.object({
    restatement: z.string(),
    criteria: strings,
    nonGoals: strings,
    fixesBug: z.boolean(),
    topics: strings,
    question: z.string().nullable(),
    assumption: z.string().nullable(),
  }),
  build: z.object({ summary: z.string(), fixed: strings, declined, operations }),
  test: z.object({ findings: z.array(claim) }),
};

/** The findings come first, so that a model scores what it has found. */
function gradeShape(axes: readonly string[]): z.ZodType {
  return z.object({
    findings: z.array(claim.extend({ repeats: z.string().nullable() })),
    scores: z.object(Object.fromEntries(axes.map((axis) => [axis, z.number()]))).nullable(),
    stop: z.string().nullable(),
    refused: z.string().nullable(),
  });
}

/**
 * The JSON Schema of a role's answer. Unless `isStrict`, nullable keys may be left out, which spares a
 * CLI that validates the answer itself from asking again over a missing null.
 */
export function answerSchema(
  { role, axes = [] }: Pick<AgentRequest, 'role' | 'axes'>,
  { isStrict }: { isStrict: boolean },
): object {
  // Claude Code rejects a schema that names its draft.
  const { $schema: _draft, ...schema } = z.toJSONSchema(role === 'grade' ? gradeShape(axes) : SHAPES[role], {
    target: 'draft-7',
    override: ({ zodSchema, jsonSchema }) => {
      if (isStrict || !(zodSchema instanceof z.ZodObject)) return;
      jsonSchema.required = Object.keys(zodSchema.shape).filter(
        (key) => !(zodSchema.shape[key] instanceof z.ZodNullable),
      );
    },
  });
  return schema;
}
