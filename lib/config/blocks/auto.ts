import { z } from 'zod';
import { flag, name, oneOf, own, text } from '../key-types.ts';
import { type AutoMapping, FORMS } from '../model.ts';
import type { Translation } from '../translation.ts';
import { idKeys, toId } from './id.ts';
import { actionOf, expireSeconds, modeKey } from './mapping-keys.ts';

export const autoKeys = z.strictObject({
  form: own(oneOf(FORMS).optional().describe('The kind of header. By default whichever each file has.')),
  mode: modeKey,
  id: idKeys.optional().describe('What every id starts from, such as a prefix or a hash. The header gives its column.'),
  withLabel: own(flag.optional().describe('Whether a typed header must, or must not, start with :LABEL.')),
  nullValue: text.optional().describe('The cell text that means NULL. In Gremlin CSV it is null by default.'),
  keepEdgeIdAs: own(
    name.optional().describe("A property that gets an edge's own id, from Gremlin CSV, GraphML or APOC's JSON."),
  ),
  arrayDelimiter: own(
    text
      .pipe(z.string().min(1))
      .optional()
      .describe("Between labels and array items in neo4j-admin's CSV. By default ;."),
  ),
  concatIds: own(flag.optional().describe("Joins neo4j-admin's several :ID columns with nothing between them.")),
  expireSeconds,
});

interface AutoSourceKeys {
  readonly auto?: z.output<typeof autoKeys>;
  readonly tags: readonly unknown[];
  readonly edges: readonly unknown[];
}

export function toAuto(source: AutoSourceKeys, translation: Translation): AutoMapping | undefined {
  const { diagnostics } = translation;
  const listed = source.tags.length + source.edges.length;
  if (!source.auto) {
    if (listed > 0) return undefined;
    // An empty list or an unknown key is more likely a slip than a wish to have every column loaded.
    if (diagnostics.hasUnknownKey(source) || ['tags', 'edges'].some((key) => diagnostics.isWritten(source, key))) {
      diagnostics.mistake(
        diagnostics.lineOf(source),
        'this source maps nothing; list its tags or edges, or leave both out for files that map themselves',
      );
    }
    return { action: 'INSERT', isDefaultAction: true };
  }
  const { mode, id, ...rest } = source.auto;
  const line = diagnostics.lineOf(source, 'auto');
  if (listed > 0 && rest.form !== 'typed') {
    diagnostics.mistake(
      line,
      'only a typed header adds to listed tags or edges; set form: typed, or remove one of them',
    );
  } else if (source.edges.length > 0 && listed > 1) {
    diagnostics.mistake(line, 'a typed header describes tags or one edge; give each edge a source of its own');
  }
  const isDefaultAction = mode === undefined || undefined;
  return { ...rest, action: actionOf({ mode }), isDefaultAction, id: id && toId(id, translation) };
}
