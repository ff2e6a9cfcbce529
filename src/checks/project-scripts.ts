import { z } from 'zod';
import { parseJson } from '../model/json.ts';

const manifestSchema = z.object({
  scripts: z.record(z.string(), z.unknown()).catch({}),
  packageManager: z.string().optional().catch(undefined),
});
export type Manifest = z.infer<typeof manifestSchema>;

const WATCHES =
  /--watch(All|-all)?(?![\w-]|[= ]false)|\b(nodemon|watchexec|chokidar|onchange|entr|ptw|esw)\b|(^|\s)(cargo|vitest) (watch|dev)\b|\b(tsc|mocha|ava|vitest)\b.* -w(\s|$)/;
const REWRITES = [
  /--(fix(-only)?|write|apply(-unsafe)?|in-place|auto-?correct(-all)?)(?![\w-]|[= ]false)/,
  /\b(prettier|gofmt|gofumpt|goimports|shfmt)\b.* -l?w(\s|$)|\brubocop\b.* -[aA](\s|$)/,
  // These write unless they are told to check.
  /(^|[\s/])(black|isort|(ruff|dotnet) format|(cargo|deno|go|dprint|terraform) fmt|rustfmt|oxfmt)(?![\w-])(?!.*(-check|--diff|--verify))/,
  /\b(lint-staged|pre-commit run|go mod tidy)\b/,
];

export function readManifest(text: string): Manifest {
  return parseJson(text, manifestSchema) ?? { scripts: {} };
}

/** A check runs in the user's tree after every fix, so it has to end, and to leave the files as they are. */
export function isFitForCheck(commands: readonly string[]): boolean {
  const parts = commands.flatMap((command) => command.split(/[;&|\n]/));
  return parts.length > 0 && !parts.some((part) => [WATCHES, ...REWRITES].some((pattern) => pattern.test(part)));
}

/** A script's command, with those of the scripts that it starts. Empty if there is no such script. */
export function scriptCommands({ scripts }: Manifest, name: string): string[] {
  const commandOf = (script: string): string => (typeof scripts[script] === 'string' ? scripts[script].trim() : '');
  if (commandOf(name) === '') return [];
  const startedBy = (script: string): string[] => {
    const words = [
      ...commandOf(script).matchAll(/\b(?:npm|pnpm|yarn|bun|run-[sp]|npm-run-all2?|concurrently)\b([^;&|]*)/g),
    ]
      .flatMap(([, rest = '']) => rest.split(/[\s"']+/))
      .map((word) => word.replace(/^(npm|pnpm|yarn|bun):/, ''));
    const isNamed = (other: string): boolean =>
      words.some((word) => word === other || (word.includes('*') && other.startsWith(word.split('*')[0] ?? '')));
    return [`pre${script}`, `post${script}`, ...Object.keys(scripts).filter(isNamed)];
  };
  return reach(name, (script) => (commandOf(script) ? startedBy(script) : [])).map(commandOf);
}

/** A target's recipe, with those of the targets that it needs or starts. Empty if there is no such target. */
export function recipeCommands(makefile: string, name: string): string[] {
  const text = makefile.replaceAll('\r\n', '\n').replaceAll('\\\n', ' ');
  const rules = [...text.matchAll(/^([^\s:=#][^:=#\n]*):(?!:?=)(.*(?:\n(?:[\t#].*|$))*)/gm)];
  const bodiesOf = (target: string): string[] =>
    rules.flatMap(([, targets = '', body = '']) =>
      targets.split(/\s+/).includes(target) ? body.replace(/(^|\s)#.*/g, '') : [],
    );
  const neededBy = (target: string): string[] =>
    bodiesOf(target)
      .flatMap((body) => body.split('\n').filter((line, index) => index === 0 || /\bmake\b/i.test(line)))
      .flatMap((line) => line.split(/\s+/));
  return reach(name, neededBy).flatMap(bodiesOf);
}

function reach(start: string, next: (name: string) => string[]): string[] {
  const names = new Set([start]);
  for (const name of names) for (const other of next(name)) names.add(other);
  return [...names];
}
