import { z } from 'zod';
import type { Role } from '../model/call.ts';
import { FIX_CHECKS, SCOPES, severitySchema, TRUTHS } from '../model/finding.ts';

export const FILE_ACTIONS = ['delete', 'rename', 'make-executable', 'make-plain'] as const;

const strings = z.array(z.string());

// What vendors are asked for. Strict structured output wants every key present, so optional ones are nullable.
const SHAPES: Record<Role, z.ZodType> = {
  review: z.object({
    findings: z.array(
      z.object({
        file: z.string(),
        line: z.number(),
        endLine: z.number().nullable(),
        severity: severitySchema,
        category: z.string().nullable(),
        claim: z.string(),
        evidence: z.string().nullable(),
        fix: z.string().nullable(),
      }),
    ),
  }),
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
    declined: z.array(z.object({ id: z.string(), reason: z.string() })),
    edits: z.array(z.object({ id: z.string(), files: strings })).nullable(),
    operations: z
      .array(z.object({ action: z.enum(FILE_ACTIONS), path: z.string(), to: z.string().nullable() }))
      .nullable(),
  }),
  contract: z.object({ goal: z.string().nullable(), inScope: strings, nonGoals: strings, doneWhen: strings }),
  message: z.object({ subject: z.string(), body: z.string().nullable() }),
};

/**
 * The JSON Schema of a role's answer. Unless `isStrict`, nullable keys may be left out, which spares a
 * CLI that validates the answer itself from asking again over a missing null.
 */
export function answerSchema(role: Role, { isStrict }: { isStrict: boolean }): object {
  // Claude Code rejects a schema that names its draft.
  const { $schema: _draft, ...schema } = z.toJSONSchema(SHAPES[role], {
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
