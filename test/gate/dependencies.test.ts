// biome-ignore-all lint/suspicious/noTemplateCurlyInString: Maven and Gradle write their variables that way.
import { describe, expect, test } from 'vitest';
import { judgeDependencies } from '../../src/gate/dependencies.ts';
import { versionsOf } from '../support/source-tree.ts';

const reasons = async (...versions) => (await judgeDependencies(versionsOf(...versions))).map(({ reason }) => reason);
const json = (value) => JSON.stringify(value);
const artifact = (tag, name, rest = '') =>
  `<${tag}><groupId>org.x</groupId><artifactId>${name}</artifactId>${rest}</${tag}>`;

// Each file has rows of: what the fix does, the text that it replaces, the new text, and the reason up to the path.
const MANIFESTS = {
  'package.json': [
    '{"version":"1.0.0","scripts":{"a":"b"},"dependencies":{"zod":"^3.0.0"},"devDependencies":{"ava":"1"},"peerDependencies":{"ava":">=0"}}',
    ['adds', '"zod"', '"left-pad":"1","zod"', 'adds dependency left-pad to'],
    ['adds for development', '"ava":"1"', '"ava":"1","c8":"1"', 'adds dependency c8 to'],
    ['upgrades', '^3', '^4', 'changes dependency zod from ^3.0.0 to ^4.0.0 in'],
    ['aliases', '^3.0.0', 'npm:other@3', 'changes dependency zod from ^3.0.0 to npm:other@3 in'],
    ['narrows a peer', '>=0', '1', 'changes dependency ava from >=0 to 1 in'],
    ['overrides', '"scripts"', '"overrides":{"a":{"b":"2"}},"scripts"', 'adds dependency a>b (override) to'],
    ['uses an odd name', '"zod"', '"__proto__":"1","zod"', 'adds dependency __proto__ to'],
    ['edits a script', '"b"', '"c"'],
    ['releases', '1.0.0', '2.0.0'],
    ['removes', '"zod":"^3.0.0"', ''],
    ['moves to development', '"zod":"^3.0.0"},"devDependencies":{', '},"devDependencies":{"zod":"^3.0.0",'],
    ['gains a byte order mark', '{', '\uFEFF{\r\n'],
  ],
  'pyproject.toml': [
    '[build-system]\nrequires = ["flit"]\n[project]\nname = "app"\ndependencies = ["My_Lib >=1, <2"]\n[project.optional-dependencies]\ncli = ["rich"]\n[dependency-groups]\ndev = ["ruff"]\n',
    ['upgrades', '>=1', '>=1.5', 'changes dependency my-lib from <2,>=1 to <2,>=1.5 in'],
    ['adds an extra', 'My_Lib', 'My_Lib[fast]', 'adds dependency my-lib[fast] to'],
    ['adds an optional one', '"rich"', '"rich", "tqdm"', 'adds dependency tqdm to'],
    ['adds to a group', '"ruff"', '"ruff", "mypy"', 'adds dependency mypy to'],
    ['adds for the build', '"flit"', '"flit", "cython"', 'adds dependency cython to'],
    ['ships a tool', '<2"', '<2", "ruff"', 'makes the development dependency ruff a runtime dependency in'],
    ['redirects', /$/, '[tool.uv.sources]\nrich = { path = "../rich" }', 'adds dependency source for rich to'],
    ['adds to Poetry', /$/, '[tool.poetry.group.ci.dependencies]\ntox = "^4"', 'adds dependency tox to'],
    ['respells', 'My_Lib >=1, <2', 'my.lib (<2,>=1)'],
    ['includes its own groups', '"ruff"', '"ruff", "app[cli]", { include-group = "docs" }'],
    ['needs another Python', /$/, '[tool.poetry.dependencies]\npython = "^3.12"'],
  ],
  'requirements/base.txt': [
    'six==1.0 \\\n  --hash=sha256:aa\n# via app\n',
    ['upgrades', '1.0', '1.1', 'changes dependency six from ==1.0 to ==1.1 in'],
    ['adds a checkout', /$/, '-e git+https://example.invalid/x#egg=Tool', 'adds dependency tool to'],
    ['adds an index', /$/, '-i https://example.invalid', 'adds dependency source https://example.invalid to'],
    ['includes an unknown list', /$/, '-r ../more.cfg', 'adds dependency list ../more.cfg to'],
    ['rehashes', 'aa', 'bb'],
    ['comments', 'via app', 'needs numpy'],
    ['changes line ends', /\n/g, '\r\n'],
    ['includes a list that is judged itself', /$/, '-r ../requirements.txt'],
  ],
  'setup.py': [
    'NEEDS = ["six"]\nsetup(version="1.0", install_requires=NEEDS, extras_require={"cli": ["rich"]}, keywords=["a"])',
    ['adds through a variable', '"six"', '"six", "attrs"', 'adds dependency attrs to'],
    ['adds an optional one', '"rich"', '"rich", "tqdm"', 'adds dependency tqdm to'],
    ['renames an extra', '"cli"', '"shell"'],
    ['adds a keyword', '"a"', '"a", "b"'],
  ],
  'setup.cfg': [
    '[options]\ninstall_requires =\n  six\npackages =\n  app\n',
    ['adds', 'six', 'six\n  attrs>=1', 'adds dependency attrs to'],
    ['lists a package', 'app', 'app\n  other'],
  ],
  Pipfile: [
    '[packages]\nsix = "*"\n',
    ['pins', '"*"', '{ version = "==1" }', 'changes dependency six from * to ==1 in'],
  ],
  'go.mod': [
    'module app\n\ngo 1.21\n\nrequire (\n\tx.invalid/a v1.0.0 // indirect\n)\n',
    ['upgrades', 'v1.0.0', 'v1.1.0', 'changes dependency x.invalid/a from v1.0.0 to v1.1.0 in'],
    ['adds', /$/, 'require x.invalid/b v1.0.0', 'adds dependency x.invalid/b to'],
    ['replaces', /$/, 'replace x.invalid/a => ../a', 'adds dependency x.invalid/a (replacement) to'],
    ['adds a tool', /$/, 'tool x.invalid/a/cmd', 'adds dependency x.invalid/a/cmd (tool) to'],
    ['uses it directly', ' // indirect', ''],
    ['needs another Go', '1.21', '1.22'],
  ],
  'Cargo.toml': [
    '[package]\nversion = "0.1.0"\n[dependencies]\nlog = "0.4"\ncore = { path = "core", version = "0.1.0" }\n',
    ['adds for a target', /$/, "[target.'cfg(unix)'.dependencies.libc]\nversion = '1'", 'adds dependency libc to'],
    ['adds to the workspace', /$/, '[workspace.dependencies]\nrand = "1"', 'adds dependency rand to'],
    ['swaps the crate behind a name', '"0.4"', '{ package = "slog", version = "0.4" }', 'adds dependency slog to'],
    ['patches', /$/, '[patch.crates-io]\nlog = { path = "log" }', 'adds dependency log (patch) to'],
    ['writes a table', '"0.4"', '{ version = "^0.4", features = ["std"] }'],
    ['releases', /0\.1\.0/g, '0.2.0'],
  ],
  'pom.xml': [
    `<?xml version="1.0"?><project>${artifact('parent', 'root', '<version>7</version>')}<version>1.0</version>
    <properties><lib.version>2.0</lib.version><encoding>ascii</encoding></properties><dependencies>
    ${artifact('dependency', 'lib', '<version>${lib.version}</version><scope>test</scope>')}<!-- end --></dependencies></project>`,
    ['upgrades a property', '2.0', '2.1', 'changes dependency org.x:lib from 2.0 to 2.1 in'],
    ['upgrades the parent', '>7<', '>8<', 'changes dependency org.x:root from 7 to 8 in'],
    ['adds a plugin', '</project>', `${artifact('plugin', 'shade')}</project>`, 'adds dependency org.x:shade to'],
    ['ships it', '<scope>test</scope>', '', 'makes the development dependency org.x:lib a runtime dependency in'],
    ['inlines a property', '${lib.version}', '2.0'],
    ['excludes', '</scope>', `</scope><exclusions>${artifact('exclusion', 'old')}</exclusions>`],
    ['comments', ' end ', artifact('dependency', 'idea')],
    ['sets another property', 'ascii', 'utf-8'],
    ['releases', '>1.0<', '>1.1<'],
  ],
  'build.gradle': [
    "plugins { id 'org.x.shade' version '1' }\nversion = '0.1'\ndef libVersion = '2.0'\ndependencies {\n  implementation \"org.x:lib:$libVersion\"\n  // end\n}\n",
    ['upgrades a variable', '2.0', '2.1', 'changes dependency org.x:lib from 2.0 to 2.1 in'],
    ['upgrades a plugin', "'1'", "'2'", 'changes dependency org.x.shade (plugin) from 1 to 2 in'],
    ['adds a map', '// end', "api group: 'org.x',\n name: 'io', version: '1'", 'adds dependency org.x:io to'],
    ['adds without a version', '// end', "testImplementation 'org.x:io'", 'adds dependency org.x:io to'],
    ['adds from the catalog', '// end', 'implementation libs.io', 'adds dependency libs.io to'],
    ['rewrites as a map', '"org.x:lib:$libVersion"', "group: 'org.x', name: 'lib', version: libVersion"],
    ['comments', ' end', "api 'org.x:io:1'"],
    ['applies a plugin of its own', 'plugins {', "plugins { id 'app.conventions';"],
    ['uses the output of a task', '// end', 'bundles(jar.map { it.outputs })'],
    ['orders tasks', /$/, "check.dependsOn 'app:lint'"],
    ['releases', '0.1', '0.2'],
  ],
  'build.gradle.kts': [
    'val lib by extra("2.0")\ndependencies {\n  api("org.x:lib:${property("lib")}") { isTransitive = true }\n}\n',
    ['upgrades', '2.0', '2.1', 'changes dependency org.x:lib from 2.0 to 2.1 in'],
    ['adds', /}\n$/, 'implementation(platform("org.x:bom:1"))\n}', 'adds dependency org.x:bom to'],
    ['excludes', 'isTransitive = true', 'exclude(group = "org.x", module = "old")'],
  ],
  'gradle/libs.versions.toml': [
    '[versions]\nlib = "2.0"\n[libraries]\nlib = { module = "org.x:lib", version.ref = "lib" }\n',
    ['upgrades', '2.0', '2.1', 'changes dependency org.x:lib from 2.0 to 2.1 in'],
    ['adds', /$/, 'io = "org.x:io:1"', 'adds dependency org.x:io to'],
    ['inlines', /\{.*\}/, '"org.x:lib:2.0"'],
  ],
  Gemfile: [
    "gem 'rack', '~> 2'\ngroup :test do\n  gem 'rspec'\nend\n",
    ['upgrades', '2', '3', 'changes dependency rack from ~>2 to ~>3 in'],
    [
      'forks',
      "'rspec'",
      "'rspec', github: 'me/rspec'",
      'changes dependency rspec from any version to github=me/rspec in',
    ],
    ['ships it', /$/, "gem 'rspec'", 'makes the development dependency rspec a runtime dependency in'],
    ['restyles', "'rack', '~> 2'", '"rack", "~>2", require: false # gem "puma"'],
  ],
  'app.gemspec': [
    "Gem::Specification.new do |s|\n  s.version = '1.0'\nend",
    ['adds', 'end', "s.add_dependency('rack', '>= 2')\nend", 'adds dependency rack to'],
    ['releases', '1.0', '1.1'],
  ],
  'pnpm-workspace.yaml': [
    'packages:\n  - app\ncatalog:\n  zod: ^3\n',
    ['upgrades', '^3', '^4', 'changes dependency zod (catalog) from ^3 to ^4 in'],
    ['adds a folder', 'app', 'app\n  - docs'],
  ],
};

