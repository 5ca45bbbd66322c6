import { afterAll, afterEach, beforeAll } from 'vitest';
import { type Sandbox, type SandboxOptions, startSandbox } from './sandbox.ts';
import { COMPILE_CACHE } from './scope.ts';

/** Several control planes share two cores. With these, Go programs start on half the CPU time, and Deadwood on less. */
export const FRUGAL = { GOGC: '400', GOMAXPROCS: '1', ...COMPILE_CACHE };

/** One sandbox for the file or `describe`. The object is empty until `beforeAll` has run. */
export function useSandbox(options?: SandboxOptions) {
  const sandbox = {} as Sandbox;
  beforeAll(async () => void Object.assign(sandbox, await startSandbox({ env: FRUGAL, ...options })));
  afterAll(() => sandbox.stop?.());
  afterEach(async ({ task }) => {
    const controllers = sandbox.controllers.splice(0);
    await Promise.all(
      controllers.map(async (controller) => {
        // SIGTERM first: a killed leader would keep its Lease from the next test's controller.
        await controller.stop();
        if (task.result?.state !== 'fail') return;
        console.error(
          `Controller ${controller.pid} last logged:\n${controller.output().split('\n').slice(-40).join('\n')}`,
        );
      }),
    );
    const errors = sandbox.errors.splice(0);
    if (task.result?.state === 'fail' && errors.length > 0) console.error(errors.slice(-10).join('\n'));
  });
  return sandbox;
}
