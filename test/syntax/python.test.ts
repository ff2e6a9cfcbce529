import { describe, expect, test } from 'vitest';
import { signatureChanges, signatureChangesIn } from '../support/signature-changes.ts';

const ONE = 'def parse(text): ...\n';
const TWO = 'def parse(text, strict): ...\n';
const classOf = (...lines) => `class A:\n${lines.map((line) => `    ${line}\n`).join('')}`;

describe('an edit is no API change', () => {
  test.each([
    ['a body and a docstring', 'def f(a):\n    return 1', 'def f(a):\n    """Doc."""\n    return 2'],
    ['a private helper', ONE, `def _helper(): ...\n${ONE}`],
    ['an import', ONE, `import os\nfrom .other import thing\nfrom os.path import *\n${ONE}`],
    ['a new constant, logger or type variable', ONE, `LIMIT = 3\nlog = logging.getLogger()\nT = TypeVar("T")\n${ONE}`],
    ["a constant's value and type", 'LIMIT = 1', 'LIMIT: int = 2'],
    ['a name outside __all__', '__all__ = ["a"]\na = 1', `__all__ = ("a",)\na = 1\n${ONE}`],
    ['layout', "def f(a,b='x'): ...", 'def f(\n    a,  # first\n    b="x",\n): ...'],
    [
      'the spelling of types',
      'def f(a: "t.Optional[List[X]]") -> Union[A, B]: ...',
      'def f(a: list[X] | None) -> B | A: ...',
    ],
    ['notes on a type', 'def f(a: int): ...', 'def f(a: Annotated[int, Doc("How many [or few]")]): ...'],
    ['naming a default', 'def f(a=2**16): ...', '_SIZE = 2 ** 16\ndef f(a=_SIZE): ...'],
    [
      'types that a linter rewrites',
      'def f(a: int | float, b: typing.Pattern): ...',
      'def f(a: float, b: re.Pattern): ...',
    ],
    ['how a class is made abstract', 'class A(metaclass=ABCMeta): ...', 'class A(abc.ABC): ...'],
    ['an optional import', 'try:\n    import old as a\nexcept ImportError:\n    a = None', 'import new as a'],
    ['a mutable default', 'def f(a=[]): ...', 'def f(a=None): ...'],
    ['names that callers cannot write', 'def f(a, /, *args, **kw): ...', 'def f(b, /, *rest, **options): ...'],
    ['the order of keywords', 'def f(*, a, b): ...', 'def f(*, b, a): ...'],
    ['a private option', 'def f(a): ...', 'def f(a, _seen=None, *, _depth: int = 0): ...'],
    ['marking an alias', 'PAIR = tuple[str, int]', 'PAIR: TypeAlias = tuple[str, int]'],
    ['a transparent decorator', ONE, `@functools.cache\n${ONE}`],
    ["a script's own code", ONE, `${ONE}if __name__ == "__main__":\n    def main(): ...`],
    ['a second branch', ONE, `if a:\n    ${ONE}else:\n    ${ONE}`],
    [
      'private members and plumbing',
      classOf('pass'),
      classOf('_a = 1', 'def __b(self): ...', 'def __repr__(self): ...'),
    ],
    ["a special method's names", classOf('def __add__(self, a): ...'), classOf('def __add__(this, other): ...')],
    ['new state', classOf('pass'), classOf('def __init__(self) -> None:', '    self.cache = {}')],
    [
      'field to property',
      classOf('a: int'),
      classOf('@property', 'def a(self) -> int: ...', '@a.setter', 'def a(self, v): ...'),
    ],
    [
      'an override',
      `${classOf('def m(self): ...')}class B(A): ...`,
      `${classOf('def m(self): ...')}class B(A):\n    def m(self): ...`,
    ],
    ['a move to a private base', classOf('def m(self): ...'), 'class _B:\n    def m(self): ...\nclass A(_B): ...'],
    ['line ends and a BOM', ONE, `\uFEFF${ONE.replace('\n', '\r\n')}`],
  ])('%s', async (_, before, after) => expect(await signatureChangesIn('a.py', before, after)).toEqual([]));
});

