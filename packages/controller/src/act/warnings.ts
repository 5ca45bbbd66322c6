/** Says what is wrong with the configuration, in an Event and the log, and again each hour as Events expire. */
import { formatDuration, HOUR, missingFields, type Announcement, type World } from '@deadwood/state-machines';
import { TIMEOUT_ANNOTATION } from '../names.ts';
import type { Context } from './context.ts';
import { recordEvent, reference, type Reference } from './events.ts';

export interface Warning extends Announcement {
  regarding: Reference;
}

export function warningsIn(world: World): Warning[] {
  const warnings: Warning[] = [];
  const refuse = (regarding: Reference, where: string, error: string): void => {
    const note = `The ${where} of ${regarding.kind} ${regarding.name} is refused, and counts as Never: ${error}.`;
    warnings.push({ regarding, reason: 'InvalidConfiguration', note });
  };
  for (const pool of world.pools.values()) {
    const { error } = pool.timeoutField ?? pool.timeoutAnnotation ?? {};
    if (error)
      refuse(
        reference('NodePool', pool),
        pool.timeoutField ? 'unreachableTimeout' : `annotation ${TIMEOUT_ANNOTATION}`,
        error,
      );
  }
  for (const { facts } of world.claims.values()) {
    if (facts.timeoutField?.error)
      refuse(reference('NodeClaim', facts), 'unreachableTimeout', facts.timeoutField.error);
  }
  for (const { kind, owner, value, erased } of missingFields(world)) {
    const note =
      `The unreachableTimeout of ${kind} ${owner.name} was erased when its CRD lost the field. Deadwood keeps using ` +
      `${formatDuration(value)}. Run deadwood install-field, then set the value again.`;
    if (erased) warnings.push({ regarding: reference(kind, owner), reason: 'FieldMissingFromCRD', note });
  }
  return warnings;
}

export function warner(context: Context): () => Promise<void> {
  const { engine, log, time } = context;
  let [logged, recorded] = [new Set<string>(), new Set<string>()];
  return async () => {
    const hour = Math.floor(time.now() / HOUR);
    const before = { logged, recorded };
    [logged, recorded] = [new Set(), new Set()];
    for (const { regarding, ...event } of warningsIn(engine.world)) {
      const occasion = `${hour} ${event.note}`;
      logged.add(occasion);
      if (!before.logged.has(occasion))
        log.warn({ reason: event.reason, kind: regarding.kind, name: regarding.name }, event.note);
      const isDone = engine.world.options.dryRun === true || before.recorded.has(occasion);
      if (
        isDone ||
        (await recordEvent(context, { ...event, occasion, action: 'Configure', lane: 'notice' }, regarding))
      )
        recorded.add(occasion);
    }
  };
}
