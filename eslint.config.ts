import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import ts from 'typescript-eslint';

const tests = ['**/*.test.ts', '**/*.fixtures.ts', 'test/**'];
const forbid = (group: string[], message: string) => ({
  '@typescript-eslint/no-restricted-imports': ['error', { patterns: [{ group, message }] }],
});

export default defineConfig(
  { ignores: ['.toolchain', 'bin', 'dist'] },
  js.configs.recommended,
  ts.configs.recommended,
  {
    files: ['packages/*/src/**/*.{ts,tsx}', 'scripts/*.ts', 'deploy/*.ts'],
    ignores: tests,
    extends: [ts.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: { '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }] },
  },
  { files: tests, rules: { '@typescript-eslint/no-explicit-any': 'off' } },
  {
    files: ['packages/state-machines/src/**'],
    ignores: tests,
    rules: {
      ...forbid(
        ['node:*', '@kubernetes/*', '@deadwood/*', '**/controller/**', '**/visualizer/**'],
        'This package is pure.',
      ),
      'no-restricted-globals': ['error', 'fetch', 'process', 'performance', 'setTimeout', 'setInterval'],
      'no-restricted-properties': [
        'error',
        { object: 'Date', property: 'now', message: 'Time arrives in events.' },
        { object: 'DateTime', property: 'now', message: 'Time arrives in events.' },
        { object: 'Math', property: 'random' },
      ],
    },
  },
  {
    files: ['packages/controller/src/**'],
    ignores: [...tests, 'packages/controller/src/kube/**'],
    rules: {
      ...forbid(['@kubernetes/*', 'node:https', 'node:http2', 'undici'], 'Only kube/ talks to the API server.'),
      'no-restricted-globals': ['error', 'fetch'],
    },
  },
  {
    files: ['packages/visualizer/src/**'],
    ignores: tests,
    rules: forbid(['@deadwood/controller*', '**/controller/**', '@kubernetes/*'], 'The page knows only the machines.'),
  },
);
