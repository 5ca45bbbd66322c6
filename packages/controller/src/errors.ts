/** Ends a command with its message and exit code 1, without a stack trace. */
export class Failure extends Error {
  readonly exitCode: number = 1;
}

/** The same for wrong usage or input, with exit code 2. */
export class UsageError extends Failure {
  override readonly exitCode = 2;
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
