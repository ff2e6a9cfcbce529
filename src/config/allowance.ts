import { z } from 'zod';
import type { Allowance } from '../model/plan.ts';
import { parseShare, SHARE_FORMS } from '../model/share.ts';

export const reserveSchema = z.preprocess(
  (value) => (typeof value === 'number' || typeof value === 'string' ? parseShare(String(value)) : undefined),
  z.number(`expected ${SHARE_FORMS}`),
);

export const budgetSchema = z.strictObject({
  calls: z.int().min(0).optional(),
  tokens: z.int().min(0).optional(),
  minutes: z.number().min(0).optional(),
});

interface Layer {
  reserve?: number;
  budget?: z.infer<typeof budgetSchema>;
}

/** It is the user's quota, so a repository can spend less of it than they allow, never more. */
export function strictestAllowance(layers: readonly Layer[]): Allowance {
  const pick = (choose: typeof Math.min, read: (layer: Layer) => number | undefined): number | undefined => {
    const values = layers.flatMap((layer) => read(layer) ?? []);
    return values.length > 0 ? choose(...values) : undefined;
  };
  return {
    maxCalls: pick(Math.min, ({ budget }) => budget?.calls),
    maxTokens: pick(Math.min, ({ budget }) => budget?.tokens),
    maxMinutes: pick(Math.min, ({ budget }) => budget?.minutes),
    reserve: pick(Math.max, ({ reserve }) => reserve),
  };
}
