import { z } from 'zod';

export const contractSchema = z.object({
  goal: z.string(),
  inScope: z.array(z.string()),
  nonGoals: z.array(z.string()),
  doneWhen: z.array(z.string()),
});
export type Contract = z.infer<typeof contractSchema>;

export const contractSourceSchema = z.enum([
  'file',
  'goal',
  'earlier-run',
  'commits',
  'issue',
  'pull-request',
  'draft',
  'asked',
  'requirement',
  'plan',
]);
export type ContractSource = z.infer<typeof contractSourceSchema>;

export function contractForGoal(goal: string): Contract {
  return { goal: goal.trim(), inScope: [], nonGoals: [], doneWhen: [] };
}
