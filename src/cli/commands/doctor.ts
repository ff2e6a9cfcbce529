import { existsSync, realpathSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { userSettingsFile } from '../../config/user-files.ts';
import { type DoctorRequest, diagnose } from '../../loop/doctor/diagnose.ts';
import { refuseInsideAgent } from '../../loop/nesting.ts';
import { SETTINGS_FILE } from '../../model/path-kinds.ts';
import { EXIT_CODES, INTERRUPT_EXIT_CODE } from '../../model/report.ts';
import { onInterrupt } from '../../process/interrupts.ts';
import { describeDiagnosis } from '../../report/diagnosis.ts';
import { printListing } from '../listing.ts';
import type { ChangeOptions } from '../options.ts';
import { isTerminal } from '../output.ts';
import { createPlan } from '../plan.ts';
import { refuseWindows, startDirectory } from '../session.ts';

/** Timers overflow past 24 days. */
const LONGEST_QUERY_SECONDS = 3600;

type DoctorOptions = Pick<ChangeOptions, 'C' | 'format' | 'config' | 'stages'> & { timeout: number };

/** It needs no repository. Outside one, the folder that it starts in stands for the root. */
export async function doctor(options: DoctorOptions): Promise<void> {
  refuseInsideAgent();
  refuseWindows();
  const directory = realpathSync(startDirectory(options));
  const makePlan: DoctorRequest['makePlan'] = async (found) => {
    const repository = found ?? { root: directory, prefix: '', commonDir: directory };
    const own = options.config ? resolve(directory, options.config) : join(repository.root, SETTINGS_FILE);
    const plan = await createPlan('finish', options, [], { repository, host: {} });
    return { plan, files: [userSettingsFile(), own].filter((file) => existsSync(file)) };
  };
  const controller = new AbortController();
  onInterrupt(() => controller.abort());
  if (isTerminal(process.stderr)) process.stderr.write('Asking the agent CLIs. No model is called.\n\n');
  try {
    const querySeconds = Math.min(options.timeout, LONGEST_QUERY_SECONDS);
    const diagnosis = await diagnose({ directory, makePlan, querySeconds, signal: controller.signal });
    controller.signal.throwIfAborted();
    printListing(options.format, diagnosis, (paint) => describeDiagnosis(diagnosis, paint));
    process.exitCode = diagnosis.verdict === 'ready' ? EXIT_CODES.pass : EXIT_CODES[diagnosis.verdict];
  } catch (error) {
    if (!controller.signal.aborted) throw error;
    process.stderr.write('Interrupted.\n');
    process.exitCode = INTERRUPT_EXIT_CODE;
  }
}
