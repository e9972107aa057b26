/** Starts each bundle, as CommonJS code inside one requires Node's own modules. */
export const REQUIRE_BANNER =
  "import { createRequire as createBundleRequire } from 'node:module';\nconst require = createBundleRequire(import.meta.url);";