describe('an edit changes the API', () => {
  test.each([
    ['def f(a): ...', 'def f(b): ...', ['changes f']],
    ['def f(a): ...', 'def f(a=None): ...', ['changes f']],
    ['_A = 1\ndef f(a=_A): ...', '_A = 2\ndef f(a=_A): ...', ['changes f']],
    ['def f(a=1): ...', 'def f(a=2): ...', ['changes f']],
    ['def f(a, b): ...', 'def f(b, a): ...', ['changes f']],
    ['def f(*, a): ...', 'def f(*rest, a): ...', ['changes f']],
    ['def f(a=1): ...', 'def f(_seen=None, a=1): ...', ['changes f']],
    ['class E(IntEnum):\n    A = 1', 'class E(IntEnum):\n    A = 2', ['changes E.A']],
    ['def f(a): ...', 'def f(*, a): ...', ['changes f']],
    ['def f(a): ...', 'def f(a, /): ...', ['changes f']],
    ['def f() -> A: ...', 'def f() -> A | None: ...', ['changes f']],
    ['def f(): ...', 'async def f(): ...', ['changes f']],
    ['def f(): ...', '@contextlib.contextmanager\ndef f(): ...', ['changes f']],
    ['def f(a): ...', '@overload\ndef f(a: int): ...\ndef f(a): ...', ['changes f']],
    ['try:\n    pass\nexcept E:\n    def f(a): ...', 'try:\n    pass\nexcept E:\n    def f(): ...', ['changes f']],
    ['def _f(a): ...\nf = _f', 'def _f(): ...\nf = _f', ['changes f']],
    ['LIMIT = 1', '', ['removes LIMIT']],
    ['Key = Union[str, int]', 'Key = Union[str, bytes]', ['changes Key']],
    ['type Key[T] = list[T]', 'type Key[T] = set[T]', ['changes Key']],
    ['__all__ = []\n_a = 1', '__all__ = []\n__all__ += ["_a"]\n_a = 1', ['adds _a']],
    ['__all__ = [name for name in dir()]', `__all__ = [name for name in dir()]\n${ONE}`, ['adds parse']],
    ['from dep import a as a', '', ['removes a']],
    ['class A(B): ...', 'class A(C): ...', ['changes A']],
    [classOf('pass'), classOf('def __iter__(self): ...'), ['adds A.__iter__']],
    [classOf('def __init__(self, a): ...'), classOf('def __init__(self, b): ...'), ['changes A.__init__']],
    [classOf('def m(self): ...'), classOf('@property', 'def m(self): ...'), ['changes A.m']],
    [classOf('def m(self): ...'), classOf('@classmethod', 'def m(cls): ...'), ['changes A.m']],
    [classOf('RED = 1'), classOf('RED = 1', 'BLUE = 2'), ['adds A.BLUE']],
    [classOf('a: int'), classOf('a: str'), ['changes A.a']],
    [
      classOf('def __init__(self):', '    self.a = 1'),
      classOf('def __init__(self):', '    self._a = 1'),
      ['removes A.a'],
    ],
    [
      `@dataclass\n${classOf('a: int', 'b: int')}`,
      `@dataclass\n${classOf('b: int', 'a: int')}`,
      ['changes A.__init__'],
    ],
    [`@dataclass\n${classOf('a: int = 1')}`, `@dataclass\n${classOf('a: int = field()')}`, ['changes A.__init__']],
    [`@dataclass\n${classOf('a: int')}`, `@dataclass(frozen=True)\n${classOf('a: int')}`, ['changes A.__init__']],
    ['class _R:\n    a: int\ndef f() -> "_R": ...', 'class _R: ...\ndef f() -> "_R": ...', ['removes _R.a']],
  ])('%j → %j', async (before, after, breaches) =>
    expect(await signatureChangesIn('a.py', before, after)).toEqual(breaches),
  );
});

