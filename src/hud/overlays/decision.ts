import { type Person, personAtKeys } from '../../runtime/base/consent.ts';
import { describeError } from '../../runtime/base/errors.ts';
import { runOmhForChat } from '../../runtime/chat/omh-command.ts';
import {
  accept,
  acceptanceText,
  answer,
  cancel,
  findRun,
  reportText,
  resume,
  type StoredRun,
} from '../../runtime/engine/control.ts';
import { commandFor } from '../../runtime/engine/views/waiting.ts';
import type { Waiting } from '../../runtime/engine/watch.ts';
import type { OverlayContext } from './context.ts';
import { isCancel, type Overlay, wrapped } from './overlay.ts';
import { Pager } from './pager.ts';
import { TextPrompt } from './text-prompt.ts';

/** A choice that takes time gives a promise of what there is to say afterwards. */
type Choice = readonly [key: string, label: string, act: (person: Person) => unknown];

interface Card {
  readonly text: string;
  readonly choices: readonly Choice[];
}

function cardOf(run: StoredRun, waiting: Waiting, channel: string): Card {
  const { text } = waiting;
  const refuse: Choice = ['n', 'cancel the run', () => cancel(run)];
  const withReport = (): string => `${text}\n\n${reportText(run.state, { omh: '/omh' })}`;
  switch (waiting.kind) {
    case 'accept':
      return { text: acceptanceText(run.state), choices: [['y', 'accept', (person) => accept(run, person)], refuse] };
    case 'flag':
      return { text: withReport(), choices: [['y', 'accept this', (person) => accept(run, person)], refuse] };
    case 'land':
      // In a process of its own: landing may run the gate again, and must not be cut short with the window.
      return {
        text: withReport(),
        choices: [
          [
            'y',
            waiting.unverified ? 'land it unproved' : 'land',
            () => runOmhForChat(commandFor(run.id, waiting).split(' '), { conversation: channel }),
          ],
        ],
      };
    case 'resume':
      return { text: withReport(), choices: [['y', 'resume', (person) => resume(run, person)], refuse] };
    case 'cap':
      return {
        text,
        choices: [
          ['y', `raise it to ${waiting.raised}`, (person) => resume(run, person, { [waiting.cap]: waiting.raised })],
          refuse,
        ],
      };
    case 'permission':
      return {
        text,
        choices: [
          ['y', 'allow once', (person) => answer(run, waiting.node, 'yes', person)],
          ['n', 'deny', (person) => answer(run, waiting.node, 'no', person)],
        ],
      };
    case 'question': {
      const options = waiting.choices
        .slice(0, 9)
        .map((option, at): Choice => [`${at + 1}`, option, (person) => answer(run, waiting.node, option, person)]);
      return { text: [text, '', ...options.map(([key, option]) => `${key}  ${option}`)].join('\n'), choices: options };
    }
  }
}

/** One thing that a run waits for, in full, and the keys that settle it. */
export function decision(context: OverlayContext, id: string, waiting: Waiting, back: () => Overlay | null): Overlay {
  const run = findRun(context.log, id);
  const pager = new Pager('start');
  let card = cardOf(run, waiting, context.session.channel);
  let problem = '';

  /** A key must settle what was read, not something that took its place meanwhile. */
  const stillWaits = (): boolean =>
    context
      .state()
      .runs.some(
        (view) =>
          view.id === id && view.waiting.some(({ kind, text }) => kind === waiting.kind && text === waiting.text),
      );

  function settle(act: (person: Person) => unknown): Overlay | null {
    try {
      if (!stillWaits()) throw new Error('This no longer waits for you.');
      const outcome = act(personAtKeys());
      if (!(outcome instanceof Promise)) return back();
      card = { text: 'Working on it.', choices: [] };
      void outcome.catch(describeError).then((text) => {
        card = { text, choices: [] };
        context.redraw();
      });
    } catch (error) {
      problem = describeError(error);
    }
    return overlay;
  }

  let next: Overlay | null = null;
  const typesAnswer = waiting.kind === 'question' && (waiting.choices.length === 0 || waiting.choices.length > 9);
  const prompt = typesAnswer
    ? new TextPrompt('Answer:', (text) => {
        next = settle((person) => answer(run, waiting.node, text, person));
      })
    : null;

  const overlay: Overlay = {
    draw({ cols, rows }, { glyphs }) {
      const foot = [
        ...(problem ? wrapped(problem, cols, { tone: 'error' }) : []),
        ...(prompt ? [prompt.line(cols)] : []),
      ];
      const lines = [...pager.show(wrapped(card.text, cols), rows - foot.length), ...foot];
      const keys = prompt ? ['enter sends'] : card.choices.map(([key, label]) => `${key} ${label}`);
      const hints = pager.below > 0 ? [`${pager.below} more lines: space shows them`] : keys;
      return {
        title: `${id} ${glyphs.dot} ${waiting.kind}`,
        lines,
        hint: [...hints, 'esc goes back'].join(` ${glyphs.dot} `),
      };
    },
    onKey(key) {
      if (!prompt || key.text === '') pager.onKey(key);
      if (prompt) {
        next = back();
        return prompt.onKey(key) ? overlay : next;
      }
      if (isCancel(key)) return back();
      const choice = card.choices.find(([name]) => name === key.name);
      // A plan is accepted only once its last command has been on the screen.
      const unread = waiting.kind === 'accept' && key.name === 'y' && pager.below > 0;
      return choice && !unread ? settle(choice[2]) : overlay;
    },
  };
  return overlay;
}
