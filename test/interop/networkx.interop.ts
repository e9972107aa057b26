import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runJob, scratchFolder } from '../support/jobs.ts';
import { sandboxWith } from '../support/sandbox.ts';
import { networkxPython, run } from './tools.ts';

/** Writes a random multigraph as GraphML, and prints what it holds. */
const WRITER = String.raw`
import json, random, sys, networkx as nx
random.seed(1)
graph = nx.MultiGraph(node_default={'colour': 'red'})
for n in range(40):
    text = random.choice(['', ' x ', '007', 'a\nb', '<&>"', 'NULL', '2020-01-01', '中'])
    graph.add_node(f'n {n}é', big=2**62 + n, share=random.random() * 10**random.randint(-30, 30), up=n % 2 == 0, text=text)
    if n % 3: graph.nodes[f'n {n}é']['colour'] = 'blue'
for _ in range(300):
    graph.add_edge(*random.choices(list(graph)[:12], k=2), **random.choice([{}, {'weight': 1}, {'weight': 2.5}]))
nx.write_graphml(graph, sys.argv[1])
print(json.dumps({
    'nodes': {n: {'colour': 'red', **data, 'big': str(data['big'])} for n, data in graph.nodes(data=True)},
    'edges': [[a, b, data.get('weight')] for a, b, data in graph.edges(data=True)],
}))`;

test('the GraphML that networkx writes gives the graph that it held', async () => {
  const folder = scratchFolder({ 'import.yaml': { manager: { spaceName: 's' }, settings: { createSchema: true } } });
  const { stdout } = await run(await networkxPython(), ['-c', WRITER, join(folder, 'net.graphml')]);
  const { nodes, edges } = JSON.parse(stdout);
  const { graph } = await runJob(await sandboxWith(''), { folder });
  expect(Object.fromEntries(graph.vertices.map(({ id, props }) => [id, props]))).toEqual(nodes);
  const stored = graph.edges.map(({ src, dst, props }) => [src, dst, props.weight]);
  expect(stored.map(String).sort()).toEqual(edges.map(String).sort());
});
