/** The smallest thing matched: an English stem, a Hangul syllable or a placeholder such as `NUMBER`. */
export interface Unit {
  readonly text: string;
  readonly hangul: boolean;
  readonly startsWord: boolean;
}

export interface Clause {
  readonly units: readonly Unit[];
  /** Counted from 0. */
  readonly sentence: number;
}

const PLACEHOLDERS = new Set(['NUMBER', 'BIGNUMBER', 'IDENTIFIER', 'PATH', 'QUOTED']);
const JOINERS = new Set(['and', 'then', 'but', 'also', 'so']);

// No alternative can backtrack further than its own word or its 60 quoted characters.
const TOKEN = /["“`][^"“”`\n]{1,60}["”`]|[a-zA-Z0-9_](?:[\w'’]|[./](?=\w)|,(?=\d{3}))*|[가-힣ㄱ-ㅣ]+|[.?!\n,;:]/g;
const HANGUL = /^[가-힣ㄱ-ㅣ]/;
const QUOTE = /^["“`]/;
const FILE_NAME = /\w\.[a-z]{1,5}$/;
const NOT_A_FILE = /^(?:e\.g|i\.e|console\.log|process\.env|(?:node|next|vue|three)\.js)$/i;
const BIG_NUMBER = /^(?:\d{1,3},\d{3}|\d{1,4}(?:k|m|b|tb|pb)$|\d{2,4}x$|\d{1,4}0000$)/i;

const CONTRACTIONS = new Map(
  Object.entries({
    "can't": 'cannot',
    cant: 'cannot',
    "won't": 'will not',
    wont: 'will not',
    dont: 'do not',
    doesnt: 'does not',
    isnt: 'is not',
    whats: 'what is',
    wheres: 'where is',
    pls: 'please',
    plz: 'please',
  }),
);

/** Splits at punctuation and at words such as "and" and "then". */
export function clausesOf(text: string): Clause[] {
  const clauses: Clause[] = [];
  let units: Unit[] = [];
  let sentence = 0;
  const close = (): void => {
    if (units.length > 0) clauses.push({ units, sentence });
    units = [];
  };
  for (const token of tokensOf(text)) {
    if ('.?!\n'.includes(token)) {
      close();
      sentence = (clauses.at(-1)?.sentence ?? -1) + 1;
    } else if (',;:'.includes(token) || JOINERS.has(token.toLowerCase())) close();
    else units.push(...unitsOf(token));
  }
  close();
  return clauses;
}

/** The distinct words that could be paths. Only the disk can tell `src/api` from `read/write`. */
export function possiblePaths(text: string): string[] {
  const words = text.match(/[\w.@/-]+/g)?.map((word) => word.replace(/\.$/, ''));
  return [...new Set(words)].filter((word) => word.includes('/') || isFileName(word));
}

export function namedFiles(text: string): string[] {
  return possiblePaths(text).filter(isFileName);
}

/** A quotation is a thing talked about, not the work, unless it is the whole request. */
function tokensOf(text: string): string[] {
  const tokens = text.match(TOKEN) ?? [];
  return tokens.length === 1 && QUOTE.test(tokens[0]) ? (tokens[0].slice(1, -1).match(TOKEN) ?? []) : tokens;
}

function unitsOf(token: string): Unit[] {
  if (HANGUL.test(token)) return [...token].map((text, index) => ({ text, hangul: true, startsWord: index === 0 }));
  const placeholder = placeholderFor(token);
  const texts = placeholder ? [placeholder] : expand(token.toLowerCase().replaceAll('’', "'")).map(stem);
  return texts.map((text) => ({ text, hangul: false, startsWord: true }));
}

function placeholderFor(token: string): string | null {
  if (PLACEHOLDERS.has(token)) return token;
  if (QUOTE.test(token)) return 'QUOTED';
  if (/^\d/.test(token)) return BIG_NUMBER.test(token) ? 'BIGNUMBER' : 'NUMBER';
  if (isFileName(token) || token.indexOf('/') !== token.lastIndexOf('/')) return 'PATH';
  return /_|[a-z]{2}[A-Z][a-z]/.test(token) && !/^(?:GitHub|GitLab|(?:Type|Java)Script)$/.test(token)
    ? 'IDENTIFIER'
    : null;
}

function isFileName(word: string): boolean {
  return FILE_NAME.test(word) && !NOT_A_FILE.test(word);
}

function expand(word: string): string[] {
  const spelledOut =
    CONTRACTIONS.get(word) ??
    word
      .replace(/n't$/, ' not')
      .replace(/^(what|where|who|how|that|it|there|here|when)'s$/, '$1 is')
      .replace(/'re$/, ' are')
      .replace(/'\w*$/, '');
  return spelledOut.split(/[ /]/);
}

/** Crude, but the same for the corpus and for requests, which is all that matters. */
function stem(word: string): string {
  if (word.length <= 3) return word;
  return word
    .replace(/(?<=..)ie[sd]$/, 'y')
    .replace(/(?<=..[^sui])s$/, '')
    .replace(/(?<=...)(?:ing|ed)$/, '')
    .replace(/(?<=...)e$/, '')
    .replace(/(?<=...[iy])s(?=(?:ation|er)?$)/, 'z')
    .replace(/(?<=..)([b-df-hj-np-rt])\1$/, '$1');
}

/** People say what they want before or after what they paste, so a long text is read at its two ends. */
const HEAD_CHARS = 1400;
const TAIL_CHARS = 600;

/** A line of a log, a stack trace, a diff or source code, told by how it starts or ends. */
const PASTED_START =
  /^(?:\s{1,8}at |\s{0,8}File "|\[?\d{2,4}[-:/]\d\d[-:/]\d\d|\[?(?:TRACE|DEBUG|INFO|WARN|ERROR|FATAL)\b|@@ )/;
const PASTED_END = /[{};]$/;

interface Passage {
  /** The person's own words, without the code and logs around them. */
  readonly ask: string;
  /** Whether the middle of the words was too long to read. */
  readonly abridged: boolean;
}

export function passageOf(text: string): Passage {
  const whole = text.trim();
  const own = ownLines(whole).join('\n').trim() || whole;
  const abridged = own.length > HEAD_CHARS + TAIL_CHARS;
  const ask = abridged ? `${own.slice(0, HEAD_CHARS)}\n${own.slice(-TAIL_CHARS)}` : own;
  return { ask: ask.normalize('NFC'), abridged };
}

function ownLines(text: string): string[] {
  const unfenced = text.split('```').filter((_, index) => index % 2 === 0);
  // A first line that ends like code is usually the request, with a snippet after it.
  return unfenced
    .join('\n')
    .split('\n')
    .filter((line, index) => !PASTED_START.test(line) && (index === 0 || !PASTED_END.test(line.trimEnd().slice(-1))));
}
