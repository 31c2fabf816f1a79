import { isEnding } from './search/korean.ts';
import { dataLines, lexicon, phraseKey } from './search/lexicon.ts';
import { type Word, wordsOf } from './search/words.ts';

/** What a text says, as far as words alone can tell. Used to find opposites and repeats. */
interface Statement {
  /** What it is about: all but its choices, values and filler. */
  readonly subject: ReadonlySet<string>;
  /** Each option that it names, and whether it is for or against it. */
  readonly options: ReadonlyMap<Option, boolean>;
  /** Its quantities, in order. */
  readonly values: string;
  readonly negated: boolean;
}

/** One of several things of which a project has one, such as npm among package managers. */
interface Option {
  readonly choice: { readonly topic: ReadonlySet<string> };
}

const stems = (words: string): Set<string> => new Set(words.split(' ').map(phraseKey));
const FILLER = stems(
  'use always prefer project repo repository codebase now please must should team remember note user want like ' +
    'switch move instead rather longer anymore everywhere remind fact recall important standard ever currently ' +
    '사용 프로젝트 저장소 레포 항상 이제 앞으로 반드시 쓴다 쓰기 써라 써요 씁니다 쓰세요 쓰자 쓰지 써야 쓰고 쓸 선호 기억',
);
const NEGATES_NEXT = /^(?:not|never|no|avoid|stop|instead|rather|over|without|dropped|안|못)$/;
const NEGATES_LAST =
  /^(?:말고|대신|대신에|아니라|아닌|아니다|않.*|금지.*|말.|마라|마세요|말|forbidden|banned|prohibited|disallowed)$/;
/** A number beside one of these is a value. Any other is a name, as in "runner 2". */
const BEFORE_VALUE = stems(
  'is are to at of every after port version v node python java go ruby php timeout limit max maximum least most than ' +
    'within 포트 버전 최대 최소 은 는',
);
const AFTER_VALUE =
  /^(?:%|[kmgt]b|ms|[ap]m|percent|(?:second|minute|hour|day|week|month|year|space|character|column|time|approval|reviewer)s?|retries|[초분시일주년개명회번칸자](?:[가-힣]{0,3}))$/;

let knownOptions: Map<string, Option> | undefined;

function options(): Map<string, Option> {
  knownOptions ??= new Map(
    dataLines('choices.txt').flatMap((line) => {
      const [members = '', topic = ''] = line.split(' > ');
      const choice = { topic: stems(topic) };
      return members.split(', ').flatMap((names) => {
        const option = { choice };
        return names.split('/').map((name): [string, Option] => [phraseKey(name), option]);
      });
    }),
  );
  return knownOptions;
}

function isValue(word: Word, before: Word | undefined, after: Word | undefined): boolean {
  if (/^v\d+$|^\d+(?:ms|s|m|h|d|[kmgt]b|[ap]m)$/.test(word.text)) return true;
  return word.script === 'number' && (BEFORE_VALUE.has(before?.stem ?? '') || AFTER_VALUE.test(after?.text ?? ''));
}

function readClaim(text: string): Statement {
  const subject = new Set<string>();
  const named = new Map<Option, boolean>();
  const values: string[] = [];
  let negated = false;
  for (const clause of text.split(/[,;:.!?](?:\s|$)|\bbut\b|[()]/)) {
    const words = wordsOf(clause);
    let against = false;
    let last: Option | undefined;
    let spent = false;
    for (const [at, word] of words.entries()) {
      const option = options().get(word.text) ?? options().get(word.stem);
      if (option) {
        named.set(option, !against && words[at - 1]?.text !== 'from');
        spent ||= against;
        last = option;
      } else if (NEGATES_NEXT.test(word.text)) against = true;
      else if (NEGATES_LAST.test(word.text)) {
        if (last) named.set(last, false);
        else negated = true;
      } else if (isValue(word, words[at - 1], words[at + 1])) values.push(word.stem);
      else if (!isFiller(word)) subject.add(word.stem);
    }
    negated ||= against && !spent;
  }
  for (const { choice } of named.keys()) for (const word of choice.topic) subject.delete(word);
  return { subject, options: named, values: values.join(' '), negated };
}

function isFiller({ raw, text, stem, script }: Word): boolean {
  // A capital letter may be a name, as in "plan A".
  if (/^[A-HJ-Z]$/.test(raw)) return false;
  return FILLER.has(stem) || lexicon().stopWords.has(text) || (script === 'hangul' && isEnding(text));
}

type Said = { readonly text: string };
const claims = new WeakMap<Said, Statement>();

function statementOf(said: Said): Statement {
  const claim = claims.get(said) ?? readClaim(said.text);
  claims.set(said, claim);
  return claim;
}

const isWithin = (part: ReadonlySet<string>, whole: ReadonlySet<string>): boolean =>
  part.size <= whole.size && [...part].every((word) => whole.has(word));
const chosen = (claim: Statement): Option[] => [...claim.options].flatMap(([option, isFor]) => (isFor ? [option] : []));
const agrees = (a: Statement, b: Statement): boolean =>
  [...a.options].every(([option, isFor]) => b.options.get(option) === isFor);

/**
 * Whether both cannot hold: one subject with another choice, another value, or a "not".
 * A yes retires what this finds, so it finds only the sure cases.
 */
export function contradicts(first: Said, second: Said): boolean {
  const [a, b] = [statementOf(first), statementOf(second)];
  const [narrow, wide] = a.subject.size <= b.subject.size ? [a, b] : [b, a];
  if (!isWithin(narrow.subject, wide.subject)) return false;
  const sameSubject = narrow.subject.size === wide.subject.size;
  if (sameSubject && a.negated === b.negated) {
    if ([...a.options].some(([option, isFor]) => b.options.get(option) === !isFor)) return true;
  } else if (!sameSubject && narrow.subject.size < 3) return false;

  if (!a.negated && !b.negated) {
    const rivals = (option: Option): Option[] => chosen(b).filter(({ choice }) => choice === option.choice);
    const isOutvoted = (option: Option): boolean =>
      rivals(option).length > 0 && !rivals(option).some((rival) => a.options.get(rival));
    if (chosen(a).some(isOutvoted)) return true;
  }
  if (!sameSubject || !agrees(a, b) || !agrees(b, a) || a.subject.size + a.options.size === 0) return false;
  if (a.negated !== b.negated) return a.values === b.values;
  return !a.negated && a.values !== '' && b.values !== '' && a.values !== b.values;
}

/** Whether `said` adds nothing to `known`, and says most of it. */
export function repeats(said: Said, known: Said): boolean {
  const [a, b] = [statementOf(said), statementOf(known)];
  const size = ({ subject, options: named }: Statement): number => subject.size + named.size;
  return (
    isWithin(a.subject, b.subject) &&
    size(a) > 0 &&
    size(a) >= size(b) / 2 &&
    agrees(a, b) &&
    a.negated === b.negated &&
    (a.values === '' || a.values === b.values)
  );
}

/** The same for texts that differ only in case, spacing, quotes and the marks that end a clause. */
export function wordingOf(text: string): string {
  return text
    .normalize('NFKC')
    .toLowerCase()
    .replace(/["'`“”‘’]|[.,;:!。]+(?=\s|$)|^[-*] /g, '')
    .replace(/\s+/g, ' ')
    .trim();
}