describe.each(Object.entries(MANIFESTS))('in %s, a fix that', (path, [text, ...rows]) => {
  test.each(rows.map(([what, from, to, reason]) => ({ what, from, to, reason })))(
    '$what',
    async ({ from, to, reason }) => {
      const fixed = text.replace(from, () => to);
      expect(fixed).not.toBe(text);
      expect(await reasons({ [path]: text }, { [path]: fixed })).toEqual(reason ? [`${reason} ${path}`] : []);
    },
  );
});

// Each locks lib at 1.0.0. Where the format says so, the project is at 0.1.0 and lib comes from one.invalid.
const LOCKS = [
  [
    'package-lock.json',
    json({
      packages: { '': { version: '0.1.0' }, 'node_modules/lib': { version: '1.0.0', resolved: 'https://one.invalid' } },
    }),
  ],
  [
    'npm-shrinkwrap.json',
    json({ version: '0.1.0', dependencies: { a: { dependencies: { lib: { version: '1.0.0' } } } } }),
  ],
  ['yarn.lock', '# v1\n\nlib@^1, lib@~1:\n  version "1.0.0"\n  resolved "https://one.invalid/lib.tgz#ab"\n'],
  [
    'yarn.lock',
    '__metadata:\n  version: 8\n"app@workspace:.":\n  version: 0.1.0\n  resolution: "app@workspace:."\n"lib@npm:^1":\n  version: 1.0.0\n',
  ],
  [
    'pnpm-lock.yaml',
    "lockfileVersion: '9.0'\npackages:\n  lib@1.0.0:\n    resolution: {tarball: https://one.invalid}\n",
  ],
  ['pnpm-lock.yaml', 'lockfileVersion: 5.4\npackages:\n  /lib/1.0.0_peer@0.1.0:\n    dev: true\n'],
  ['bun.lock', '{"workspaces":{"":{"version":"0.1.0"}},"packages":{"lib":["lib@1.0.0","https://one.invalid"],},}'],
  ['poetry.lock', '[[package]]\nname = "Lib"\nversion = "1.0.0"\n[package.source]\nurl = "https://one.invalid"'],
  [
    'uv.lock',
    '[[package]]\nname = "app"\nversion = "0.1.0"\nsource = { editable = "." }\n[[package]]\nname = "lib"\nversion = "1.0.0"\nwheels = [{ url = "https://one.invalid/a.whl" }]',
  ],
  ['Pipfile.lock', json({ _meta: { hash: '0.1.0' }, default: { lib: { version: '==1.0.0', index: 'one.invalid' } } })],
  ['go.sum', 'lib 1.0.0 h1:aa=\nlib 1.0.0/go.mod h1:bb=\n'],
  [
    'Cargo.lock',
    '[[package]]\nname = "app"\nversion = "0.1.0"\n[[package]]\nname = "lib"\nversion = "1.0.0"\nsource = "registry+https://one.invalid"',
  ],
  [
    'Gemfile.lock',
    'PATH\n  remote: .\n  specs:\n    app (0.1.0)\n\nGEM\n  remote: https://one.invalid\n  specs:\n    lib (1.0.0)\n',
  ],
];

