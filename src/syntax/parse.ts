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

type Parser = typeof import('@ast-grep/napi');

const BUILT_IN_GRAMMARS: readonly Grammar[] = ['TypeScript', 'Tsx', 'JavaScript'];

let registration: Promise<void> | undefined;

async function registerOtherGrammars(parser: Parser): Promise<void> {
  const [python, go, rust, java] = await Promise.all([
    import('@ast-grep/lang-python'),
    import('@ast-grep/lang-go'),
    import('@ast-grep/lang-rust'),
    import('@ast-grep/lang-java'),
  ]);
  // Only the first registration in a process counts, so all are made at once.
  parser.registerDynamicLanguage({ python: python.default, go: go.default, rust: rust.default, java: java.default });
}

let loading: Promise<Parser> | undefined;

/** The root of a file's syntax tree. The native parser and its grammars are loaded on first use, and it works on another thread. */
export async function parseSource(grammar: Grammar, text: string): Promise<SyntaxNode> {
  loading ??= import('@ast-grep/napi');
  const parser = await loading;
  if (!BUILT_IN_GRAMMARS.includes(grammar)) {
    registration ??= registerOtherGrammars(parser);
    await registration;
  }
  // The native memory of earlier trees is freed only between turns of the event loop.
  await setImmediate();
  return (await parser.parseAsync(grammar, withoutBom(text))).root();
}
