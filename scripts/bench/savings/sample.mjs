// A made-up project, a change to it, and the flaws that can be planted in that change.

export const GOAL = 'Price orders by region';

/** In order, with lapping's default caps for OpenCode, Codex and Claude Code. */
export const STAGES = [
  { agent: 'cheap', rounds: 2 },
  { agent: 'frontier-a', rounds: 3 },
  { agent: 'frontier-b', rounds: 2 },
];
export const FRONTIER = ['frontier-a', 'frontier-b'];
export const VERIFIER = 'frontier-b';
export const FIXER = 'frontier-a';

const EVERYONE = ['cheap', ...FRONTIER];

/** `sound` is the line as it should be, and `flawed` as it is planted. A false alarm's line needs no fix. */
export const FLAWS = {
  offByOne: {
    sound: 'for (let index = 0; index < items.length; index++) sum += items[index].price;',
    flawed: 'for (let index = 0; index <= items.length; index++) sum += items[index].price;',
    claim: 'The loop reads one item past the end',
    seenBy: EVERYONE,
  },
  missingAwait: {
    sound: 'const rate = await rates.lookUp(region);',
    flawed: 'const rate = rates.lookUp(region);',
    claim: 'The rate is a promise, since the look-up is not awaited',
    seenBy: EVERYONE,
  },
  sharedState: {
    sound: 'const priced = { ...order, region };',
    flawed: 'const priced = Object.assign(order, { region });',
    claim: "The caller's order is changed in place",
    seenBy: FRONTIER,
  },
  rounding: {
    sound: 'const cents = Math.round(sum * rate * 100);',
    flawed: 'const cents = Math.floor(sum * rate * 100);',
    claim: 'Rounding down loses a cent on some totals',
    seenBy: ['frontier-b'],
  },
  evaluation: {
    sound: 'const discount = Number(order.discount);',
    flawed: 'const discount = eval(order.discount);',
    claim: "The customer's discount is run as code",
    seenBy: EVERYONE,
  },
  falseAlarm: {
    sound: 'const share = cents / Math.max(items.length, 1);',
    flawed: 'const share = items.length === 0 ? cents : cents / items.length;',
    claim: 'An empty order divides by zero',
    seenBy: EVERYONE,
    isFalse: true,
  },
};

export const PRICE_FILE = 'src/price.js';

function priceModule(planted) {
  const line = (name) => FLAWS[name][planted.includes(name) ? 'flawed' : 'sound'];
  return `import { rates } from './rates.js';

export async function price(order, region) {
  const { items } = order;
  let sum = 0;
  ${line('offByOne')}
  ${line('missingAwait')}
  ${line('sharedState')}
  ${line('rounding')}
  ${line('evaluation')}
  ${line('falseAlarm')}
  return { ...priced, cents: cents - discount, share };
}
`;
}

/** Sound code, which makes the change as large as a small pull request. */
function regionModule(region) {
  const zone = (index) =>
    `export function ${region}Zone${index}(weight) {\n  const base = ${100 + index * 15};\n  return base + weight * ${index + 2};\n}\n`;
  return Array.from({ length: 12 }, (_, index) => zone(index)).join('\n');
}

export const committed = {
  [PRICE_FILE]: 'export async function price(order, region) {\n  return { ...order, region };\n}\n',
  'src/rates.js': 'export const rates = { lookUp: async () => 1 };\n',
};

export function changeWith(planted) {
  const regions = ['north', 'south', 'east', 'west'].map((region) => [`src/${region}.js`, regionModule(region)]);
  return { [PRICE_FILE]: priceModule(planted), ...Object.fromEntries(regions) };
}

export const furtherEdit = { 'src/west.js': regionModule('west').replace('base = 100;', 'base = 105;') };
