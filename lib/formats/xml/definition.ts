import type { FormatDefinition } from '../definition.ts';

export interface XmlSettings {
  /** The elements from the root to a row, where `*` is any. */
  readonly rowsPath: readonly string[];
  /** Absent: both. */
  readonly style?: 'elements' | 'attributes';
}

declare module '../../config/model/input.ts' {
  interface Input {
    readonly xml?: XmlSettings;
  }
}

export const xml: FormatDefinition<{ rows: string[]; style?: XmlSettings['style'] }> = {
  extensions: ['xml', 'graphml'],
  block: {
    help: 'Where the rows and columns of XML are.',
    keys: ({ z, own, oneOf, parsed }) =>
      z.object({
        rows: own(
          parsed(parseElementPath, 'a path of elements from the root, such as /people/person')
            .prefault('/*/*')
            .describe("The path of the row elements. By default the root's children."),
        ),
        style: own(oneOf(['elements', 'attributes']).optional().describe('What the columns are. By default both.')),
      }),
    toSettings: ({ rows, style }): XmlSettings => ({ rowsPath: rows, style }),
  },
  load: async () => (await import('./xml.ts')).xml,
};

function parseElementPath(path: string): string[] | undefined {
  return /^(\/(\*|[^\s/*[\]@()]+))+$/.test(path) ? path.slice(1).split('/') : undefined;
}
