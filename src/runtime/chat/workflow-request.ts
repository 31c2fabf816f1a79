import { CATALOG, namesOf } from '../workflows/catalog.ts';

/** A workflow that a message asks for, by the name that it used. */
export interface SpokenRequest {
  readonly name: string;
  readonly goal: string;
}

const MAX_FIRST_LINE = 2000;
/** Everyday words, which name a workflow only when the word "workflow" follows. */
const EVERYDAY = ['review', 'audit', 'triage', 'iterate', 'council'];
const KOREAN_NAMES: Record<string, string> = {
  오토파일럿: 'autopilot',
  딥리서치: 'deep-research',
  '딥 리서치': 'deep-research',
  딥인터뷰: 'deep-interview',
  '딥 인터뷰': 'deep-interview',
};

const NAMES = [...CATALOG.flatMap(namesOf), 'dag-ulw', 'ulw-work', 'ulw-maestro', ...Object.keys(KOREAN_NAMES)];
const KIND = '`?\\s*(?:workflow|워크플로우?)';
const DISTINCT = NAMES.filter((name) => !EVERYDAY.includes(name)).join('|');
const NAME = `(?<![\\w/.-])[\`$]?(?<name>${DISTINCT}|(?:${EVERYDAY.join('|')})(?=${KIND}))(?![\\w/-]|\\.\\w)(?:${KIND}|\`)?`;
const MENTION = new RegExp(NAME, 'iu');

const POLITE =
  "(?:(?:ok(?:ay)?|now|then|hey|please|let'?s|go ahead and|(?:can|could|would) you|i(?: want|'d like)(?: you)? to),? +)*";
const START = '(?:use|run|start|launch|invoke|kick off|do) +(?:the +|an? +)?';
const TASK =
  '(?:add|build|change|create|find|fix|get|implement|improve|investigate|make|migrate|optimi[sz]e|plan|refactor|remove|rename|research|rewrite|speed up|update|write)\\b';
/** "Fix the bug with ulw-loop" may be about ulw-loop itself. */
const ABOUT_IT = '(?!.*\\b(?:bug|problem|issue|error|crash|wrong|trouble)s? with )';

const KOREAN_PLEASE = '(?:\\s?(?:줘요?|주세요|줄래요?|주라|봐요?)|하자|해라|하세요|해요?)';
const KOREAN_START = `(?:(?:실행|시작|진행|사용)(?:해|시켜)?${KOREAN_PLEASE}|(?:돌려|써)${KOREAN_PLEASE}|돌리자|돌려)`;
/** What may stand before the name: nothing that quotes, logs or asks. */
const KOREAN_LEAD = '(?<lead>(?:(?!뭐|무슨|어떻게|언제|왜)[^\\[>"\'`:])*?)';
/** "Do not…", and "what can it do". */
const KOREAN_DOUBT = '(?!.*(?:하지\\s?(?:마|말)[^ ]*(?:$| 직접)|수 있는지|사용법|하는 (?:방)?법))';

/** Each must fit the first line from its start, so a name in a log or a quotation fits none. */
const PATTERNS = [
  `${POLITE}${START}${NAME}(?:,? +please)?(?: *[.!?]?$| *[:—–] *| +- +| +(?:to|on|for|about|over|against|and) +)(?<goal>.*)`,
  `${POLITE}${NAME}[:,]? +(?<goal>${TASK} (?!failed|error|started|finished).+)`,
  `${ABOUT_IT}${POLITE}(?<goal>${TASK} .+?),? +(?:using|with|via) +(?:the +)?${NAME}(?:,? +please)?[.!?]?$`,
  `${KOREAN_LEAD}${NAME}\\s?(?:을|를|으?로)?\\s?(?:좀 )?${KOREAN_START}(?:[.!]?$|(?<=줄래요?)\\?$|\\s?[:.,]\\s*)(?<goal>.*)`,
  `${KOREAN_DOUBT}${KOREAN_LEAD}${NAME}\\s?(?:으?로|[을를]?\\s?(?:사용해서|이용해서|써서|돌려서|실행해서))\\s+(?<goal>.*${KOREAN_PLEASE})(?:[.!]?|(?<=줄래요?)\\?)$`,
].map((source) => new RegExp(`^${source}`, 'iu'));

/** The workflow that a chat message explicitly asks for. Naming one, asking about one or pasting its log is none. */
export function requestIn(message: string): SpokenRequest | null {
  const [first = '', ...rest] = message.trim().split('\n');
  const line = first.trim().normalize();
  if (line.length > MAX_FIRST_LINE || !MENTION.test(line)) return null;
  const { name, lead = '', goal = '' } = PATTERNS.map((pattern) => pattern.exec(line)?.groups).find(Boolean) ?? {};
  if (!name) return null;
  const text = [`${lead.trim()} ${goal.trim()}`, ...rest].join('\n').trim();
  return { name: KOREAN_NAMES[name] ?? name.toLowerCase(), goal: text };
}
