import { join, resolve } from 'node:path';
import type { AgentRequest, Answer } from './agent.ts';
import { wasGiven } from './launch.ts';

export interface Denial {
  tool: string;
  /** As the agent wrote it from `cwd`. Empty where the tool names none. */
  path: string;
  isRead: boolean;
}

/** A refused read of something that the agent was given blocks the round. Any other refusal is a note. */
export function sortDenials(
  denials: readonly Denial[],
  cwd: string,
  request: AgentRequest,
): Pick<Answer, 'deniedReads' | 'notes'> {
  const blocking = denials.filter(({ isRead, path }) => isRead && isNeeded(path, cwd, request));
  return {
    deniedReads: blocking.map(({ path }) => path),
    notes: denials
      .filter((denial) => !blocking.includes(denial))
      .map(({ tool, path }) => `was denied ${tool}${path && ` on ${path}`}`),
  };
}

/** CLIs are kept from `.env` files. That blocks a review only when the file is part of the change. */
function isNeeded(path: string, cwd: string, request: AgentRequest): boolean {
  if (!/\.env(\.|$)/.test(path)) return wasGiven(path, cwd, request);
  return request.files.some((file) => join(request.copy, file) === resolve(cwd, path));
}
