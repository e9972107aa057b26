export function sortedBy(items, key) {
  const text = (item) => JSON.stringify(key(item));
  return items.toSorted((a, b) => (text(a) < text(b) ? -1 : 1));
}

export function sortedGraph({ vertices, edges }) {
  return {
    vertices: sortedBy(vertices, ({ tag, id }) => [tag, id]),
    edges: sortedBy(edges, ({ type, src, dst, rank }) => [type, src, dst, rank]),
  };
}
