import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parse } from 'yaml';

export const PROJECT = fileURLToPath(new URL('../../..', import.meta.url));
export const ACTION = parse(readFileSync(join(PROJECT, 'action.yml'), 'utf8'));
export const PAGE = readFileSync(join(PROJECT, 'docs/ci.md'), 'utf8');

/** The YAML block of docs/ci.md that starts so, exactly as the page shows it. */
export function documented(start) {
  const blocks = [...PAGE.matchAll(/^```yaml\n(.*?)^```$/gms)].map(([, text]) => text);
  const block = blocks.find((text) => text.startsWith(start));
  if (!block) throw new Error(`docs/ci.md has no YAML block that starts with ${start}`);
  return block;
}

/** What a runner downloads of the action. It is not built. */
export function copyAction(folder) {
  for (const name of ['action.yml', 'action']) cpSync(join(PROJECT, name), join(folder, name), { recursive: true });
}

/** A STAND-IN for npm, which links what is installed and built already. test/integrations runs the real one. */
export function addNpmStandIn(box) {
  const script = `#!/bin/sh
echo "STAND-IN for npm $*"
case "$1 $2" in
  ci*) ln -s '${PROJECT}node_modules' node_modules ;;
  "run build") test -d node_modules && ln -s '${PROJECT}dist' dist ;;
  "install --global") ;;
  *) exit 1 ;;
esac
`;
  box.write({ [join(box.bin, 'npm')]: script }, 0o755);
}
