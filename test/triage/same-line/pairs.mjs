import { readFileSync } from 'node:fs';

/** Every pair of claims about one place, from `tuning` or `held-out`. Model-written and model-labelled. */
export function sameLinePairs(part) {
  const { places } = JSON.parse(readFileSync(new URL(`${part}.json`, import.meta.url), 'utf8'));
  return places.flatMap((bugs, place) => {
    const claims = bugs.flatMap((wordings, bug) => wordings.map((text) => ({ text, bug })));
    return claims.flatMap((first, index) =>
      claims
        .slice(index + 1)
        .map((second) => ({ place, a: first.text, b: second.text, same: first.bug === second.bug })),
    );
  });
}
