const NOT = String.raw`\b(?:not|never|no|without|missing|lacks?|nothing|fails? to|forgets? to|skip\w*)\b(?: \S+){0,3}? `;

/**
 * The usual ways to name each kind of defect, matched against lower-case prose with one space between words,
 * in which "unused" and the like read "not used".
 * `~` stands for a negation up to three words earlier. A finding may be of several kinds, or of none.
 */
const WORDINGS: Readonly<Record<string, string>> = {
  null: 'null|nil\\b|undefined|nonetype|(?:is|be|returns?) none|npe\\b|dereferenc|optional chaining|keyerror|attributeerror',
  bounds:
    'off by one|extra (?:\\w+ )?(?:element|item|iteration)|out of (?:bounds|range)|(?:past|beyond) the (?:end|last)|indexerror|one (?:too|extra|more|past)|(?:zero|one|0|1) (?:based|indexed)|overrun',
  empty: 'empty (?:list|array|input|string|slice|result|collection)|(?:is|are|be|non) empty|no (?:elements|items|rows)',
  overflow: 'overflow|underflow|wraps? around|\\d+ bit',
  division: 'divi\\w+ by|divisor|denominator|zerodivision',
  precision: 'truncat|round(?:s|ed|ing)?\\b|precision|floating point|fraction|decimal|integer division',
  negative: 'negative|(?:below|at) zero|less than zero',
  arithmetic: 'subtracts? instead|minus|wrong (?:operator|sign|formula)|multipl(?:y|ies|ied)\\b',
  unit: 'milliseconds?|seconds\\b|ms\\b|unit mismatch|wrong unit',
  timeZone: 'time ?zone|utc\\b|local time|daylight|dst\\b',
  race: 'races?\\b|racy|concurren|simultaneous|parallel (?:request|call|writ)|thread safe|~synchroni|atomic|toctou|at the same time|~(?:lock|mutex)\\b|goroutines|threads',
  deadlock: 'deadlock|lock (?:is )?(?:still )?held|unlock|(?:lock|mutex) \\w+ ~releas',
  leak: 'leak(?!\\w* (?:\\w+ )?(?:timing|internal|sensitive|secret|information|between|from))|~(?:clos|releas|freed?\\b|dispos|clean|unsubscrib)',
  unbounded: '~(?:limit|bound|cap|evict)(?:s|ed)?\\b|exhaust|out of memory|arbitrarily (?:large|long)',
  endless: 'forever|infinite|endless|indefinitely|hangs?\\b|~(?:terminat|timeout)',
  unawaited:
    '~(?:await|wait)|fire and forget|floating promise|~handled (?:promise )?rejection|promise \\w+(?: \\w+){0,4} dropped',
  swallowed:
    'swallow|empty catch|(?:ignor|discard|suppress)\\w*(?: \\w+){0,2} (?:err|exception|failure)|(?:err|exception|failure)\\w*(?: \\w+){0,4} (?:ignored|discarded|suppressed|not checked)',
  unhandled:
    'not handled (?:err|exception|promise|rejection)|~(?:catch|caught|try)|~handle(?: \\w+)? (?:err|exception|failure)|(?:err|exception|failure)\\w*(?: \\w+){0,4} not handled|error handling',
  validation:
    '~(?:validat|verif)|not checked(?! for| before)|range check|~check\\w*(?: \\w+){0,3} (?:range|valid)|(?:weak|insufficient) (?:\\w+ )?validation',
  injection:
    'inject|xss|cross site script|~(?:escap|saniti|quot)|parameteri[sz]ed|(?:interpolat|concatenat)\\w+(?: \\w+)? into|arbitrary (?:\\w+ )?(?:code|command)',
  traversal: 'traversal|escapes? the (?:\\w+ )?(?:dir|folder|root)|zip slip',
  forgery: 'ssrf|csrf|request forgery|open redirect|clickjack',
  access: 'authori[sz]|authenticat|permission|privilege|access control|any user|owner|owns\\b|idor\\b',
  hardCoded: 'hard ?cod|magic (?:number|string)|literal in',
  cleartext: 'plain ?text|clear ?text|plain http|~(?:hash|encrypt|tls|https)',
  exposure: 'expos(?:e|ing|ure)|reveal|disclos|sensitive (?:data|info)|pii\\b',
  timing: 'timing|constant time',
  randomness: 'predictab|guessab|random|entropy',
  expiry: 'expir|ttl\\b',
  stale: 'stale|outdated|out of date|invalidat|~(?:refresh|updated)',
  reset: '~(?:reset|clear)|previous (?:value|run|call|batch|iteration)|carries over',
  mutation: 'mutat|in place|modif(?:y|ies|ied)|side effect',
  sharedDefault:
    'mutable|shared? (?:between|across|by|the same)|(?:import|definition|load) time|(?:evaluated|created) (?:only )?once',
  overwrite: 'overwrit|clobber|replaces\\b',
  repeated: 'twice|double(?! check| quot)|duplicat|second time|more than once|idempoten',
  inverted: 'invert|revers|negat(?:es|ed|ion)|swapped|backwards|opposite|flipped|wrong (?:\\w+ )?order',
  identity:
    'by reference|(?:object|reference) (?:identity|equality|references?)|identity|compar\\w+ (?:\\w+ )?references',
  constant:
    'always (?:be |returns? |evaluates? to )?(?:true|false)|unreachable|dead code|never (?:runs?|reached|execute)',
  falsy: 'falsy|truthy|nullish',
  letterCase: 'case (?:in)?sensitiv|ignores? case|(?:lower|upper) ?case|casing',
  conversion:
    'coerc|~(?:convert|cast|parsed)|type mismatch|wrong type|as (?:a )?strings?\\b|lexicograph|alphabetical|nan\\b',
  serialization: 'seriali[sz]|encoding|utf|charset',
  ordering: '~(?:sorted|ordered)|ordering|order by|nondetermin|sort order',
  slow: 'slow|quadratic|exponential|performance|inefficien|expensive|n 1 quer|query per|backtrack|redos|sequential|batch the',
  fallthrough: 'falls? ?through|~break\\b',
  unused: '~(?:used|referenced)\\b|redundant|unnecessary',
  uninitialized: '~(?:initiali|assigned|declared|defined|imported)|referenceerror|nameerror',
  cycle: 'circular|cycl(?:e|ic)|recurs',
  orphan: 'orphan|cascade|dangling',
  transaction: 'transaction|roll(?:ed)? ?back|partial(?:ly)? (?:writ|updat)',
  typo: 'typo|misspel|spelling',
  naming: 'renam|misleading name|naming',
  documentation: '~document|docstring|documentation|readme|jsdoc',
  untested: 'not tested|(?:no|missing|without|lacks?) (?:\\w+ )?tests?\\b|test coverage',
  portability: 'portab|macos|linux|windows|platform|posix',
  compatibility: 'breaking change|backwards? compat|deprecat|existing callers',
  translation: 'translat|locali[sz]|i18n',
  logging: 'log level|logged(?! in\\b| out\\b)|logging|to the log',
};

const PATTERNS: readonly (readonly [string, RegExp])[] = Object.entries(WORDINGS).map(([kind, wordings]) => [
  kind,
  new RegExp(`\\b(?:${wordings.replaceAll('~', NOT)})`),
]);

export function defectKindsIn(prose: string): Set<string> {
  return new Set(PATTERNS.filter(([, pattern]) => pattern.test(prose)).map(([kind]) => kind));
}