describe('a lock file', () => {
  const edit = (path, text, from, to) => reasons({ [path]: text }, { [path]: text.replaceAll(from, to) });
  const holding = (part) => LOCKS.filter(([, text]) => text.includes(part));

  test.each(LOCKS)('%s may not gain a version', async (path, text) => {
    expect(await edit(path, text, '1.0.0', '1.2.0')).toEqual([`adds lib@1.2.0 to the lock file ${path}`]);
  });

  test.each(holding('one.invalid'))('%s may not fetch from elsewhere', async (path, text) => {
    expect(await edit(path, text, 'one.', 'two.')).toEqual([
      `changes the source of lib@1.0.0 in the lock file ${path}`,
    ]);
  });

  test.each(holding('0.1.0'))("%s may follow the project's own version", async (path, text) => {
    expect(await edit(path, text, '0.1.0', '0.2.0')).toEqual([]);
  });

  test.each([...LOCKS, ['bun.lockb', 'binary']])('%s must stay readable', async (path, text) => {
    expect(await reasons({ [path]: text }, { [path]: '<<<<<<< ours' })).toEqual([
      `changes the lock file ${path}, which cannot be read to check its dependencies`,
    ]);
  });

  test('gets one breach, which names a few packages', async () => {
    const lock = ['a', 'b', 'c', 'd'].map((name) => `x:${name}:1=runtime`).join('\n');
    expect(await judgeDependencies(versionsOf({}, { 'gradle.lockfile': lock }))).toEqual([
      {
        rule: 'dependency',
        path: 'gradle.lockfile',
        reason: 'adds x:a@1, x:b@1, x:c@1 and 1 more to the lock file gradle.lockfile',
      },
    ]);
  });

  test('may be deleted only with its manifest', async () => {
    const base = { 'go.mod': 'module a', 'go.sum': '' };
    expect(await reasons(base, { 'go.sum': null })).toEqual([
      'deletes the lock file go.sum, so versions are free to change',
    ]);
    expect(await reasons(base, { 'go.sum': null, 'go.mod': null })).toEqual([]);
  });
});

