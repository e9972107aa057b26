import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';

const read = (path) => readFileSync(new URL(`../${path}`, import.meta.url), 'utf8');
const { version, inlinedDependencies, devDependencies } = JSON.parse(read('package.json'));
const { components, dependencies } = JSON.parse(read('dist/sbom.cdx.json'));

test('package.json names the libraries that the bundles hold, at the versions that it pins', () => {
  const direct = components.filter(({ purl }) => dependencies[0].dependsOn.includes(purl));
  expect(Object.fromEntries(direct.map(({ name, version }) => [name, version]))).toEqual(
    Object.fromEntries(inlinedDependencies.map((name) => [name, devDependencies[name]])),
  );
});

test("the bill of materials has what those import in turn, and none of the Thrift runtime's transports", () => {
  const names = components.map(({ name }) => name);
  expect(names).toEqual(expect.arrayContaining(['node-int64', '@smithy/core']));
  expect(names.filter((name) => ['ws', 'q', 'isomorphic-ws'].includes(name))).toEqual([]);
});

test('the changelog has an entry for this version', () => {
  expect(read('CHANGELOG.md')).toContain(`\n## ${version}`);
});
