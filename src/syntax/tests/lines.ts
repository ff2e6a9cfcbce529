import { isSymbol, statementsOf, stringsOf, type Token, tokenize } from '../lexer.ts';
import { ALWAYS, type Block, openBlock, withoutLayout } from './outline.ts';
import { cannotFail } from './tautology.ts';

const HASH_COMMENTS = /\.(rb|sh|bash|bats|zsh|exs|pl|t|r|ps1)$/i;
const SLASH_COMMENTS = /\.(cs|fs|kt|kts|scala|groovy|php|swift|dart|c|cc|cpp|m|mm|zig)$/i;

// The patterns see a statement's tokens joined by spaces, with each string emptied.
const TITLED_TEST = /^(x?(it|specify|scenario|test)|@test|It|TEST_CASE|test_expect_success) (\( )?""/;
const FUNCTION =
  /(?:^| )(?:def|fun|func|function|void|Task|sub) (?:` ([^`]+) `|([\w.]+))|^(\w+) \( \) \{|^TEST(?:_[FP])? \( (\w+ , \w+)/;
const TEST_ATTRIBUTE = /^(\[ (Fact|Theory|Test|TestCase|TestMethod)|@Test|@ParameterizedTest)\b/;
const SKIP_ATTRIBUTE = /^(@Test )?(@Ignore|@Disabled)\b|^\[ (\w+ , )?(Ignore|Explicit)\b|^\[ \w+ \( .*\bSkip =/;
const SKIP_CALL =
  /^(skip|pending|omit)($| [\w"(])|\b(markTest(Skipped|Incomplete)|XCTSkip\w*|GTEST_SKIP|Assert\.Ignore)\b/;
const SKIP_OPTION = /^x| (skip|pending) : (?!false)| , : (skip|pending)\b/;
const ASSERTION =
  /\b(assert|refute|Assert|ASSERT_|EXPECT_|XCTAssert|expect\b|is_expected|should|Should|must_|wont_|verify\b|REQUIRE\b|CHECK\b)/;
const SHELL_CHECK = /^(\[|test |diff |cmp |grep )|\| \| (exit|fail|die)\b/;
const EXIT = /^(exit 0|return)($| if | unless )/;
const LONGEST_STATEMENT = 200;

export function isReadByLines(path: string): boolean {
  return HASH_COMMENTS.test(path) || SLASH_COMMENTS.test(path);
}

/** A rough outline of a test file that has no grammar here. Each test or function runs to the start of the next. */
export function outlineLines(text: string, path: string): Block[] {
  const file = openBlock({ kind: 'file', title: '', code: text });
  const blocks = [file];
  let attributes: string[] = [];
  for (const whole of statementsOf(tokenize(text, HASH_COMMENTS.test(path) ? 'hash' : 'slash'))) {
    const statement = whole.slice(0, LONGEST_STATEMENT);
    const line = statement.map(({ kind, text }) => (kind === 'string' ? '""' : text.slice(0, 200))).join(' ');
    // One of each kind tells all, and a test can have thousands of `[TestCase]` lines.
    if ([TEST_ATTRIBUTE, SKIP_ATTRIBUTE].some((kind) => kind.test(line) && !attributes.some((mark) => kind.test(mark))))
      attributes.push(line);
    const skipped = attributes.some((attribute) => SKIP_ATTRIBUTE.test(attribute));
    const opened = readOpening(statement, line, attributes);
    if (opened) {
      if (skipped) opened.skips.push(ALWAYS);
      blocks.push({ ...opened, parent: file });
    } else if (/^x(describe|context) /.test(line) || (skipped && /\bclass /.test(line)))
      file.skips.push(withoutLayout(line));
    if (opened || /\bclass /.test(line)) attributes = [];
    // A body may begin on the line that opens it.
    const body = opened ? (/\{.*/.exec(line)?.[0] ?? '') : line;
    record(blocks.at(-1) ?? file, statement, body, path);
  }
  return foldUncalled(blocks);
}

/** A function that nothing calls is most likely declared inside the test above it, whose rest it has taken. */
function foldUncalled(blocks: readonly Block[]): Block[] {
  const called = new Set(blocks.flatMap(({ calls }) => calls.map(({ name }) => name)));
  const folded: Block[] = [];
  for (const block of blocks) {
    const above = folded.at(-1);
    if (block.kind !== 'helper' || called.has(block.title) || above?.kind !== 'test') folded.push(block);
    else for (const assertion of block.assertions) above.assertions.push(assertion);
  }
  return folded;
}

function readOpening(statement: Token[], line: string, attributes: readonly string[]): Block | undefined {
  if (TITLED_TEST.test(line) && !/^test "" [-=!]/.test(line))
    return openBlock({
      kind: 'test',
      title: stringsOf(statement)[0] ?? '',
      skips: SKIP_OPTION.test(line) ? [ALWAYS] : [],
    });
  const title = FUNCTION.exec(line)?.slice(1).find(Boolean);
  if (!title) return undefined;
  const isTest = /^test/.test(title) || line.startsWith('TEST') || attributes.some((mark) => TEST_ATTRIBUTE.test(mark));
  return openBlock({ kind: isTest ? 'test' : 'helper', title });
}

/** A skip further down may stand in a branch or an error handler, so only a leading one surely always skips. */
function conditionOf(skip: string, { calls, assertions }: Block): string {
  return /\b(if|unless) .*/.exec(skip)?.[0] ?? (calls.length + assertions.length === 0 ? ALWAYS : 'later');
}

function record(block: Block, statement: Token[], line: string, path: string): void {
  const code = statement.map(({ text }) => text).join(' ');
  if (block.kind !== 'file') block.code += `${code}\n`;
  if (SKIP_CALL.test(line)) block.skips.push(conditionOf(line, block));
  else if (EXIT.test(line) && block.kind !== 'helper' && block.assertions.length === 0) block.skips.push(line);
  else if (ASSERTION.test(line) || (/\.(ba|z)?sh$|\.bats$/.test(path) && SHELL_CHECK.test(line))) {
    const values = statement.filter((token) => token.kind !== 'symbol' && !/^(\$this|self|to|eq|be)$/.test(token.text));
    const isPlain = !statement.some((token) => token.kind === 'string' || isSymbol(token, '[|'));
    if (!isPlain || !cannotFail(values.slice(1).map(({ text }) => text))) block.assertions.push(withoutLayout(code));
  } else if (line && statement[0]?.kind === 'word') block.calls.push({ name: statement[0].text });
}
