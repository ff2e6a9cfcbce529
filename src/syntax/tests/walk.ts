import { kindOf } from '../nodes.ts';
import type { SyntaxNode } from '../parse.ts';
import {
  ALWAYS,
  type Block,
  type Dialect,
  type Mark,
  openBlock,
  soundsLikeAssertion,
  withoutLayout,
} from './outline.ts';
import { cannotFail } from './tautology.ts';

interface Place {
  block: Block;
  /** The condition of the nearest `if` in the block. */
  guard?: { condition: string };
  /** How many functions deep in the block. */
  closures: number;
  isMuted: boolean;
}

interface Progress {
  lastAssertion?: { code: string; guard: Place['guard'] };
  /** The conditions of the exits so far. They become skips once something is checked after them. */
  exits: string[];
}

const NEVER = /^\(?(false|False|0|None|null)\)?$|^\(?(false&&|Falseand)/;

/** The blocks of a file, itself first. Uses no recursion, since source can be nested to any depth. */
export function outlineTree(root: SyntaxNode, path: string, dialect: Dialect): Block[] {
  const file = openBlock({ kind: 'file', title: '', code: root.text() });
  const progress = new Map<Block, Progress>([[file, { exits: [] }]]);
  const pending: [SyntaxNode, Place][] = [[root, { block: file, closures: 1, isMuted: false }]];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const [node, outer] = next;
    const mark = dialect(node, kindOf(node), outer.block, path);
    const place = mark ? enter(node, mark, outer) : outer;
    const state = progress.get(place.block) ?? { exits: [] };
    progress.set(place.block, state);
    if (mark && !place.isMuted) record(mark, place, state);
    // A suite or a file that has been left early declares none of its later tests.
    if (place.block !== outer.block && place.block.kind !== 'helper')
      place.block.skips.push(...(progress.get(outer.block)?.exits.slice(0, 1) ?? []));
    const mutedId = mark?.muted?.id();
    for (const child of node.children().reverse())
      pending.push([child, mutedId !== undefined && child.id() === mutedId ? { ...place, isMuted: true } : place]);
  }
  return [...progress.keys()];
}

function enter(node: SyntaxNode, { opens, guard, isClosure }: Mark, outer: Place): Place {
  // A function declared in a test is a part of that test.
  if (opens && !(opens.kind === 'helper' && ['test', 'helper'].includes(outer.block.kind))) {
    const block = openBlock({ ...opens, parent: outer.block, code: opens.kind === 'test' ? node.text() : '' });
    if (outer.guard && opens.kind !== 'helper') block.skips.push(outer.isMuted ? ALWAYS : outer.guard.condition);
    return { block, closures: isClosure ? 1 : 0, isMuted: false };
  }
  if (isClosure) return { ...outer, closures: outer.closures + 1 };
  if (guard === undefined) return outer;
  const condition = withoutLayout(guard);
  return { ...outer, guard: { condition }, isMuted: outer.isMuted || NEVER.test(condition) };
}

function record(mark: Mark, { block, guard, closures }: Place, state: Progress): void {
  const condition = guard?.condition ?? ALWAYS;
  if (mark.skip !== undefined) block.skips.push(withoutLayout(mark.skip) || condition);
  const { list = '', entries = [] } = mark.excludes ?? {};
  for (const entry of entries) block.exclusions.push({ list, entry: withoutLayout(entry), condition });
  const isReal = mark.assertion !== undefined && !cannotFail(mark.assertion.operands);
  const code = isReal ? mark.assertion?.code : undefined;
  if (code) state.lastAssertion = { code, guard };
  if (mark.call) {
    const presumed = !mark.assertion && soundsLikeAssertion(mark.call) ? mark.call : undefined;
    block.calls.push({ name: mark.call, condition, assertion: code ? withoutLayout(code) : presumed });
  } else if (code) block.assertions.push(withoutLayout(code));
  const isCheck = mark.assertion || (mark.call && state.exits[0] === ALWAYS);
  if (isCheck) for (const exit of state.exits.splice(0)) block.skips.push(exit);
  if (mark.isExit && closures <= 1 && !followsFailure(guard, state)) state.exits.push(condition);
}

/** An exit is no skip in a branch that has just failed the test, or that an assertion has just ruled out. */
function followsFailure(guard: Place['guard'], { lastAssertion }: Progress): boolean {
  if (!guard || !lastAssertion) return false;
  const subject = /[A-Za-z_$][\w$]*/.exec(guard.condition)?.[0] ?? '';
  const isAboutSubject = !/^true$/i.test(subject) && lastAssertion.code.split(/[^\w$]+/).includes(subject);
  return lastAssertion.guard === guard || (subject !== '' && isAboutSubject);
}
