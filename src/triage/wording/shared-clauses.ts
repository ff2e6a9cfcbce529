// Two bugs may well have one setting or one consequence: "In the checkout handler, ...", "..., which breaks the build".
const SETTING = /^(?:in|inside|on|for|during|when|if) [^,]{1,80}, /i;
const CONSEQUENCE = /[,;.] (?:which|so|causing|leading|this|please) (?:(?![,;.] ).){1,120}$/i;

/** Both texts without an opening or closing clause that they have word for word in common. */
export function withoutSharedClauses(a: string, b: string): [string, string] {
  return [SETTING, CONSEQUENCE].reduce<[string, string]>(
    ([one, other], clause) => {
      const found = clause.exec(one)?.[0];
      const isShared = found !== undefined && found === clause.exec(other)?.[0];
      return isShared ? [one.replace(clause, ''), other.replace(clause, '')] : [one, other];
    },
    [a, b],
  );
}

/** Whether they make one claim word for word, and differ only in what they say follows from it. */
export function differOnlyInConsequence(a: string, b: string): boolean {
  return a.replace(CONSEQUENCE, '') === b.replace(CONSEQUENCE, '');
}
