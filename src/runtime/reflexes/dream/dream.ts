import { existsSync } from 'node:fs';
import { stringify } from 'yaml';
import { digest } from '../../base/digest.ts';
import { InputError } from '../../base/errors.ts';
import { plainLine } from '../../base/text/plain-text.ts';
import { DAY_MS } from '../../base/time.ts';
import { hermesHome } from '../../hermes/home.ts';
import { type Candidate, statusOf } from '../../knowledge/inbox/candidate.ts';
import type { Inbox } from '../../knowledge/inbox/queue.ts';
import { proposeReflex, reflexCandidates } from '../consent.ts';
import { describeCall } from '../format/describe.ts';
import { parseReflex } from '../format/parse.ts';
import { REFLEX_FORMAT, type Reflex, reachableSteps } from '../format/reflex.ts';
import { openLibrary, userReflexPath } from '../library.ts';
import { nameFrom } from '../match-message.ts';
import { mineSkills } from '../skill-mining/mine.ts';
import { readHistory } from './history.ts';
import { noteDream } from './nights.ts';
import { findRoutines, type Routine } from './routines.ts';

const HISTORY_MS = 60 * DAY_MS;
const STILL_IN_USE_MS = 30 * DAY_MS;
const REFUSAL_HOLDS_MS = 30 * DAY_MS;
const MAX_WAITING = 3;

export interface Dreamt {
  readonly sessions: number;
  /** What this dream added to the review queue. */
  readonly proposed: readonly Candidate[];
}

/** Looks for routines in Hermes's history and for proven ways in omh's runs. It only suggests, and calls no model. */
export function dream(queue: Inbox, cwd: string): Dreamt {
  const now = queue.now();
  noteDream(queue.log, now);
  const { sessions, turns } = readHistory(hermesHome(), now - HISTORY_MS);
  const { reflexes } = openLibrary(cwd);
  const routines = findRoutines(turns).filter(
    (routine) =>
      routine.turns.some(({ at }) => now - at < STILL_IN_USE_MS) && !reflexes.some((each) => covers(each, routine)),
  );
  const suggested = routines.flatMap((routine) => suggest(queue, routine, cwd, reflexes) ?? []);
  return { sessions, proposed: [...suggested, ...mineSkills(queue, now - HISTORY_MS)] };
}

function covers(reflex: Reflex, { calls }: Routine): boolean {
  const made = reachableSteps(reflex).flatMap((step) => (step.verb === 'do' ? describeCall(step) : []));
  return calls.every((call) => made.includes(describeCall(call)));
}

function suggest(queue: Inbox, routine: Routine, cwd: string, reflexes: readonly Reflex[]): Candidate | null {
  const now = queue.now();
  const earlier = reflexCandidates(queue, null).filter(({ body }) => body.draft);
  if (earlier.filter((each) => statusOf(each, now) === 'pending').length >= MAX_WAITING) return null;
  const id = digest(routine.calls.map(describeCall).sort());
  const same = earlier.filter(({ body }) => body.draft?.routine === id);
  const isOldRefusal = (each: Candidate): boolean =>
    statusOf(each, now) === 'refused' && now - (each.decisions.at(-1)?.at ?? now) > REFUSAL_HOLDS_MS;
  if (!same.every(isOldRefusal)) return null;

  const taken = [...reflexes, ...earlier.filter((each) => !same.includes(each)).map(({ body }) => body)];
  const name = nameFrom(
    titleOf(routine),
    (each) => taken.some(({ name }) => name === each) || existsSync(userReflexPath(each)),
  );
  const text = draftReflex(routine);
  if (!isUsable(text)) return null;
  const sessions = new Set(routine.turns.map(({ session }) => session)).size;
  const source = {
    by: 'history',
    session: null,
    detail: `done ${routine.turns.length} times in ${sessions} sessions`,
  } as const;
  const reflex = openLibrary(cwd, [{ name, text }]).get(name);
  return proposeReflex(queue, reflex, 'act', source, { draft: { text, routine: id }, reopens: true });
}

/** History may hold a call that no reflex file may. */
function isUsable(text: string): boolean {
  try {
    return Boolean(parseReflex(text, 'draft'));
  } catch (error) {
    if (error instanceof InputError) return false;
    throw error;
  }
}

const titleOf = ({ phrases, calls }: Routine): string =>
  plainLine(phrases[0] ?? calls.map(describeCall).join(', ')).slice(0, 200);

/** The routine as a reflex file. */
function draftReflex(routine: Routine): string {
  const { calls, turns, phrases, partial } = routine;
  const [folder, another] = new Set(turns.map((turn) => turn.folder));
  const steps = calls.flatMap((call, at) => [
    { do: call.tool, with: call.args, as: `step${at + 1}` },
    { say: `$ ${describeCall(call)}\n{{step${at + 1}}}` },
  ]);
  const file = {
    version: REFLEX_FORMAT,
    description: titleOf(routine),
    ...(folder && another === undefined && { folder }),
    ...(phrases.length > 0 && { on: { messages: phrases } }),
    steps: partial ? [...steps, { wake: 'The usual commands have run. Do the rest of what the user asked.' }] : steps,
  };
  return stringify(file, { lineWidth: 0 });
}
