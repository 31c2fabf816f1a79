import { stemmer } from 'stemmer';
import { stripEnding } from './korean.ts';

export interface Word {
  /** As written. */
  readonly raw: string;
  /** In lower case, without accents. */
  readonly text: string;
  /** Without its ending, so that forms of one word agree. */
  readonly stem: string;
  /** Chinese and Japanese are `unspaced`: one such word may be a whole phrase. */
  readonly script: 'spaced' | 'hangul' | 'unspaced' | 'number';
}

const UNSPACED = '\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}ー';
const WORD = new RegExp(
  `[가-힣]+|\\d+(?:[.:,]\\d+)+|(?:[a-zA-Z\\d]|(?![\\0-\\x7f가-힣${UNSPACED}])[\\p{L}\\p{M}\\p{N}])+(?:\\+\\+|#)?|[${UNSPACED}]+|%`,
  'gu',
);
const IS_UNSPACED = new RegExp(`^[${UNSPACED}]`, 'u');
const MAX_WORD_LENGTH = 64;
const MAX_REMEMBERED = 100_000;

/** Forms that no rule of endings reaches. */
const IRREGULAR = new Map(
  (
    'ran:run built:build wrote:write written:write kept:keep sent:send broke:break broken:break chose:choose ' +
    'chosen:choose took:take taken:take made:make went:go goes:go gone:go got:get held:hold found:find paid:pay ' +
    'lost:lose froze:freeze frozen:freeze threw:throw thrown:throw hid:hide hidden:hide shown:show gave:give ' +
    'given:give bought:buy sold:sell spent:spend began:begin caught:catch told:tell knew:know known:know met:meet ' +
    'children:child indices:index people:person dies:die died:die forbidden:forbid forgot:forget ' +
    'keys:key days:day deploys:deploy statuses:status aliases:alias added:add adding:add slept:sleep'
  )
    .split(' ')
    .map((pair) => pair.split(':') as [string, string]),
);
/** Words whose stem would be another word's. */
const UNSTEMMED = new Set(
  (
    'production staging general generic author https news redis rails windows actions setting ios aws dns tls ' +
    'cors sms ms js ts os oss lfs gcs ide its responsive responsible provider community important international ' +
    'container customer operator engineer accessibility accessible university experimental positive billing linear ' +
    'analytics timing liveness several terminal disability accounting accountable intern internal informal ' +
    'information objective numeric appearance performance follower expensive shipping contention consumer composer ' +
    'resolver manager edition authentic presentation optional acceptable periodic listing texting'
  ).split(' '),
);
/** Families of words that Porter's rules would cut down to another word: "localize" to "local". */
const FAMILY = /^(?:localiz|authoriz|personaliz|organiz|serializ|initializ|normaliz|visualiz)/;

const known = new Map<string, Word>();

export function wordsOf(text: string): Word[] {
  const spelledOut = text
    .normalize('NFKC')
    .replace(/\b(?:can['’]?t|cannot|won['’]t|dont)\b|n['’]t\b/gi, ' not')
    .replace(/(?<=\w)['’](?:s|re|ve|ll|d|m)\b/g, '');
  return (spelledOut.match(WORD) ?? []).map(wordOf);
}

export function wordOf(raw: string): Word {
  let word = known.get(raw);
  if (!word) {
    if (known.size > MAX_REMEMBERED) known.clear();
    word = read(raw);
    known.set(raw, word);
  }
  return word;
}

function read(raw: string): Word {
  if (IS_UNSPACED.test(raw)) return { raw, text: raw, stem: raw, script: 'unspaced' };
  const head = raw.slice(0, MAX_WORD_LENGTH);
  if (/^[가-힣]/.test(raw)) return { raw, text: head, stem: stripEnding(head), script: 'hangul' };
  if (/^[\d.:,]+$/.test(raw)) return { raw, text: head, stem: head.replaceAll(',', ''), script: 'number' };
  const text = head
    .toLowerCase()
    .normalize('NFD')
    .replace(/[\u0300-\u036f]/g, '');
  return { raw, text, stem: stemOf(text), script: 'spaced' };
}

function stemOf(text: string): string {
  if (UNSTEMMED.has(text)) return text;
  if (UNSTEMMED.has(text.replace(/s$/, ''))) return text.slice(0, -1);
  const american = (IRREGULAR.get(text) ?? text)
    .replace(/(?<=\w{3}[iy])s(?=(?:e[ds]?|ing|ations?)$)/, 'z')
    .replace(/(?<=\w{3})our(?=s?$)/, 'or');
  // Porter's rules keep the y of "deployment" and turn that of "deploy".
  return FAMILY.exec(american)?.[0] ?? stemmer(american).replace(/(?<=..)y$/, 'i');
}
