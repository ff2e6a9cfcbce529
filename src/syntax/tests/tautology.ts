import { withoutLayout } from './outline.ts';

const LITERALS = /"[^"]*"|'[^']*'|\b(?:true|True|null|None|nil|undefined|not|is|in|and|or|\d[\w.]*)\b/g;
const FALSE = /\b(false|False)\b/g;

/** Whether an assertion holds whatever the code does. With no operands it is an outright failure, which counts. */
export function cannotFail(operands: readonly string[]): boolean {
  const [first, second] = operands.map(withoutLayout);
  if (first === undefined) return false;
  if (first === second || /(\bor True|\|\| ?true)$|^(True or|true ?\|\|)/.test(operands[0] ?? '')) return true;
  // A call can give another value each time, so only plain names are sure to equal themselves.
  const [left, right, ...rest] = (operands[0] ?? '').split(/===?| is /).map(withoutLayout);
  if (left === right && rest.length === 0 && !first.includes('(')) return true;
  // `assert False` marks a line that must not be reached.
  if (/^(false|False|0)$/.test(first) && (second === undefined || second.startsWith('"'))) return false;
  return operands.every((operand) => !/[\p{L}_$]/u.test(operand.replace(LITERALS, '').replace(FALSE, '')));
}
