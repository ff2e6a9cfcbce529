import { startRun } from '../../loop/engine.ts';
import type { ChangeOptions } from '../options.ts';
import { createPlan } from '../plan.ts';
import { printRun } from '../print-run.ts';
import { withSession } from '../session.ts';

export async function finish(options: ChangeOptions, paths: string[]): Promise<void> {
  const result = await withSession(options, async (session) => {
    const plan = await createPlan('finish', options, paths, session);
    return startRun(session.repository, plan, session.host);
  });
  if (result) await printRun(result, options);
}
