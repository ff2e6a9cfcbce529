/** The demo's repository: what is committed, and the uncommitted change on top of it. */
export const committed = {
  'package.json': '{ "name": "shop", "type": "module" }\n',
  'AGENTS.md': 'Prices are whole cents. Never return a fraction of a cent.\n',
  'src/cart.js': `export function total(items) {
  return items.reduce((sum, item) => sum + item.cents * item.quantity, 0);
}
`,
  'src/receipt.js': `import { total } from './cart.js';

export function receipt(items) {
  return \`Total: \${(total(items) / 100).toFixed(2)}\`;
}
`,
};

export const change = {
  'src/cart.js': `const CODES = new Map([['WELCOME', 15]]);

export function total(items, code) {
  const cents = items.reduce((sum, item) => sum + item.cents * item.quantity, 0);
  const percent = CODES.get(code) ?? 0;
  return cents * (1 - percent / 100);
}
`,
};
