import { detectTestCommand } from '../../checks/detect.ts';
import { readMemory, remember } from '../../journal/memory.ts';
import type { Run } from '../run.ts';

/** With no check named anywhere, the project's test command is offered once, and the answer holds for later runs. */
export async function offerCheckStep(run: Run): Promise<void> {
  const command = detectTestCommand(run.repository.root);
  const isTaken = command !== undefined && (await isWanted(run, command));
  run.emit({ type: 'check-offered', taken: isTaken ? { run: command } : undefined });
}

async function isWanted(run: Run, command: string): Promise<boolean> {
  const { gitDir } = run.repository;
  const { checksTaken, checksDeclined } = readMemory(gitDir);
  if (checksTaken.includes(command)) return true;
  if (checksDeclined.includes(command) || !run.asker) return false;
  const isTaken = await run.asker.check(command);
  remember(gitDir, isTaken ? 'checksTaken' : 'checksDeclined', [command]);
  return isTaken;
}
