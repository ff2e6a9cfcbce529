import { z } from 'zod';

/** How large a diff is. `testLines` is the part of `added` and `removed` that lies in test files. */
export const sizeSchema = z.object({
  files: z.number(),
  added: z.number(),
  removed: z.number(),
  testLines: z.number(),
});
export type Size = z.infer<typeof sizeSchema>;

export const NO_SIZE: Size = { files: 0, added: 0, removed: 0, testLines: 0 };

export function linesOf({ added, removed }: Size): number {
  return added + removed;
}

export function addSizes(sizes: readonly Size[]): Size {
  const total = (key: keyof Size): number => sizes.reduce((sum, size) => sum + size[key], 0);
  return { files: total('files'), added: total('added'), removed: total('removed'), testLines: total('testLines') };
}
