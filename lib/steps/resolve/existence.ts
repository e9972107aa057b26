import { JobFailure } from '../../engine/context.ts';
import { requireReadable, tagsIn, whyUnreadable } from '../../nebula/broken-reads.ts';
import type { Graph } from '../../nebula/graph.ts';
import { fetchEdgeExistence, fetchTags, fetchVertexExistence } from '../../nebula/lookup.ts';
import type { Plan } from '../plan.ts';
import { onlyCountsOrphans } from '../schema/look-ups.ts';

export interface ExistenceQuestion {
  readonly key: Buffer;
  readonly element: number;
  /** The answer that lets the key's first write through, for when the graph cannot be known yet. */
  readonly hopedFor: boolean;
}

export interface EndpointQuestion {
  readonly id: Buffer;
  /** The tags that the job deletes from it. */
  readonly lost: readonly string[];
}

/** What the graph held before the job. The first pass asks it and keeps the answers; later ones replay them. */
export class Existence {
  readonly #plan: Plan;
  readonly #graph: Graph;
  readonly #stored: Buffer | undefined;
  readonly #answers: Buffer[] = [];
  #asked = 0;

  constructor(plan: Plan, graph: Graph, stored: Buffer | undefined) {
    this.#plan = plan;
    this.#graph = graph;
    this.#stored = stored;
  }

  /** Every answer, in the order asked. Each pass asks the same questions in the same order. */
  get facts(): Buffer {
    return Buffer.concat(this.#answers);
  }

  async ofKeys(questions: readonly ExistenceQuestion[]): Promise<Buffer> {
    const from = this.#asked;
    this.#asked += questions.length;
    if (this.#stored !== undefined) return this.#stored.subarray(from, this.#asked);
    const answers = Buffer.from((await this.#ask(questions)).map(Number));
    this.#answers.push(answers);
    return answers;
  }

  /** The job never writes the tags that this looks for, so it may be asked between rounds too. */
  async ofEndpoints(questions: readonly EndpointQuestion[]): Promise<boolean[]> {
    if (this.#plan.graph !== 'live' || this.#plan.hasNoVertices || questions.length === 0)
      return questions.map(() => this.#plan.graph === 'unknown');
    const { schema, existingElements, import: config } = this.#plan;
    const known = tagsIn(schema.elements.slice(0, existingElements));
    if (known.length === 0) return questions.map(() => false);
    const problem = whyUnreadable('existence', known, 'orphan edges cannot be found');
    // The plan has warned that they are not counted.
    if (problem && onlyCountsOrphans(config.settings)) return questions.map(() => true);
    if (problem) throw new JobFailure(problem);
    const ids = questions.map(({ id }) => id);
    if (questions.every(({ lost }) => lost.length === 0)) {
      const narrowest = known.reduce((best, tag) => (tag.props.length < best.props.length ? tag : best));
      return fetchVertexExistence(this.#graph, narrowest.name, ids);
    }
    const tags = await fetchTags(this.#graph, ids);
    return questions.map(({ lost }, at) => tags[at].some((tag) => !lost.includes(tag)));
  }

  /** A mapping with no mode asks only in order to keep the properties that it does not map. */
  #wayRound(element: number): string {
    const keepsOthers = this.#plan.bindings.some(({ mappings }) =>
      mappings.some((own) => own.element === element && own.isDefaultAction && own.action === 'UPSERT'),
    );
    return keepsOthers ? ', nor keep the properties that are not mapped, which mode: INSERT would clear' : '';
  }

  async #ask(questions: readonly ExistenceQuestion[]): Promise<boolean[]> {
    const { graph, schema, existingElements, hasNoVertices } = this.#plan;
    const answers = questions.map(({ hopedFor }) => graph === 'unknown' && hopedFor);
    if (graph !== 'live') return answers;
    for (const element of new Set(questions.map((question) => question.element))) {
      const { kind, name } = schema.elements[element];
      if (element >= existingElements || (kind === 'vertex' && hasNoVertices)) continue;
      const read = kind === 'edge' ? [schema.elements[element]] : tagsIn(schema.elements.slice(0, existingElements));
      requireReadable(
        'existence',
        read,
        `the job cannot tell which keys ${name} already has${this.#wayRound(element)}`,
      );
      const own = [...questions.keys()].filter((at) => questions[at].element === element);
      const keys = own.map((at) => questions[at].key);
      const found =
        kind === 'edge'
          ? await fetchEdgeExistence(this.#graph, name, keys)
          : (await fetchTags(this.#graph, keys, name)).map((tags) => tags.includes(name));
      own.forEach((at, position) => {
        answers[at] = found[position];
      });
    }
    return answers;
  }
}