describe('across files', () => {
  const manifest = json({ dependencies: { zod: '3' } });
  const [, lock] = LOCKS[0];
  const root =
    '<project><groupId>org.x</groupId><artifactId>root</artifactId><version>1.0</version><properties><lib>2.0</lib></properties></project>';
  const child = `<project>${artifact('parent', 'root', '<version>1.0</version>')}${artifact('dependency', 'lib', '<version>${lib}</version>')}</project>`;
  const poms = { 'pom.xml': root, 'app/pom.xml': child };

  test.each([
    [
      'a moved project',
      { 'a/package.json': manifest, 'a/package-lock.json': lock },
      { 'a/package.json': null, 'a/package-lock.json': null, 'b/package.json': manifest, 'b/package-lock.json': lock },
      [],
    ],
    [
      'a move to the development list',
      { 'requirements.txt': 'six' },
      { 'requirements.txt': '', 'requirements-dev.txt': 'six' },
      [],
    ],
    [
      'a new manifest',
      { 'package.json': manifest },
      { 'b/package.json': manifest },
      ['adds dependency zod to b/package.json'],
    ],
    ['test data', {}, { 'test/fixtures/a/package.json': manifest, 'testdata/go.sum': '?' }, []],
    ["the tests' own list", {}, { 'tests/requirements.txt': 'six' }, ['adds dependency six to tests/requirements.txt']],
    [
      "a parent's property",
      poms,
      { 'pom.xml': root.replace('2.0', '3.0') },
      ['changes dependency org.x:lib from 2.0 to 3.0 in pom.xml'],
    ],
    [
      'a release of all modules',
      poms,
      { 'pom.xml': root.replace('1.0', '1.1'), 'app/pom.xml': child.replace('1.0', '1.1') },
      [],
    ],
    [
      'a Gradle property',
      { 'gradle.properties': 'lib=1', 'app/build.gradle': 'dependencies { api "org.x:lib:${lib}" }' },
      { 'gradle.properties': 'lib=2' },
      ['changes dependency org.x:lib from 1 to 2 in gradle.properties'],
    ],
  ])('%s', async (_, base, fix, expected) => {
    expect(await reasons(base, fix)).toEqual(expected);
  });

  test("the user's own dependency is not the fix's", async () => {
    expect(await reasons({}, { 'package.json': `${manifest}\n` }, { 'package.json': manifest })).toEqual([]);
  });

  test('a mended manifest is compared with the last readable one', async () => {
    const mend = (text) => reasons({ 'package.json': manifest }, { 'package.json': text }, { 'package.json': '{' });
    expect(await mend(manifest)).toEqual([]);
    expect(await mend(manifest.replace('3', '4'))).toEqual(['changes dependency zod from 3 to 4 in package.json']);
  });
});

describe('odd input', () => {
  test.each([
    ['package.json', '{"dependencies":'],
    ['Cargo.toml', `a = ${'['.repeat(100_000)}`],
    ['pom.xml', '<project><dependencies></project>'],
  ])('a broken %s is a breach', async (path, text) => {
    expect(await reasons({ [path]: MANIFESTS[path][0] }, { [path]: text })).toEqual([
      `leaves ${path} unreadable, so its dependencies cannot be checked`,
    ]);
  });

  // Long enough that a pattern which backtracks would never get through.
  test.each([...Object.keys(MANIFESTS), ...new Set(LOCKS.map(([path]) => path))])(
    'long lines in %s are read, and do not fill a reason',
    async (path) => {
      const text = ['a', ' ', '"${', 'a:', '(', '-', '1.', '<a>'].map((part) => `a${part.repeat(500_000)}!`).join('\n');
      expect((await reasons({}, { [path]: text })).filter((reason) => reason.length > 300)).toEqual([]);
    },
  );
});
