import { setImmediate } from 'node:timers/promises';
import type { SgNode } from '@ast-grep/napi';
import { withoutBom } from '../model/text.ts';

export type Grammar = 'TypeScript' | 'Tsx' | 'JavaScript' | 'python' | 'go' | 'rust' | 'java';
export type SyntaxNode = SgNode;

const GRAMMARS: [RegExp, Grammar][] = [
  [/\.[cm]?ts$/, 'TypeScript'],
  [/\.tsx$/, 'Tsx'],
  [/\.([cm]?js|jsx)$/, 'JavaScript'],
  [/\.pyi?$/, 'python'],
  [/\.go$/, 'go'],
  [/\.rs$/, 'rust'],
  [/\.java$/, 'java'],
];

export function grammarOf(path: string): Grammar | undefined {
  return GRAMMARS.find(([pattern]) => pattern.test(path))?.[1];
}

let loading: Promise<typeof import('@ast-grep/napi')> | undefined;

async function loadParser(): Promise<typeof import('@ast-grep/napi')> {
  const [parser, python, go, rust, java] = await Promise.all([
    import('@ast-grep/napi'),
    import('@ast-grep/lang-python'),
    import('@ast-grep/lang-go'),
    import('@ast-grep/lang-rust'),
    import('@ast-grep/lang-java'),
  ]);
  // Only the first registration in a process counts, so all are made at once.
  parser.registerDynamicLanguage({ python: python.default, go: go.default, rust: rust.default, java: java.default });
  return parser;
}

/** The root of a file's syntax tree. The native parser is loaded on first use. */
export async function parseSource(grammar: Grammar, text: string): Promise<SyntaxNode> {
  loading ??= loadParser();
  // The native memory of earlier trees is freed only between turns of the event loop.
  await setImmediate();
  return (await loading).parse(grammar, withoutBom(text)).root();
}
