import type { z } from 'zod';
import { type Failure, failure } from '../agent.ts';

/** Ends the exchange. Without a `fault` the program ended first, and how it ended says why. */
export class BrokenOff extends Error {
  constructor(readonly fault?: Failure) {
    super('The exchange with an agent broke off.');
  }
}

/** A message that cannot be read may have held a finding, or told of a refusal. */
export function readMessage<Shape>(value: unknown, schema: z.ZodType<Shape>): Shape {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  throw new BrokenOff(failure('malformed', 'it sent a message that does not follow the protocol'));
}
