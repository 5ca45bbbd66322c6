import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    // Each end-to-end file starts a control plane, and some assert on lateness: more at once would starve them.
    maxWorkers: 4,
    // Loading the engine and the sandbox anew for each file would take minutes.
    isolate: false,
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 45_000, interval: 100 } },
    projects: [
      { extends: true, test: { name: 'unit', include: ['packages/**/*.test.ts'] } },
      {
        extends: true,
        test: {
          name: 'system',
          include: ['deploy/**/*.test.ts', 'test/{bench,lint,sandbox,e2e,simulation,explore}/**/*.test.ts'],
        },
      },
    ],
  },
});
