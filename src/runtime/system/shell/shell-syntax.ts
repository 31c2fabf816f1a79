// Just enough of the shell's grammar to follow an exit code. Nothing here is ever run.

export type ShellCommand =
  | { readonly kind: 'simple'; readonly words: readonly string[] }
  | { readonly kind: 'group'; readonly body: ShellScript }
  /** An `if` or a loop, with all its branches in one list. */
  | { readonly kind: 'compound'; readonly condition: ShellScript; readonly body: ShellScript };

export interface Pipeline {
  /** The operator before it. */
  readonly after: '&&' | '||' | null;
  readonly commands: readonly ShellCommand[];
}

export interface Statement {
  readonly pipelines: readonly Pipeline[];
  readonly background: boolean;
}

export type ShellScript = readonly Statement[];

const MAX_DEPTH = 32;
const HERE_DOCUMENT = /<<-?[ \t]*(['"]?)(\w+)\1/;
const TOKEN =
  /#.*|\d*(?:&>>?|[<>]&|>>|<<<|[<>](?!\())|&&|\|\||\|&|[;&|()\n]|(?:'[^']*'|"(?:\\[\s\S]|[^"\\])*"|`[^`]*`|[$<>]\((?:[^()]|\([^()]*\))*\)|\\[\s\S]|[^\s;&|()<>])+/g;
const REDIRECTION = /^\d*(?:&>>?|[<>]&|>>|<<<|[<>])$/;
const OPERATOR = /^(?:&&|\|[|&]?|[;&()\n])$/;
const ENDS_LIST = /^(?:[)}]|then|else|elif|fi|do|done)$/;

const unquote = (word: string): string =>
  word.replace(
    /'([^']*)'|(?<!\\)"((?:\\[\s\S]|[^"\\])*)"/g,
    (_, single, double) => single ?? double.replace(/\\(["\\])/g, '$1'),
  );

/** A `<<` that no later line closes may be a shift, or stand in a string, and is left as it is. */
function withoutHereDocuments(text: string): string {
  const lines = text.split('\n');
  const lastLineOf = new Map(lines.map((line, at) => [line.trimStart(), at]));
  const kept: string[] = [];
  for (let at = 0; at < lines.length; at++) {
    const line = lines[at] ?? '';
    const [, , end = ''] = HERE_DOCUMENT.exec(line) ?? [];
    const isClosed = end !== '' && (lastLineOf.get(end) ?? 0) > at;
    kept.push(isClosed ? line.replace(HERE_DOCUMENT, '') : line);
    if (isClosed) while (lines[++at]?.trimStart() !== end);
  }
  return kept.join('\n');
}

function tokenize(text: string): string[] {
  const tokens = withoutHereDocuments(text.replace(/\\\n/g, '')).match(TOKEN) ?? [];
  return tokens.filter(
    (token, at) => !token.startsWith('#') && !REDIRECTION.test(token) && !REDIRECTION.test(tokens[at - 1] ?? ''),
  );
}

export function parseShell(text: string): ShellScript {
  const tokens = tokenize(text);
  let at = 0;
  const accept = (...wanted: string[]): string | undefined =>
    wanted.includes(tokens[at] ?? '') ? tokens[at++] : undefined;

  function compound(keyword: string, depth: number): ShellCommand {
    const condition = script(depth + 1);
    const body: Statement[] = [];
    while (accept('then', 'else', 'elif', 'do')) body.push(...script(depth + 1));
    accept('fi', 'done');
    return { kind: 'compound', condition: keyword === 'if' ? condition : [], body };
  }

  function command(depth: number): ShellCommand {
    while (accept('\n'));
    if (depth < MAX_DEPTH && accept('(', '{')) {
      const body = script(depth + 1);
      accept(')', '}');
      return { kind: 'group', body };
    }
    const keyword = depth < MAX_DEPTH && accept('if', 'for', 'while', 'until');
    if (keyword) return compound(keyword, depth);
    const words: string[] = [];
    // Operators inside these two do not end the command.
    const isOpen = (): boolean =>
      (words[0] === '[[' && words.at(-1) !== ']]') || (words[0] === 'case' && words.at(-1) !== 'esac');
    while (at < tokens.length && (isOpen() || !OPERATOR.test(tokens[at] ?? '')))
      words.push(unquote(tokens[at++] ?? ''));
    return { kind: 'simple', words };
  }

  function statement(depth: number): Statement {
    const pipelines: Pipeline[] = [];
    for (let after: Pipeline['after'] | undefined = null; after !== undefined; ) {
      const commands = [command(depth)];
      while (accept('|', '|&')) commands.push(command(depth));
      pipelines.push({ after, commands });
      after = accept('&&', '||') as '&&' | '||' | undefined;
    }
    return { pipelines, background: accept('&') !== undefined };
  }

  function script(depth: number): ShellScript {
    const statements: Statement[] = [];
    while (at < tokens.length && !(depth > 0 && ENDS_LIST.test(tokens[at] ?? ''))) {
      const before = at;
      if (accept(';', '\n')) continue;
      statements.push(statement(depth));
      if (at === before) at++;
    }
    return statements;
  }

  return script(0);
}

/** The program and its arguments, without the variables and wrappers in front. */
export function programWords(words: readonly string[]): readonly string[] {
  const start = words.findIndex(
    (word) => !/^(?:\w+=|(?:env|cross-env|time|exec|command|nice|timeout|\d+[smh]?)$)/.test(word),
  );
  return start < 0 ? [] : words.slice(start);
}

/** The words of every simple command, in order. */
export function simpleCommands(script: ShellScript): (readonly string[])[] {
  return script
    .flatMap(({ pipelines }) => pipelines.flatMap(({ commands }) => commands))
    .flatMap((command) => {
      if (command.kind === 'simple') return [programWords(command.words)];
      return simpleCommands(command.kind === 'group' ? command.body : [...command.condition, ...command.body]);
    });
}
