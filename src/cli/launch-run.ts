import type { Journal } from '../journal/journal.ts';
import { startRun } from '../loop/engine.ts';
import { LappingError } from '../model/error.ts';
import type { Plan } from '../model/plan.ts';
import { isPlain } from './formats.ts';
import type { ChangeOptions } from './options.ts';
import { printRun } from './print-run.ts';
import { type Session, withSession } from './session.ts';

/** Plans a run and starts it, or with `--dry-run` only says what it would cost. */
export async function launchRun(
  options: ChangeOptions,
  makePlan: (session: Session) => Promise<{ plan: Plan; journal?: Journal }>,
): Promise<void> {
  if (!options.dryRun) {
    const result = await withSession(options, async (session) => {
      const { plan, journal } = await makePlan(session);
      return startRun(session.repository, plan, session.host, journal);
    });
    return result && printRun(result, options);
  }
  if (!isPlain(options.format)) {
    throw new LappingError(
      `--dry-run has no report to print as ${options.format}.`,
      'It takes --format text, json or markdown.',
    );
  }
  const [{ dryRun }, { describeForecast }, { printListing }] = await Promise.all([
    import('../loop/dry-run.ts'),
    import('../report/forecast.ts'),
    import('./listing.ts'),
  ]);
  const forecast = await withSession(options, async (session) => {
    const { plan, journal } = await makePlan(session);
    return dryRun(session.repository, plan, session.host, journal);
  });
  if (forecast) printListing(options.format, forecast, (paint) => describeForecast(forecast, paint));
}
