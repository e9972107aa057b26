import packageJson from '../package.json' with { type: 'json' };
import type { BundledPackage } from './bundled-packages.ts';

const SPDX_EXPRESSION = /^\(?[\w.+-]+( (AND|OR|WITH) [\w.+-]+)*\)?$/;

function componentOf({ name, version, license }: Pick<BundledPackage, 'name' | 'version' | 'license'>): {
  readonly purl: string;
  readonly [key: string]: unknown;
} {
  const purl = `pkg:npm/${name.replace('@', '%40')}@${version}`;
  const licenses = license && [
    SPDX_EXPRESSION.test(license) ? { expression: license } : { license: { name: license } },
  ];
  return { type: 'library', 'bom-ref': purl, name, version, purl, licenses };
}

/** A CycloneDX bill of materials. It has no date or serial number, so that one commit always gives the same bytes. */
export function sbomOf(packages: readonly BundledPackage[]): string {
  const own = componentOf(packageJson);
  const dependsOn = packages.filter(({ isDirect }) => isDirect).map((each) => componentOf(each).purl);
  const bom = {
    bomFormat: 'CycloneDX',
    specVersion: '1.5',
    version: 1,
    metadata: { component: { ...own, type: 'application' } },
    components: packages.map(componentOf),
    dependencies: [{ ref: own.purl, dependsOn }],
  };
  return `${JSON.stringify(bom, undefined, 1)}\n`;
}
