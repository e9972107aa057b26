import { posix } from 'node:path';
import { ConfigError } from '../lib/config/config-error.ts';
import type { Environment } from '../lib/config/environment.ts';
import { loadConfig } from '../lib/config/load.ts';
import type { Import } from '../lib/config/model.ts';
import type { DeployedImport } from '../lib/hosts/aws/deployment.ts';

export interface Translation {
  readonly imports: readonly DeployedImport[];
  /** For whoever deploys. */
  readonly warnings: readonly string[];
}

/** The name starts each job's id, which is a folder name. */
const IMPORT_NAME = /^[A-Za-z0-9][\w.-]{0,63}$/;

/** Reads config files into what ships with the functions. Throws one `ConfigError` with every mistake. */
export function translateImports(files: Readonly<Record<string, string>>, env: Environment): Translation {
  const imports: DeployedImport[] = [];
  const problems: string[] = [];
  const warnings: string[] = [];
  if (Object.keys(files).length === 0) problems.push('there is no import; name at least one config file');
  for (const [name, path] of Object.entries(files)) {
    const about = (text: string): string => `import ${name}: ${text}`;
    if (!IMPORT_NAME.test(name)) {
      problems.push(about('its name must be 1 to 64 letters, digits, dots, dashes or underscores'));
    }
    try {
      // The password comes from Secrets Manager, so a config that reads it from the environment need not find it.
      const loaded = loadConfig(path, { ...env, NEBULA_PASSWORD: UNUSED_PASSWORD });
      const config = loaded.import;
      imports.push({ name, prefix: config.trigger.prefix ?? name, config, warnings: loaded.warnings });
      problems.push(...problemsOnAws(config).map(about));
      warnings.push(...loaded.warnings.map(about));
      if (loaded.password !== undefined && loaded.password !== UNUSED_PASSWORD) {
        warnings.push(about(`the password in ${path} is not deployed; the loader reads the stack's secret`));
      }
    } catch (error) {
      if (!(error instanceof ConfigError)) throw error;
      problems.push(...error.problems.map(about));
    }
  }
  problems.push(...overlaps(imports));
  if (problems.length > 0) throw new ConfigError(problems);
  return { imports, warnings };
}

const UNUSED_PASSWORD = 'from-secrets-manager';

function problemsOnAws(config: Import): string[] {
  const problems: string[] = [];
  if (!config.trigger.waitForSuccess) {
    const wipes = [...config.hooks.before, ...config.hooks.after]
      .flatMap(({ statements }) => statements)
      .flatMap((statement) => destructiveWordIn(statement) ?? [])
      .map((word) => `a ${word} hook`);
    if (config.settings.clearSpace) wipes.push('clearing the space');
    for (const wipe of new Set(wipes)) {
      problems.push(`${wipe} would wipe the graph at every upload; remove it, or set trigger.waitForSuccess`);
    }
  }
  for (const { path } of config.sources) {
    if (/^(\/|\.\.\/)/.test(posix.normalize(path))) {
      problems.push(`the source ${path} is outside the import's folder of the bucket; make it a relative path inside`);
    }
  }
  return problems;
}

const QUOTED_OR_COMMENT = /"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|`[^`]*`|\/\*.*?\*\/|(?:#|\/\/)[^\n]*/gs;

function destructiveWordIn(ngql: string): string | undefined {
  return /\b(?:DROP|CLEAR(?=\s+SPACE))\b/i.exec(ngql.replace(QUOTED_OR_COMMENT, ' '))?.[0].toUpperCase();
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
