export const SHARE_FORMS = 'a share under 100%, such as 20% or 0.2';

/** As a percentage. A bare number under 1 is a fraction, so `20%`, `20` and `0.2` are the same. */
export function parseShare(text: string): number | undefined {
  const [, digits, sign] = /^(\d{1,2}(?:\.\d{1,6})?|\.\d{1,6}) ?(%?)$/.exec(text.trim()) ?? [];
  if (digits === undefined) return undefined;
  return sign || Number(digits) >= 1 ? Number(digits) : Math.round(Number(digits) * 10_000) / 100;
}
