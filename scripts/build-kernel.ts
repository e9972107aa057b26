import { writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { main } from 'assemblyscript/asc';

// The results are committed, so that tests, bundles and synthesis need no build step. CI checks that they are current.

const MODULES = { KERNEL_BASE64: 'convert/kernel', PICKER_BASE64: 'formats/json' };
const options = ['-O3', '--noAssert', '--runtime', 'stub', '--enable', 'simd', '--use', 'abort='];

for (const [name, path] of Object.entries(MODULES)) {
  const folder = fileURLToPath(new URL(`../lib/${path}/`, import.meta.url));
  let binary: Buffer | undefined;
  const { error } = await main(['assembly/index.ts', '--baseDir', folder, '--outFile', 'module.wasm', ...options], {
    stderr: process.stderr,
    writeFile: (_name: string, contents: Uint8Array | string): void => {
      binary = Buffer.from(contents);
    },
  });
  if (error || !binary) throw error;
  writeFileSync(
    `${folder}binary.ts`,
    `// Made from assembly/ by \`npm run generate\`.\nexport const ${name}: string =\n  '${binary.toString('base64')}';\n`,
  );
}
