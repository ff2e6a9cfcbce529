import { isTable } from '../../model/json.ts';

// A parsed manifest can hold anything anywhere, so these read a value of the wrong type as an empty one.

export function valueAt(value: unknown, ...keys: string[]): unknown {
  return keys.reduce((table, key) => (isTable(table) && Object.hasOwn(table, key) ? table[key] : undefined), value);
}

export function entriesAt(value: unknown, ...keys: string[]): [string, unknown][] {
  const table = valueAt(value, ...keys);
  return isTable(table) ? Object.entries(table) : [];
}

export function listAt(value: unknown, ...keys: string[]): unknown[] {
  const list = valueAt(value, ...keys);
  return Array.isArray(list) ? list : [];
}

export function textAt(value: unknown, ...keys: string[]): string {
  const text = valueAt(value, ...keys);
  return typeof text === 'string' ? text : '';
}
