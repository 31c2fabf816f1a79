import { followTranscript, readDiff, readReceipts, type StoredRun } from '../../runtime/engine/control.ts';
import { judgeReceipt, logOf, type Receipt } from '../../runtime/evidence/receipt.ts';
import type { Tone } from '../look.ts';

/** One thing that can be read about a lane. */
export interface Page {
  readonly key: string;
  readonly name: string;
  readonly empty: string;
  readonly readFrom: 'start' | 'end';
  toneOf(line: string): Tone | undefined;
  /** Gives the text, and again whenever it has news. Returns the way to stop. */
  load(run: StoredRun, node: string, onText: (text: string) => void): () => void;
}

const once =
  (read: (run: StoredRun, node: string) => string | Promise<string>): Page['load'] =>
  (run, node, onText) => {
    let wanted = true;
    void Promise.resolve()
      .then(() => read(run, node))
      .catch((error: Error) => error.message)
      .then((text) => wanted && onText(text));
    return () => {
      wanted = false;
    };
  };

const byFirstCharacter = (tones: Record<string, Tone>) => (line: string) => tones[line.charAt(0)];

function describeReceipt(receipt: Receipt): string {
  const { command, tree, environment, exitCode, durationMs, log } = receipt;
  const { kind, reason } = judgeReceipt(receipt);
  return [
    `${kind === 'passed' ? '✓' : '✗'} ${reason}`,
    `command      ${command}`,
    `exit code    ${exitCode ?? 'none'}, after ${(durationMs / 1000).toFixed(1)} s`,
    `tree         ${tree}`,
    `environment  ${environment}`,
    `log          ${log}\n`,
    logOf(receipt),
  ].join('\n');
}

export const PAGES: readonly [Page, ...Page[]] = [
  {
    key: 't',
    name: 'transcript',
    empty: 'It has said nothing yet.',
    readFrom: 'end',
    toneOf: byFirstCharacter({
      '→': 'accent',
      '←': 'dim',
      '─': 'dim',
      '·': 'dim',
      '✗': 'error',
      '?': 'warn',
      '»': 'title',
    }),
    load: followTranscript,
  },
  {
    key: 'd',
    name: 'diff',
    empty: 'It has changed nothing.',
    readFrom: 'start',
    toneOf: byFirstCharacter({ '+': 'ok', '-': 'error', '@': 'accent', d: 'title' }),
    load: once(readDiff),
  },
  {
    key: 'r',
    name: 'receipt',
    empty: 'No gate has run on this work.',
    readFrom: 'start',
    toneOf: byFirstCharacter({ '✓': 'ok', '✗': 'error' }),
    load: once((run, node) => readReceipts(run, node).map(describeReceipt).join('\n\n')),
  },
];
