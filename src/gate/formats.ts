import type { Breach } from '../model/breach.ts';
import { isLockPath, isTestPath } from '../model/path-kinds.ts';
import { matchPaths } from '../model/paths.ts';
import { ecosystemOf } from '../syntax/manifests/read.ts';
import { isTestDataPath } from '../syntax/test-data.ts';

const DATA = '{json,jsonc,json5,yml,yaml,toml,ini,properties,conf,cfg,xml}';
const MIGRATION = '{sql,cql,py,rb,js,cjs,mjs,ts,go,rs,php,java,kt,cs,exs,xml,yml,yaml,json,toml}';

/** Globs by the kind of file that they find, at any depth and in any case. The first kind to match names a file. */
const FORMAT_PATTERNS: Readonly<Record<string, readonly string[]>> = {
  'CI workflow': [
    '.github/workflows/*.{yml,yaml}',
    '.github/actions/**/action.{yml,yaml}',
    '.{gitea,forgejo}/workflows/*.{yml,yaml}',
    '{*,}.gitlab-ci.{yml,yaml}',
    '.gitlab/ci/**/*.{yml,yaml}',
    '.{circleci,buildkite,woodpecker,semaphore,azure-pipelines,tekton}/**/*.{yml,yaml,json}',
    '.{travis,drone,cirrus,appveyor,woodpecker}.{yml,yaml}',
    '{appveyor,bitbucket-pipelines,buildkite,buildspec,cloudbuild,codemagic}.{yml,yaml}',
    'azure-pipelines*.{yml,yaml}',
    '{Jenkinsfile,Jenkinsfile.*,*.jenkinsfile}',
    '.teamcity/**/*.kts',
  ],
  migration: [
    `migrations/**/*.${MIGRATION}`,
    `{db,database}/{migrate,migration,changelog}/**/*.${MIGRATION}`,
    // TypeORM numbers its files, unlike code that is merely about migration.
    `migration/**/[0-9]*.${MIGRATION}`,
    '{migrate,migration,drizzle}/**/*.sql',
    'alembic/versions/**/*.py',
    `{flyway,liquibase}/**/*.{sql,xml,yml,yaml,json}`,
    '{V,U}[0-9]*__*.sql',
    'R__*.sql',
    '*.{up,down}.sql',
    'db.changelog*.{sql,xml,yml,yaml,json}',
  ],
  schema: [
    '*.{proto,graphql,graphqls,gql,prisma,avsc,avdl,avpr,thrift,xsd,wsdl,fbs,capnp,smithy,dbml}',
    '{schema,*.schema,*-schema,*_schema}.{json,yml,yaml,sql}',
    '{schema.rb,structure.sql}',
    '{schema,schemas}/**/*.{json,yml,yaml,sql}',
    '{openapi,swagger,asyncapi}{,[-_.]*}.{json,yml,yaml}',
    '*.{openapi,swagger}.{json,yml,yaml}',
    '{openapi,swagger}/**/*.{json,yml,yaml}',
  ],
  'config format': [
    '{*,}.env{,.*}.{example,sample,template,dist,defaults,schema}',
    '{env.example,example.env,sample.env}',
    `{config,configs,conf}/**/*.${DATA}`,
    `{config,settings}{,.*}.${DATA}`,
    `*.{example,sample}.${DATA}`,
    `*.${DATA}.{example,sample,template,dist}`,
    '{application,bootstrap}{,-*}.{yml,yaml,properties,conf}',
    'appsettings{,.*}.json',
    '{tsconfig,jsconfig}{,.*}.json',
  ],
};

const KINDS = Object.entries(FORMAT_PATTERNS).map(([kind, patterns]) => ({
  kind,
  matches: matchPaths(
    patterns.map((pattern) => `**/${pattern}`),
    { ignoreCase: true },
  ),
}));

const PROSE = /\.(mdx?|rst|adoc|txt)$|(^|\/)(locales?|i18n)\//i;

interface FormatOptions {
  /** The paths of the user's own change, which a fix may go on changing. */
  touched: ReadonlySet<string>;
  /** The project's own globs. They hold for tests and docs too. */
  guarded: readonly string[];
}

/** The schemas, migrations, CI workflows and config formats that a fix is the first to change. */
export function judgeFormats(paths: readonly string[], { touched, guarded }: FormatOptions): Breach[] {
  const isGuarded = matchPaths(guarded, { anywhere: true });
  return paths.flatMap((path): Breach[] => {
    if (touched.has(path)) return [];
    const kind = builtInKindOf(path) ?? (isGuarded(path) ? 'guarded file' : undefined);
    return kind ? [{ rule: 'format', path, reason: `changes the ${kind} ${path}` }] : [];
  });
}

function builtInKindOf(path: string): string | undefined {
  if (PROSE.test(path) || isTestDataPath(path) || isLockPath(path) || ecosystemOf(path)) return undefined;
  const kind = KINDS.find(({ matches }) => matches(path))?.kind;
  // A folder such as `.github/actions/test/` holds a job, and no tests.
  if (kind === 'CI workflow' && path.startsWith('.')) return kind;
  if (isTestPath(path)) return undefined;
  // An API's description often lives in `docs/`.
  return kind === 'schema' || !/^(docs?|\.github|\.vscode)\//.test(path) ? kind : undefined;
}