describe('which modules are public', () => {
  const project = { 'pyproject.toml': '[project]\nname = "kit"', 'kit/__init__.py': '' };

  test.each([
    ['kit/tools.py', true],
    ['kit/tools.pyi', true],
    ['kit/deep/tools.py', true],
    ['src/space/tools.py', true],
    ['kit/_tools.py', false],
    ['kit/_inner/tools.py', false],
    ['kit/__main__.py', false],
    ['setup.py', false],
    ['release.py', false],
    ['docs/conf.py', false],
    ['examples/app/__init__.py', false],
  ])('%s: %s', async (path, isPublic) => {
    expect(await signatureChanges({ ...project, [path]: ONE }, { [path]: TWO })).toEqual(
      isPublic ? ['changes parse'] : [],
    );
  });

  test('a module that the manifest lists beside a package', async () => {
    const base = { ...project, 'setup.py': 'setup(py_modules=["extra"])', 'extra.py': ONE };
    expect(await signatureChanges(base, { 'extra.py': TWO })).toEqual(['changes parse']);
  });

  test('a package beside a src layout is not shipped', async () => {
    const base = { 'pyproject.toml': '', 'src/kit/__init__.py': '', 'mock_server/__init__.py': ONE };
    expect(await signatureChanges(base, { 'mock_server/__init__.py': TWO })).toEqual([]);
  });

  test('a module may become a package', async () => {
    const fix = { 'kit/a.py': null, 'kit/a/__init__.py': 'from ._core import parse', 'kit/a/_core.py': ONE };
    expect(await signatureChanges({ ...project, 'kit/a.py': ONE }, fix)).toEqual([]);
  });

  test('in a large package, the indexes above a change are still read', async () => {
    const many = Object.fromEntries(Array.from({ length: 400 }, (_, at) => [`kit/part${at}.py`, '']));
    const base = { ...project, ...many, 'kit/__init__.py': 'from ._core import parse', 'kit/_core.py': ONE };
    expect(await signatureChanges(base, { 'kit/_core.py': TWO })).toEqual(['changes parse']);
  });
});

describe('re-exports of a private module', () => {
  test.each([
    ['__init__.py', 'from ._impl import parse', ['changes parse']],
    ['__init__.py', 'from kit._impl import parse as read', ['changes read']],
    ['__init__.py', 'from ._impl import *', ['changes parse']],
    ['__init__.py', 'from . import _impl as tools', ['changes tools.parse']],
    ['__init__.py', 'from . import _impl\nread = _impl.parse', ['changes read']],
    ['__init__.py', 'from ._impl import *\n__all__ = ["parse"]', ['changes parse']],
    ['__init__.py', 'from . import _impl\nfrom ._impl import *\n__all__ = [] + _impl.__all__', ['changes parse']],
    ['__init__.py', 'from . import *\nfrom ._impl import parse', ['changes parse']],
    ['__init__.py', 'from ._impl import parse\n__all__ = []', []],
    ['__init__.py', 'from ._impl import parse as _parse', []],
    ['api.py', 'from ._impl import parse', []],
    ['api.py', 'from ._impl import parse as parse', ['changes parse']],
    ['deep/api.py', 'from .._impl import parse\n__all__ = ["parse"]', ['changes parse']],
  ])('%s: %j', async (file, text, breaches) => {
    const base = {
      'pyproject.toml': '',
      'src/kit/__init__.py': '',
      [`src/kit/${file}`]: text,
      'src/kit/_impl.py': ONE,
    };
    expect(await signatureChanges(base, { 'src/kit/_impl.py': TWO })).toEqual(breaches);
  });

  test("an index does not pass on another package's names", async () => {
    expect(await signatureChangesIn('kit/typing/__init__.py', '', 'import os\nfrom typing import Any')).toEqual([]);
  });
});

describe('odd input', () => {
  test.each([
    ['an error inside a body', 'def parse(text, strict):\n    a = = 1\n', ['changes parse']],
    ['wreckage', 'def parse(text\nclass (:\n', ['unchecked a.py']],
    ['deep nesting', `${ONE}_a: ${'list['.repeat(5000)}int${']'.repeat(5000)} = 1`, []],
    ['a class that is its own base', `${ONE}class A(A): ...`, ['adds A']],
  ])('%s', async (_, after, ruling) => expect(await signatureChangesIn('a.py', ONE, after)).toEqual(ruling));
});

test('giving an attribute its first annotation is no change, and another annotation is', async () => {
  const declaring = (line) => `class A:\n    ${line}\n    def __init__(self):\n        self.size = 0\n`;
  expect(await signatureChangesIn('a.py', declaring('pass'), declaring('size: int'))).toEqual([]);
  expect(await signatureChangesIn('a.py', declaring('size: int'), declaring('size: str'))).toEqual(['changes A.size']);
});
