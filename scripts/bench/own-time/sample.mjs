// A made-up TypeScript service of any size, and an ordinary change to it.

const FILES_PER_FOLDER = 30;

function pathOf(file) {
  const folder = Math.floor(file / FILES_PER_FOLDER);
  return `src/area-${Math.floor(folder / FILES_PER_FOLDER)}/part-${folder}/orders-${file}.ts`;
}

const header = (file) => `import { type Order, OrderError } from '../../orders.ts';
import { formatCents } from '../../money.ts';

const PAGE_SIZE = ${10 + (file % 90)};
`;

const lookup = (name, fallback) => `
/** The open orders of one customer, newest first. */
export async function listOrders${name}(store: Map<string, Order[]>, customer: string, page = 0): Promise<string[]> {
  const orders = store.get(customer);
  if (!orders) throw new OrderError(\`No customer is called \${customer}.\`);
  const open = orders.filter((order) => order.status === 'open' && order.lines.length > 0);
  open.sort((first, second) => second.placedAt - first.placedAt);
  return open.slice(page * PAGE_SIZE, (page + 1) * PAGE_SIZE).map((order) => {
    // An order from before the migration has no total of its own.
    const cents = order.total ?? ${fallback};
    return \`\${order.id}: \${formatCents(cents)}\`;
  });
}
`;

const refund = (name) => `
/** What is owed for the lines that came back. */
export function refundFor${name}(order: Order, returned: readonly string[]): number {
  let cents = 0;
  for (const line of order.lines) {
    if (!returned.includes(line.id)) continue;
    if (line.isFinalSale) throw new OrderError(\`\${line.id} cannot be returned.\`);
    cents += line.cents * line.quantity;
  }
  return Math.min(cents, order.total ?? cents);
}
`;

const times = (count, write) => Array.from({ length: count }, (_, index) => write(index));

function source(file, { lookups, refunds = 0, fallback = '0' }) {
  return [
    header(file),
    ...times(lookups, (index) => lookup(`${file}x${index}`, index === 0 ? fallback : '0')),
    ...times(refunds, (index) => refund(`${file}x${index}`)),
  ].join('');
}

/**
 * `changed` of the files have about 120 lines, so that the rules must parse them. Each gets an edited line and `refunds`
 * new functions of 11 lines. The other files have about 30 lines.
 */
export function sampleChange({ files, changed, refunds = 2 }) {
  const stride = Math.floor(files / changed);
  const edited = new Set(times(changed, (index) => index * stride));
  const fallback = 'order.lines.reduce((sum, line) => sum + line.cents, 0)';
  return {
    committed: Object.fromEntries(
      times(files, (file) => [pathOf(file), source(file, { lookups: edited.has(file) ? 9 : 2 })]),
    ),
    change: Object.fromEntries(
      [...edited].map((file) => [pathOf(file), source(file, { lookups: 9, refunds, fallback })]),
    ),
  };
}
