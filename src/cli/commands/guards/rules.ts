import { existsSync } from 'node:fs';
import { EXIT, InputError } from '../../../runtime/base/errors.ts';
import { plainLine } from '../../../runtime/base/text/plain-text.ts';
import { readRules, rulesPath } from '../../../runtime/guards/rules/rules.ts';
import type { Invocation } from '../../command.ts';
import { report } from '../../output.ts';

export async function run({ args: [file], flags }: Invocation): Promise<number> {
  if (file && !existsSync(file)) throw new InputError(`There is no file ${file}.`, 'Check the path.');
  const path = file ?? rulesPath();
  const { rules, problems } = await readRules(path);
  report(flags, { rules, problems }, () => {
    const lines = rules.map(({ name, pattern, tools, repeat }) => {
      return `${name} (${repeat}; ${tools.join(', ') || 'every tool'}): ${pattern}`;
    });
    return [...lines, ...problems].map(plainLine).join('\n') || `There are no rules in ${plainLine(path)}.`;
  });
  return problems.length > 0 ? EXIT.failed : EXIT.ok;
}
