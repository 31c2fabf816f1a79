import { quoteWord } from '../../base/text/plain-text.ts';

const STARTS_PROCESS = /\b(?:subprocess|pexpect|child_process|system|popen|posix_spawnp?|(?:exec|spawn)[lv]p?e?)\b/i;
const LITERAL = /(?<!\\)("""|'''|["'`])((?:\\[\s\S]|(?!\1)[^\\])*)\1/g;
/** What stands between two words of one argument list, with any variables among them. */
const SAME_LIST = /^\s*,(?:[\s\w.*,[]|\(\w*\))*$/;
const ESCAPES: Readonly<Record<string, string>> = { n: '\n', t: '\t' };

/** The commands that Python or JavaScript may start, going by its string literals. None if it starts no process. */
export function commandsInCode(code: string): string[] {
  if (!STARTS_PROCESS.test(code)) return [];
  const lists: string[][] = [];
  let end = 0;
  for (const { 0: whole, 2: body = '', index } of code.matchAll(LITERAL)) {
    const text = body.replace(/\\([\s\S])/g, (_, letter) => ESCAPES[letter] ?? letter);
    const between = code.slice(end, index).replace(/[fr]$/, '');
    const variables = (between.match(/[\w.]+(?:\(\w*\))?/g) ?? []).map(() => '$variable');
    if (end > 0 && SAME_LIST.test(between)) lists.at(-1)?.push(...variables, text);
    else lists.push([text]);
    end = index + whole.length;
  }
  return lists.map(([first, ...rest]) => [first, ...rest.map(quoteWord)].join(' '));
}
