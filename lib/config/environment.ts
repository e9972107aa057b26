export type Environment = Readonly<Record<string, string | undefined>>;

const REFERENCE = /\$\$\{|\$\{(?:([A-Za-z_]\w*)\})?/g;
const ESCAPE_ADVICE = 'write $${ for a literal ${';

/** Replaces each `${NAME}` once, so what the environment holds is never read again. */
export function expand(text: string, env: Environment, isSecret: boolean): { text: string; mistakes: string[] } {
  const mistakes: string[] = [];
  const expanded = text.replace(REFERENCE, (reference: string, name?: string) => {
    if (reference === '$${') return '${';
    const value = name !== undefined && Object.hasOwn(env, name) ? env[name] : undefined;
    if (value !== undefined) return value;
    // In the middle of a password, what looks like a name may be part of the password.
    const variable = isSecret && reference !== text ? 'an environment variable that' : `${name}, which`;
    mistakes.push(
      name === undefined
        ? `has a \${ that opens no \${NAME}; ${ESCAPE_ADVICE}`
        : `reads ${variable} is not set; set it in the environment, or ${ESCAPE_ADVICE}`,
    );
    return '';
  });
  return { text: expanded, mistakes };
}

/** The graph's password: the environment's, else the config's, else the one that NebulaGraph ships with. */
export function passwordOf(config: { readonly password?: string } = {}): string {
  return process.env.NEBULA_PASSWORD ?? config.password ?? 'nebula';
}
