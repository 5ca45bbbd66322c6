export interface Finding {
  /** A fault keeps Deadwood from working as configured. A warning may be meant. */
  level: 'ok' | 'warning' | 'fault';
  what: string;
  fix?: string;
}

export const ok = (what: string): Finding => ({ level: 'ok', what });
export const warning = (what: string, fix: string): Finding => ({ level: 'warning', what, fix });
export const fault = (what: string, fix: string): Finding => ({ level: 'fault', what, fix });
