// Finds every command that shell text may run, with its redirections and substitutions. Nothing here is ever run.

export interface SimpleCommand {
  readonly words: string[];
  /** A variable, substitution or brace may turn a word into any other. */
  expands: boolean;
  /** Redirects output into a file. */
  writes: boolean;
  /** Its here-document or here-string. */
  input: string;
  /** The command that is piped into it. */
  readonly fedBy: SimpleCommand | null;
}

/** In the order that they start. A nested list is a subshell, whose `cd` ends with it. */
export type Commands = (SimpleCommand | Commands)[];

const MAX_DEPTH = 32;
const REDIRECTION = /\d*(?:<<<|<<-?|&>>?|>>|>\||[<>]&|<>|[<>](?!\())/y;
const HARMLESS_TARGET = /^\/dev\/(?:null|stdout|stderr)$/;
const WORD_END = /[ \t\n;&|()<>]/;

export function scanShell(text: string): Commands {
  return new Scanner(text, 0).list('');
}

export const flatten = (commands: Commands): SimpleCommand[] =>
  commands.flatMap((each) => (Array.isArray(each) ? flatten(each) : [each]));

const emptyCommand = (fedBy: SimpleCommand | null = null): SimpleCommand => ({
  words: [],
  expands: false,
  writes: false,
  input: '',
  fedBy,
});

class Scanner {
  private at = 0;
  private readonly documents: { end: string; literal: boolean; command: SimpleCommand }[] = [];

  constructor(
    private readonly text: string,
    private depth: number,
  ) {}

  list(closer: string): Commands {
    if (++this.depth > MAX_DEPTH) throw new Error(`The command is nested deeper than ${MAX_DEPTH} levels.`);
    const { text } = this;
    const found: Commands = [];
    let command = emptyCommand();
    const finish = (piped = false): void => {
      if (command.words.length > 0 || command.writes) found.push(command);
      command = emptyCommand(piped ? command : null);
    };
    while (this.at < text.length && text[this.at] !== closer) {
      const next = text.charAt(this.at);
      if (this.skip(' ') || this.skip('\t') || this.skip('\\\n') || this.redirection(command, found)) continue;
      if (next === '#') this.at = this.lineEnd();
      else if (this.skip('<(') || this.skip('>(')) found.push(this.list(')'));
      else if (!WORD_END.test(next)) command.words.push(this.word(command, found, closer));
      else if (this.skip('||')) finish();
      else {
        this.at++;
        finish(next === '|');
        if (next === '(') found.push(this.list(')'));
        if (next === '\n') this.readDocuments(found);
      }
    }
    finish();
    this.at++;
    this.depth--;
    return found;
  }

  private skip(wanted: string): boolean {
    const isThere = this.text.startsWith(wanted, this.at);
    if (isThere) this.at += wanted.length;
    return isThere;
  }

  private lineEnd(): number {
    const end = this.text.indexOf('\n', this.at);
    return end < 0 ? this.text.length : end;
  }

  private redirection(command: SimpleCommand, found: Commands): boolean {
    REDIRECTION.lastIndex = this.at;
    const operator = REDIRECTION.exec(this.text)?.[0];
    if (!operator) return false;
    this.at += operator.length;
    while (this.skip(' ') || this.skip('\t'));
    const start = this.at;
    const target = this.word(command, found, '');
    const isDescriptor = operator.endsWith('&') && /^(?:\d+|-)$/.test(target);
    if (operator.endsWith('<<<')) command.input = target;
    else if (operator.includes('<<'))
      this.documents.push({ end: target, literal: this.at - start > target.length, command });
    else if (operator.includes('>') && !isDescriptor && !HARMLESS_TARGET.test(target)) command.writes = true;
    return true;
  }

  private readDocuments(found: Commands): void {
    for (const { end, literal, command } of this.documents.splice(0)) {
      while (this.at < this.text.length) {
        const line = this.text.slice(this.at, this.lineEnd());
        this.at += line.length + 1;
        if (line.replace(/^\t+/, '') === end) break;
        command.input += `${line}\n`;
      }
      if (!literal) new Scanner(command.input, this.depth).quoted(command, found, '');
    }
  }

  private word(command: SimpleCommand, found: Commands, closer: string): string {
    let word = '';
    // Looking into a string that is still growing copies it, so the first character is kept apart.
    let first = '';
    while (this.at < this.text.length && this.text[this.at] !== closer && !WORD_END.test(this.text.charAt(this.at))) {
      first ||= word.charAt(0);
      if (this.skip("'")) word += this.literal(/[^']*/y);
      else if (this.skip("$'")) {
        command.expands = true;
        word += this.literal(/(?:\\[\s\S]|[^'\\])*/y);
      } else if (this.skip('"')) word += this.quoted(command, found, '"');
      else if (this.skip('\\')) word += this.text.charAt(this.at++).replace('\n', '');
      else {
        const next = this.text.charAt(this.at);
        if ((next === '{' && this.text[this.at - 1] !== '@') || (/[*?[]/.test(next) && first === '-'))
          command.expands = true;
        word += this.piece(command, found);
      }
    }
    return word;
  }

  private literal(body: RegExp): string {
    body.lastIndex = this.at;
    const text = body.exec(this.text)?.[0] ?? '';
    this.at += text.length + 1;
    return text;
  }

  private quoted(command: SimpleCommand, found: Commands, closer: string): string {
    let text = '';
    while (this.at < this.text.length && this.text[this.at] !== closer) {
      const isEscape = this.text[this.at] === '\\' && /[$`"\\]/.test(this.text.charAt(this.at + 1));
      if (isEscape) this.at++;
      text += isEscape ? this.text.charAt(this.at++) : this.piece(command, found);
    }
    this.at++;
    return text;
  }

  /** One character, or a whole substitution. */
  private piece(command: SimpleCommand, found: Commands): string {
    const start = this.at;
    if (this.skip('$(')) found.push(this.list(')'));
    else if (this.skip('`')) {
      const inside = this.literal(/(?:\\[\s\S]|[^`\\])*/y).replace(/\\([$`\\])/g, '$1');
      found.push(new Scanner(inside, this.depth).list(''));
    } else this.at++;
    if (/^(?:`|\$[\w({[@*])/.test(this.text.slice(start, start + 2))) command.expands = true;
    return this.text.slice(start, this.at);
  }
}
