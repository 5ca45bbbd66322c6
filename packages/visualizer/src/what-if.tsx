import type { JSX } from 'preact';
import { amend, type Place } from './place.ts';

const STOPS = ['', '30s', '1m', '2m', '5m', '10m', '15m', '30m', '1h', '2h', '6h', '1d'];

export function WhatIf({ place, error }: { place: Place; error?: string }): JSX.Element {
  const { ahead = '', timeout = '', mode = '' } = place;
  const when = ahead ? `in ${ahead}` : 'now';
  return (
    <section class="what-if" aria-label="What if">
      <h2>What if</h2>
      <label>
        Time
        <input
          type="range"
          max={STOPS.length - 1}
          value={Math.max(0, STOPS.indexOf(ahead))}
          aria-valuetext={when}
          onInput={({ currentTarget }) => amend({ ahead: STOPS[currentTarget.valueAsNumber] })}
        />
      </label>
      <b aria-hidden="true">{when}</b>
      <label>
        Timeout
        <input
          type="text"
          placeholder="as set"
          value={timeout}
          spellcheck={false}
          onInput={({ currentTarget }) => amend({ timeout: currentTarget.value })}
        />
      </label>
      <label>
        Mode
        <select value={mode} onChange={({ currentTarget }) => amend({ mode: currentTarget.value })}>
          <option value="">as set</option>
          <option>Enforce</option>
          <option>DryRun</option>
          <option>Paused</option>
        </select>
      </label>
      <button disabled={!ahead && !timeout && !mode} onClick={() => amend({ ahead: '', timeout: '', mode: '' })}>
        Reset
      </button>
      {error && <p role="alert">{error}</p>}
    </section>
  );
}
