import { plainLine } from '../../runtime/base/text/plain-text.ts';
import { formatTokens } from '../../runtime/base/text/words.ts';
import { totalTokens } from '../../runtime/base/usage.ts';
import type { Evidence, LaneAgent, LaneRow } from '../../runtime/engine/lane-row.ts';
import { describeSpend } from '../../runtime/models/cost/describe-spend.ts';
import { type Look, SPINNER_CELL, type Tone } from '../look.ts';

type Mark = 'pending' | 'reported' | 'done' | 'failed' | 'waiting' | 'skipped' | null;

/** The stage, then what omh knows of it. An agent's own word is never more than "reported done". */
export const STATES: Readonly<Record<Evidence, { stage: string | null; word: string; tone: Tone; mark: Mark }>> = {
  not_run: { stage: 'Plan', word: 'not run', tone: 'dim', mark: 'pending' },
  running: { stage: 'Code', word: 'running', tone: 'accent', mark: null },
  reported: { stage: 'Code', word: 'reported done', tone: 'warn', mark: 'reported' },
  verified: { stage: 'Test', word: 'verified', tone: 'ok', mark: 'done' },
  failed: { stage: null, word: 'failed', tone: 'error', mark: 'failed' },
  waiting: { stage: null, word: 'waiting', tone: 'warn', mark: 'waiting' },
  cancelled: { stage: null, word: 'cancelled', tone: 'dim', mark: 'skipped' },
  interrupted: { stage: null, word: 'interrupted', tone: 'error', mark: 'failed' },
};

const OWNER_TAGS = { hermes: '', 'claude-code': 'claude/maestro ', codex: 'codex/maestro ' };

export type LaneCells = Readonly<
  Record<
    'mark' | 'title' | 'route' | 'model' | 'turn' | 'tokens' | 'cache' | 'cost' | 'state' | 'shortState' | 'note',
    string
  >
>;

/** Everything that a row can say about a lane. What is not known yet stays empty. */
export function laneCells({ title, evidence, note, agent }: LaneRow, { glyphs }: Look): LaneCells {
  const { stage, word, mark } = STATES[evidence];
  const model = agent ? modelOf(agent, glyphs.arrow) : '';
  const counted = agent && agent.turns > 0 ? agent : null;
  const prompted = counted ? counted.usage.input + counted.usage.cached : 0;
  return {
    mark: mark ? glyphs[mark] : SPINNER_CELL,
    title: plainLine(title),
    route: agent ? plainLine(`${agent.category}:${agent.name}${model}`) : 'command',
    model: plainLine(model),
    turn: counted ? `turn ${counted.turns}` : '',
    tokens: counted ? `${formatTokens(totalTokens(counted.usage))} tok` : '',
    cache: counted && prompted > 0 ? `${Math.round((100 * counted.usage.cached) / prompted)}% cache` : '',
    cost: counted ? describeSpend(counted.spend) : '',
    state: stage ? `${stage} ${glyphs.dot} ${word}` : word,
    shortState: word,
    note: plainLine(note ?? ''),
  };
}

function modelOf({ owner, model, observedModel, effort }: LaneAgent, arrow: string): string {
  const names = [model, observedModel].filter(Boolean).join(arrow);
  const text = `${OWNER_TAGS[owner]}${names}${names && effort ? `:${effort}` : ''}`.trim();
  return text && `(${text})`;
}
