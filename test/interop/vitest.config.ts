import { defineConfig } from 'vitest/config';
import base from '../../vitest.config.ts';

export default defineConfig({
  test: { ...base.test, include: ['test/interop/*.interop.ts'], testTimeout: 300_000, hookTimeout: 300_000 },
});
