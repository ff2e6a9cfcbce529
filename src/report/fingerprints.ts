import type { Finding } from '../model/finding.ts';
import { SECRET_RULE } from '../model/rule.ts';
import { sha256 } from '../model/text.ts';

/** By id. Neither the line's number nor a model's wording goes in, since both change while the problem stays. */
export function fingerprintsOf(findings: readonly Finding[]): Map<string, string> {
  const twins = new Map<string, number>();
  const inOrder = findings.toSorted(
    (first, second) =>
      first.line - second.line || Number(first.claim > second.claim) - Number(first.claim < second.claim),
  );
  return new Map(
    inOrder.map(({ id, file, rule, category, anchor }) => {
      // The hash of a line with a short password on it could be guessed at.
      const key = JSON.stringify([file, rule ?? null, rule ? null : category, rule === SECRET_RULE ? '' : anchor]);
      const occurrence = (twins.get(key) ?? 0) + 1;
      twins.set(key, occurrence);
      return [id, sha256(`${key} ${occurrence}`).slice(0, 32)];
    }),
  );
}
