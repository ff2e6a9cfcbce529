const NOT = String.raw`\b(?:not|never|no|without|missing|lacks?|nothing|fails? to|forgets? to|skip\w*)\b(?: \S+){0,3}? `;

/**
 * The usual ways to name each kind of defect, matched against lower-case prose with one space between words,
 * in which "unused" and the like read "not used".
 * `~` stands for a negation up to three words earlier. A finding may be of several kinds, or of none.
 */
const WORDINGS: Readonly<Record<string, string>> = {
  null: 'null|nil\\b|undefined|nonetype|(?:is|be|returns?) none|npe\\b|dereferenc|optional chaining|keyerror|attributeerror',
  bounds:
    'extra (?:\\w+ )?(?:element|item|iteration)|out of (?:bounds|range)|(?:past|beyond|outside) (?:of )?the (?:end|last|array|list|buffer|bounds)|indexerror|one \\w+ too (?:far|many|few)|one (?:too|extra|more|past)|(?:zero|one|0|1) (?:based|indexed)|overrun|boundary|fencepost|inclusive',
  skipped: '(?:skip|miss)\\w* the (?:first|last)|(?:first|last) \\w+ is (?:skipped|missed)',
  empty:
    'empty (?:list|array|input|string|slice|result|collection)|(?:is|are|be|non|has|with) empty|no (?:rows|results)',
  overflow: 'overflow|underflow|wraps? around|\\d+ bit',
  division: 'divi\\w+ by|divisor|denominator|zerodivision',
  precision: 'truncat|round(?:s|ed|ing)?\\b|precision|floats?\\b|fraction|decimal|integer division',
  negative: 'negative|(?:below|at) zero|less than zero',
  arithmetic: 'subtracts? instead|minus|wrong (?:operator|sign|formula)|multipl(?:y|ies|ied)\\b',
  operator:
    'wrong (?:\\w+ )?operator|(?:instead of|rather than|where|should be) (?:==|!=|&&|\\|\\|)|assign\\w* (?:instead of|rather than) (?:an? )?(?:compar|equal)',
  unit: 'milliseconds?|seconds\\b|ms\\b|unit mismatch|wrong unit',
  timeZone: 'timezone|utc\\b|local time|daylight|dst\\b',
  race: 'races?\\b|racy|concurren|simultaneous|parallel (?:request|call|writ)|thread safe|~synchroni|atomic|toctou|at the same time|~(?:lock|mutex)\\b|(?:several|multiple|two|between|across) (?:goroutines|threads|workers|processes)|lost update|interleav|check then',
  deadlock: 'deadlock|lock (?:is )?(?:still )?held|unlock|(?:lock|mutex) \\w+ ~releas',
  leak: 'leak(?!\\w* (?:\\w+ )?(?:timing|internal|sensitive|secret|information|between|from))|~(?:clos|releas|freed?\\b|dispos|clean|unsubscrib)|left behind|piles? up|~remov\\w+ (?:\\w+ )?listener|(?:listener|timer|interval|subscription|file)s? (?:\\w+ )?~(?:remov|clear|cancel|delet)',
  unbounded:
    '~(?:limit|bound|cap|evict)(?:s|ed)?\\b|exhaust|out of memory|arbitrarily (?:large|long)|grows?\\b|into memory|no maximum',
  endless:
    'forever|infinite|endless|indefinitely|hangs?\\b|~(?:terminates?\\b|timeout|base case|stops?\\b|ends\\b|exits\\b)',
  unawaited:
    '~(?:await|wait)|fire and forget|floating promise|~handled (?:promise )?rejection|promise \\w+(?: \\w+){0,4} dropped|before (?:\\w+ ){1,3}(?:finish|complet|resolv)',
  swallowed:
    'swallow|empty catch|(?:ignor|discard|suppress)\\w*(?: \\w+){0,2} (?:err|exception|failure)|(?:err|exception|failure)\\w*(?: \\w+){0,4} (?:ignored|discarded|suppressed|not checked)|~check\\w* (?:\\w+ ){0,2}(?:err|status|return|result)|(?:result|status|return value|exit code)(?: \\w+){0,4} (?:ignored|discarded|(?:not|never) checked)|treated as (?:a )?success|hid(?:es|ing) (?:\\w+ )?(?:err|failure)',
  unhandled:
    'not handled (?:err|exception|promise|rejection)|~(?:catch|caught|try)|~handle(?: \\w+)? (?:err|exception|failure)|(?:err|exception|failure)\\w*(?: \\w+){0,4} not handled|error handling',
  validation:
    '~(?:validat|verif)|not checked(?! for| before)|range check|~check\\w*(?: \\w+){0,3} (?:range|valid)|(?:weak|insufficient) (?:\\w+ )?validation|(?:invalid|malformed|arbitrary) (?:\\w+ ){1,2}(?:accepted|through)|accepts (?:any|invalid|arbitrary)',
  injection:
    'inject|xss|~(?:escap|saniti|quot)|parameteri[sz]ed|(?:interpolat|concatenat)\\w+(?: \\w+)? into|arbitrary (?:\\w+ )?(?:code|command)',
  traversal: 'traversal|escapes? the (?:\\w+ )?(?:dir|folder|root)|zip slip',
  forgery: 'ssrf|csrf|request forgery|open redirect|clickjack',
  access: 'authori[sz]|authenticat|permission|privilege|access control|any user|owner|owns\\b|idor\\b',
  hardCoded: 'hardcod|magic (?:number|string)|literal in|committed (?:to|in)',
  cleartext: 'plaintext|cleartext|plain http|~(?:hash|encrypt|tls|https)',
  exposure:
    'expos(?:e|ing|ure)|reveal|disclos|sensitive (?:data|info)|pii\\b|leak\\w* (?:\\w+ )?(?:internal|sensitive|secret|to the)|(?:password|secret|token|credential)s?(?: \\w+){0,3} (?:logged|printed|(?:to|in) the logs?)|(?:log|print)(?:s|g?ing)(?: \\w+){0,3} (?:password|secret|token|credential)',
  timing: 'timing|constant time',
  randomness: 'predictab|guess|random|entropy',
  expiry: 'expir|ttl\\b',
  stale: 'stale|outdated|out of date|invalidat|~(?:refresh|updated|evict)|old (?:value|data|state)',
  reset: '~(?:reset|clear)|previous (?:value|run|call|batch|iteration)|carries over',
  mutation: 'mutat|in place|modif(?:y|ies|ied)|side effect',
  sharedDefault:
    'mutable|shared? (?:between|across|by|the same)|(?:import|definition|load) time|(?:evaluated|created) (?:only )?once',
  overwrite: 'overwrit|clobber|replaces\\b',
  repeated:
    'twice|double(?! check| quot)|duplicat|repeated|redundant|again\\b|second (?:call|read|write|request|fetch)|idempoten',
  inverted:
    'invert|revers|negat(?:es|ed|ion)|swapped|backwards|opposite|flipped|wrong (?:\\w+ )?order|wrong way|other way (?:a)?round|transposed',
  identity:
    'by reference|(?:object|reference) (?:identity|equality|references?)|identity|compar\\w+ (?:\\w+ )?references',
  constant:
    'always (?:be |returns? |evaluates? to )?(?:true|false)|unreachable|dead code|never (?:runs?|reached|execute)|no effect|no op\\b|does nothing',
  falsy: 'falsy|truthy|nullish',
  letterCase: 'case (?:in)?sensitiv|ignores? case|(?:lower|upper) ?case|casing|only in case|capitali',
  conversion:
    'coerc|~(?:convert|cast|parsed)|type mismatch|wrong type|as (?:a )?strings?\\b|lexicograph|alphabetical|nan\\b|is a string|string (?:concatenation|comparison)|loose equality',
  serialization: 'seriali[sz]|encoding|utf|charset',
  ordering: '~(?:sorted|ordered)|ordering|order by|nondetermin|sort order',
  slow: 'slow|quadratic|exponential|performance|inefficien|expensive|n 1 quer|query per|backtrack|redos|sequential|batch the',
  fallthrough: 'falls? ?through|~break\\b',
  unused: '~(?:used|referenced)\\b|redundant|unnecessary',
  uninitialized: '~(?:initiali|assigned|declared|defined|imported)|referenceerror|nameerror',
  cycle: 'circular|cycl(?:e|ic)|recurs',
  orphan: 'orphan|cascade|dangling',
  transaction: 'transaction|rollback|partial(?:ly)? (?:writ|updat)',
  typo: 'typo|misspel|spelling',
  naming: 'renam|misleading name|naming',
  documentation: '~document|docstring|documentation|readme|jsdoc',
  untested: 'not tested|(?:no|missing|without|lacks?) (?:\\w+ )?tests?\\b|test coverage|~assert|asserts nothing',
  portability: 'portab|macos|linux|windows|platform|posix',
  compatibility: 'breaking change|backwards? compat|deprecat|existing callers',
  flaky: 'flak[yi]|intermittent|real (?:clock|network)',
  blocking: 'block(?:s|ing)\\b|synchronous|event loop|main thread|freez',
  busyWait: 'busy (?:wait|loop)|spins?\\b|backoff|tight loop|hammer|~(?:delay|sleep)',
  rateLimit: '~(?:rate limit|throttl|debounc)|brute force',
  useAfterFree: 'after (?:\\w+ ){0,3}(?:free|clos|dispos|releas)|dangling (?:pointer|reference)',
  shadowing: 'shadow|redeclar',
  capture: 'captur|closure|late binding',
  aliasing: 'shallow|deep (?:copy|clone)|alias|~(?:copied|cloned|copying)',
  noReturn: '(?:missing|no|without|forgets to) (?:a )?return|returns nothing|never returns',
  weakCrypto: 'md5|sha ?1\\b|ecb\\b|weak (?:hash|cipher|algorithm)',
  whitespace: 'whitespace|trailing (?:space|newline)|~(?:trim|strip)',
  unicode: 'unicode|non ascii|multi ?byte|surrogate|emoji',
  partialMatch: '~anchor|substring|partial match',
  accessibility: 'accessibility|a11y|aria\\b|screen reader|alt (?:text|attribute)|keyboard',
  translation: 'translat|locali[sz]|i18n',
  logging: 'log level|logged(?! in\\b| out\\b)|logging|(?:to|in) the log',
};

const PATTERNS: readonly (readonly [string, RegExp])[] = Object.entries(WORDINGS).map(([kind, wordings]) => [
  kind,
  new RegExp(`\\b(?:${wordings.replaceAll('~', NOT)})`),
]);

export function defectKindsIn(prose: string): Set<string> {
  return new Set(PATTERNS.filter(([, pattern]) => pattern.test(prose)).map(([kind]) => kind));
}
