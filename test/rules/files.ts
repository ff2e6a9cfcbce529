import { structuredPatch } from 'diff';
import { applyRules } from '../../src/rules/apply.ts';

export const DEFAULTS = { off: [], project: [] };

export function changed(path, before, text) {
  const { hunks } = structuredPatch('', '', before, text, '', '', { context: 3 });
  const patch = hunks.map(
    ({ oldStart, oldLines, newStart, newLines, lines }) =>
      `@@ -${oldLines === 0 ? 0 : oldStart},${oldLines} +${newStart},${newLines} @@\n${lines.join('\n')}\n`,
  );
  return { path, text, patch: patch.join(''), hunks };
}

/** The same change as `--patch` knows it. */
export function hunksOnly({ path, text, patch, hunks }) {
  const isKnown = (line) => hunks.some(({ newStart, newLines }) => line >= newStart && line < newStart + newLines);
  const lines = text.split('\n').map((line, index) => (isKnown(index + 1) ? line : ''));
  return { path, patch, text: lines.join('\n'), isPartial: true };
}

export async function linesHit(rule, file, rules = DEFAULTS) {
  const { hits } = await applyRules([file], rules);
  return hits.filter((hit) => hit.rule === rule).map(({ line }) => line);
}
