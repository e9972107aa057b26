import { posix } from 'node:path';
import { ConfigError } from '../lib/base/errors.ts';
import type { Environment } from '../lib/config/environment.ts';
import { type Import, readsStandardInput } from '../lib/config/model.ts';
import { startsOnUpload } from '../lib/hosts/aws/arrival/route.ts';
import type { DeployedImport } from '../lib/hosts/aws/deployment.ts';
import { isRemote } from '../lib/sources/match.ts';
import { statementsOf } from '../lib/steps/hooks/hook-effects.ts';
import { type Credential, loadWithoutCredentials } from './credentials.ts';

export interface Translation {
  readonly imports: readonly DeployedImport[];
  readonly credentials: readonly Credential[];
  /** For whoever deploys. */
  readonly warnings: readonly string[];
}

/** The name starts each job's id, which is a folder name. */
const IMPORT_NAME = /^[A-Za-z0-9][\w.-]{0,63}$/;

/** Reads config files into what ships with the functions. Throws one `ConfigError` with every mistake. */
export function translateImports(files: Readonly<Record<string, string>>, env: Environment): Translation {
  const imports: DeployedImport[] = [];
  const credentials: Credential[] = [];
  const problems: string[] = [];
  const warnings: string[] = [];
  if (Object.keys(files).length === 0) problems.push('there is no import; name at least one config file');
  for (const [name, path] of Object.entries(files)) {
    const about = (text: string): string => `import ${name}: ${text}`;
    if (!IMPORT_NAME.test(name)) {
      problems.push(about('its name must be 1 to 64 letters, digits, dots, dashes or underscores'));
    }
    try {
      const { import: config, advice, ...loaded } = loadWithoutCredentials(name, path, env);
      imports.push({ name, prefix: config.trigger.prefix ?? name, config, warnings: loaded.warnings });
      credentials.push(...loaded.credentials);
      problems.push(...problemsOnAws(config).map(about));
      warnings.push(...[...loaded.warnings, ...advice].map(about));
    } catch (error) {
      if (!(error instanceof ConfigError)) throw error;
      problems.push(...error.problems.map(about));
    }
  }
  problems.push(...overlaps(imports));
  if (problems.length > 0) throw new ConfigError(problems);
  return { imports, credentials, warnings };
}

function problemsOnAws(config: Import): string[] {
  const problems: string[] = [];
  const uploaded = config.sources.filter((source) => !isRemote(source));
  if (uploaded.length > 0 && startsOnUpload(config.trigger)) {
    const wipes = statementsOf([...config.hooks.before, ...config.hooks.after])
      .flatMap((statement) => destructiveWordIn(statement) ?? [])
      .map((word) => `a ${word} hook`);
    if (config.settings.clearSpace) wipes.push('clearing the space');
    for (const wipe of new Set(wipes)) {
      problems.push(
        `${wipe} would wipe the graph at every upload; remove it, or set trigger.waitForSuccess, schedule or onDemand`,
      );
    }
  }
  if (config.policy?.loader === 'swap' && uploaded.length > 0 && startsOnUpload(config.trigger)) {
    problems.push(
      'a swap would take each upload for the whole snapshot; set trigger.waitForSuccess, schedule or onDemand',
    );
  }
  if (uploaded.some(readsStandardInput))
    problems.push('the path - is standard input, which a stack has none of; name the files');
  for (const { path } of uploaded) {
    if (/^(\/|\.\.\/)/.test(posix.normalize(path))) {
      problems.push(`the source ${path} is outside the import's folder of the bucket; make it a relative path inside`);
    }
  }
  return problems;
}

/** `statement` has no comments. */
function destructiveWordIn(statement: string): string | undefined {
  const [, verb] =
    /^(DROP|CLEAR)\b/i.exec(statement) ?? /^ALTER\s+(?:TAG|EDGE)\b.*\b(DROP)\s*\(/is.exec(statement) ?? [];
  return verb?.toUpperCase();
}

function overlaps(imports: readonly DeployedImport[]): string[] {
  const holds = (outer: DeployedImport, inner: DeployedImport): boolean =>
    `${inner.prefix}/`.startsWith(`${outer.prefix}/`);
  return imports.flatMap((first, index) =>
    imports
      .slice(index + 1)
      .filter((second) => holds(first, second) || holds(second, first))
      .map(
        (second) =>
          `the folders of the imports ${first.name} (${first.prefix}/) and ${second.name} (${second.prefix}/) ` +
          'overlap; give each its own trigger.prefix',
      ),
  );
}
