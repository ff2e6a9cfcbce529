import { VENDORS } from '../agents/registry.ts';
import { SealedSecrets } from '../journal/sealed.ts';
import { isSourcePath } from '../model/path-kinds.ts';
import { agentsOf } from '../model/plan.ts';
import { isSecret } from '../model/rule.ts';
import { reserveVariables } from '../process/environment.ts';
import { addKnownSecrets, mentionsSecret } from '../process/known-secrets.ts';
import { looksRandom } from '../rules/secret-shapes.ts';
import { findSecretSpans, type Span } from '../rules/secret-spans.ts';
import type { Run } from './run.ts';

/**
 * Tells this process what to keep to itself: the keys that agents are passed, the secrets in the run's commands, and
 * those in its diff. The last were waived, or are being removed, and a model may repeat them with nothing to know them by.
 */
export async function guardSecrets(run: Run): Promise<void> {
  const { plan, findings } = run.state;
  reserveVariables(Object.values(plan.agents).flatMap(({ passEnv = [] }) => passEnv.filter(mentionsSecret)));
  const serving = VENDORS.filter(({ name }) => agentsOf(plan).includes(name) && !plan.agents[name]?.command);
  reserveVariables(serving.flatMap(({ keyVariables = [] }) => keyVariables));
  addKnownSecrets(new SealedSecrets(run.journal.directory).secrets);
  const { files, unreviewedText } = await run.reviewable();
  const flagged = new Set(findings.filter(isSecret).map(({ file }) => file));
  for (const { path, patch } of [...files, ...unreviewedText.filter((file) => flagged.has(file.path))]) {
    const spans = await findSecretSpans(patch, { mayBeCode: isSourcePath(path) });
    // A development password on a line that was there before is often the name of the service, and all over the goal.
    const isWorthKnowing = ({ start, end }: Span): boolean =>
      patch[patch.lastIndexOf('\n', start) + 1] === '+' || looksRandom(patch.slice(start, end));
    addKnownSecrets(spans.filter(isWorthKnowing).map(({ start, end }) => patch.slice(start, end)));
  }
}
