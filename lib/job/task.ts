/** The function that runs a task. Only loaders can reach the graph. */
export type Role = 'splitter' | 'loader' | 'aggregator';
