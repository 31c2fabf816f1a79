import { personAtKeys } from '../../runtime/base/consent.ts';
import { describeError } from '../../runtime/base/errors.ts';
import { cancel, findRun, retry, steer } from '../../runtime/engine/control.ts';
import { requireTakeable } from '../../runtime/engine/maestro/takeover.ts';
import { laneLines } from '../views/dock-lines.ts';
import type { Span } from '../views/line.tsx';
import type { OverlayContext } from './context.ts';
import { decision } from './decision.ts';
import { PAGES, type Page } from './lane-pages.ts';
import { isCancel, type Overlay, wrapped } from './overlay.ts';
import { Pager } from './pager.ts';
import { TextPrompt } from './text-prompt.ts';

const MAX_LINES = 5000;

/** One lane: what it says, what it changed and what its gate found, with the keys that steer it. */
export function laneScreen(context: OverlayContext, id: string, node: string, back: () => Overlay): Overlay {
  const run = findRun(context.log, id);
  const view = () => context.state().runs.find((each) => each.id === id);
  const waiting = () => view()?.waiting.find((each) => 'node' in each && each.node === node);
  let page: Page = PAGES[0];
  let pager = new Pager(page.readFrom);
  let text = '';
  let laidOut = { text: '', cols: 0, lines: [] as Span[][], byLine: new Map<string, Span[][]>() };
  let stopLoading = (): void => {};
  let prompt: TextPrompt | null = null;
  /** Retrying pays again and cancelling stops work, so each takes a second key. */
  let confirming: (() => unknown) | null = null;
  let message: Span | null = null;

  function turnTo(next: Page): void {
    stopLoading();
    laidOut.byLine.clear();
    [page, pager, text] = [next, new Pager(next.readFrom), ''];
    stopLoading = page.load(run, node, (loaded) => {
      text = loaded || page.empty;
      context.redraw();
    });
  }

  async function act(action: () => unknown): Promise<void> {
    try {
      await action();
    } catch (error) {
      message = { text: describeError(error), tone: 'error' };
      context.redraw();
    }
  }

  function confirm(question: string, action: () => unknown): void {
    confirming = action;
    message = { text: `${question} y confirms`, tone: 'warn', bold: true };
  }

  function compose(label: string, interrupt: boolean): void {
    prompt = new TextPrompt(label, (typed) => void act(() => steer(run, node, typed, personAtKeys(), { interrupt })));
  }

  function takeOver(): void {
    requireTakeable(run, node);
    context.lendTerminal(['takeover', '--detach', '--', id, node]);
  }

  const actions = new Map<string, [label: string, start: () => void]>([
    ['s', ['steer', () => compose('Steer:', false)]],
    ['i', ['interrupt', () => compose('Interrupt with:', true)]],
    ['o', ['take over', () => void act(takeOver)]],
    [
      'e',
      ['retry', () => confirm('Run this lane again, and those that need it?', () => retry(run, node, personAtKeys()))],
    ],
    ['c', ['cancel', () => confirm('Stop this lane? Its work is kept.', () => cancel(run, node))]],
    ['C', ['cancel run', () => confirm('Stop the whole run? Its work is kept.', () => cancel(run))]],
  ]);

  function linesAt(cols: number): Span[][] {
    if (laidOut.text === text && laidOut.cols === cols) return laidOut.lines;
    const all = text.trimEnd().split('\n');
    const kept = page.readFrom === 'end' ? all.slice(-MAX_LINES) : all.slice(0, MAX_LINES);
    // A transcript grows by a line at a time, and only that one needs wrapping.
    const known = laidOut.cols === cols ? laidOut.byLine : null;
    const wrap = (line: string): Span[][] =>
      known?.get(line) ?? wrapped(line.replaceAll('\t', '  '), cols, { tone: page.toneOf(line) });
    const byLine = new Map(kept.map((line) => [line, wrap(line)]));
    const lines = kept.flatMap((line) => byLine.get(line) ?? []);
    if (kept.length < all.length && page.readFrom === 'start')
      lines.push([{ text: `${all.length - kept.length} more lines are left out.`, tone: 'warn' }]);
    laidOut = { text, cols, lines, byLine };
    return lines;
  }

  const overlay: Overlay = {
    draw({ cols, rows }, look) {
      const lane = view()?.lanes.filter((each) => each.id === node) ?? [];
      const tabs = PAGES.map(
        (each): Span =>
          each === page
            ? { text: `[${each.key} ${each.name}] `, tone: 'accent', bold: true }
            : { text: ` ${each.key} ${each.name}  `, tone: 'dim' },
      );
      const head = [...laneLines(lane, cols, look), tabs];
      const foot = [...(message ? [[message]] : []), ...(prompt ? [prompt.line(cols)] : [])];
      const keys = [
        ...(waiting() ? ['a answer'] : []),
        ...[...actions].map(([key, [label]]) => `${key} ${label}`),
        'esc back',
      ];
      const hint = (prompt ? ['enter sends', 'esc drops it'] : keys).join(` ${look.glyphs.dot} `);
      return {
        title: `${id} ${look.glyphs.dot} ${node}`,
        lines: [...head, ...pager.show(linesAt(cols), rows - head.length - foot.length), ...foot],
        hint,
      };
    },
    onKey(key) {
      const pending = confirming;
      [confirming, message] = [null, null];
      const asked = waiting();
      const nextPage = PAGES.find((each) => each.key === key.name);
      if (prompt) prompt = prompt.onKey(key);
      else if (pending) key.name === 'y' && void act(pending);
      else if (isCancel(key)) return back();
      else if (key.name === 'a' && asked)
        return decision(context, id, asked, () => laneScreen(context, id, node, back));
      else if (nextPage) turnTo(nextPage);
      else if (actions.has(key.name)) actions.get(key.name)?.[1]();
      else pager.onKey(key);
      return overlay;
    },
    onClose: () => stopLoading(),
  };
  turnTo(page);
  return overlay;
}
