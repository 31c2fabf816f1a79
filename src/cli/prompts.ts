import { createInterface } from 'node:readline/promises';
import { OmhError } from '../runtime/base/errors.ts';

export function canPrompt(): boolean {
  return Boolean(process.stdin.isTTY && process.stderr.isTTY);
}

/** One line from the person. Enter gives `fallback`; Ctrl-C and Ctrl-D cancel the command. */
export async function ask(question: string, fallback = ''): Promise<string> {
  const lines = createInterface({ input: process.stdin, output: process.stderr });
  const cancelled = new Promise<null>((resolve) => lines.once('close', () => resolve(null)));
  const answer = await Promise.race([lines.question(`${question} `).catch(() => null), cancelled]);
  lines.close();
  if (answer !== null) return answer.trim() || fallback;
  process.stderr.write('\n');
  throw new OmhError('Cancelled.', 'Run the command again when you are ready.');
}

export async function confirm(question: string, fallback: boolean): Promise<boolean> {
  for (;;) {
    const answer = await ask(`${question} ${fallback ? '[Y/n]' : '[y/N]'}`, fallback ? 'y' : 'n');
    if (/^(y|yes|n|no)$/i.test(answer)) return /^y/i.test(answer);
  }
}

/** A numbered menu whose first entry is the default. Returns the chosen key. */
export async function choose<Key extends string>(question: string, options: Record<Key, string>): Promise<Key> {
  const keys = Object.keys(options) as Key[];
  process.stderr.write(`${question}\n${keys.map((key, index) => `  ${index + 1}) ${options[key]}\n`).join('')}`);
  for (;;) {
    const key = keys[Number(await ask('Choice [1]:', '1')) - 1];
    if (key) return key;
  }
}
