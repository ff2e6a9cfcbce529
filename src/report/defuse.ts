// Git, forges and CI services all take orders from a commit message. Outside text must give none.

const TRAILER_ANYWHERE = /^([ \t]*(?:[A-Za-z]\w*(?:-\w+)+|Fixes|Closes|Resolves|Refs|Cc|BREAKING CHANGE))[ \t]*:/gim;
// In the last paragraph, git takes any word before a colon for a trailer.
const TRAILER_AT_END = /^([A-Za-z0-9][\w-]*)[ \t]*:(?!\/\/)/gm;
const CLOSES_ISSUE =
  /\b((?:clos|resolv)(?:e|es|ed|ing)|(?:fix|implement)(?:e?s|ed|ing)?):?[ \t]+((?:issues? )?(?:[\w./-]*#|GH-|https?:\/\/\S+\/issues\/)\d+)/gi;
const SKIPS_CI = /\[((?:skip|no)[ _-]\w+|\w+[ _-]skip)\]|\*\*\*(NO_CI)\*\*\*/gi;

function defuse(text: string): string {
  return text.replace(TRAILER_ANYWHERE, '$1 -').replace(CLOSES_ISSUE, '$1 ($2)').replace(SKIPS_CI, '($1$2)');
}

export function defuseSubject(subject: string): string {
  return defuse(subject).replace(/^(fixup|squash|amend)!/, '$1');
}

export function defuseBody(body: string): string {
  // Git reads nothing after a line of dashes or of scissors, so these would hide the real trailers.
  const text = defuse(body)
    .replace(/^---+/gm, '- - -')
    .replace(/(?<=--) ?(>8|8<) ?(?=--)/g, '');
  const lastParagraph = [...text.matchAll(/\n[ \t]*\n/g)].at(-1)?.index ?? 0;
  return text.slice(0, lastParagraph) + text.slice(lastParagraph).replace(TRAILER_AT_END, '$1 -');
}
