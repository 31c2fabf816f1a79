import { groupBy, groupByEach, sum } from '../../base/collections.ts';
import { findSecrets, MASK } from '../../base/text/secrets.ts';
import { hasRole, toolNames } from '../../hermes/tools.ts';
import { isRead } from '../format/describe.ts';
import type { ToolCall } from '../format/reflex.ts';
import { subjectWords } from '../match-message.ts';
import type { Turn } from './history.ts';

const MIN_OCCASIONS = 3;
const MAX_STEPS = 8;
/** The share of turns that makes "nearly always". */
const NEARLY_ALL = 0.8;
/** How many routines chance alone may be expected to yield. */
const CHANCE = 0.001;
const MAX_PHRASES = 5;
const MAX_PHRASE_LENGTH = 120;
/** Hermes's own bookkeeping, which changes nothing of the user's. */
const BOOKKEEPING = [
  ...toolNames('todo', 'memory', 'skillView', 'skillList', 'history', 'menuSearch', 'menuDescribe'),
  'omh_todo',
];

const ASSENT = /^(?:ahead|continue|proceed|okay|sure|going|keep|that|thi|same|retry|more|next|sound|good)$/;

export interface Routine {
  readonly calls: readonly ToolCall[];
  readonly turns: readonly Turn[];
  /** Messages that nearly always led to it. */
  readonly phrases: readonly string[];
  /** The agent usually changed something else too, so a reflex cannot call the work done. */
  readonly partial: boolean;
}

interface Indexed {
  readonly turn: Turn;
  /** Its repeatable calls in order, each once. */
  readonly actions: readonly string[];
  readonly subject: readonly string[];
}

const actionOf = (call: ToolCall): string[] => [repeatable(call)].flatMap((each) => (each ? JSON.stringify(each) : []));
const isWork = ({ tool }: ToolCall): boolean => !BOOKKEEPING.includes(tool);

/** Repeats within one sitting are a loop of edits and tests, and no routine. */
const occasionsIn = (turns: readonly Indexed[]): number =>
  new Set(turns.map(({ turn }) => `${turn.session} ${new Date(turn.at).toDateString()}`)).size;

/**
 * A routine is a set of calls that go together, on three occasions or more, and are most of the work of their turns.
 * Either one message keeps leading to them, or they meet more often than chance allows. The most used comes first.
 */
export function findRoutines(turns: readonly Turn[]): Routine[] {
  const indexed = turns.map((turn) => ({
    turn,
    actions: [...new Set(turn.calls.flatMap(actionOf))],
    subject: subjectWords(turn.message),
  }));
  const byAction = groupByEach(indexed, ({ actions }) => actions);
  const bySubject = groupBy(indexed, ({ subject }) => subject.join(' '));
  const countOf = (action: string): number => byAction.get(action)?.length ?? 0;

  function isBeyondChance(actions: readonly string[], seenIn: number): boolean {
    if (actions.filter((action) => seenIn >= NEARLY_ALL * countOf(action)).length >= 2) return true;
    const companions = actions.toSorted((a, b) => countOf(a) - countOf(b)).slice(1);
    const odds = companions.reduce((product, action) => (product * countOf(action)) / indexed.length, 1);
    return companions.length >= 2 && odds ** seenIn * byAction.size < CHANCE;
  }

  const ofActions = [...byAction.values()]
    .map(sharedBy)
    .filter(({ actions, group }) => isBeyondChance(actions, group.length));
  const ofMessages = [...bySubject].filter(([subject]) => subject.includes(' ')).map(([, group]) => sharedBy(group));
  const found = [...ofActions, ...ofMessages]
    .filter(({ actions, group }) => actions.length <= MAX_STEPS && occasionsIn(group) >= MIN_OCCASIONS)
    .filter(
      ({ actions }) =>
        !actions.some((action) => Object.values(JSON.parse(action).args).map(String).some(mayHoldSecret)),
    )
    .sort((a, b) => b.group.length * b.actions.length - a.group.length * a.actions.length);

  const explained = new Set<Indexed>();
  return found.flatMap(({ actions, group }) => {
    if (group.filter((each) => explained.has(each)).length > group.length / 2) return [];
    for (const each of group) explained.add(each);
    const didMore = ({ turn }: Indexed): boolean =>
      turn.calls.some((call) => isWork(call) && !isRead(call) && !actions.includes(actionOf(call)[0] ?? ''));
    return {
      calls: actions.map((action) => JSON.parse(action)),
      turns: group.map(({ turn }) => turn),
      phrases: phrasesOf(group, bySubject),
      partial: group.filter(didMore).length >= group.length / 2,
    };
  });
}

/** The actions in nearly all of these turns, in their usual order, and the turns that consist mostly of them. */
function sharedBy(turns: readonly Indexed[]): { actions: string[]; group: Indexed[] } {
  if (turns.length < MIN_OCCASIONS) return { actions: [], group: [] };
  const shared = [...groupByEach(turns, ({ actions }) => actions)]
    .filter(([, having]) => having.length >= NEARLY_ALL * turns.length)
    .map(([action]) => action);
  const group = turns.filter(
    ({ actions, turn }) =>
      2 * shared.length >= turn.calls.filter(isWork).length && shared.every((each) => actions.includes(each)),
  );
  if (shared.length === 0 || group.length < turns.length / 2) return { actions: [], group: [] };
  const lateness = (action: string): number => sum(group, ({ actions }) => actions.indexOf(action));
  return { actions: shared.sort((a, b) => lateness(a) - lateness(b)), group };
}

/** A message seen once counts only if it shares a word with another. "Go ahead" must never start a reflex. */
function phrasesOf(group: readonly Indexed[], bySubject: ReadonlyMap<string, readonly Indexed[]>): string[] {
  const byWord = groupByEach(group, ({ subject }) => subject.filter((word) => word.length > 3 || /[^ -~]/.test(word)));
  const isTelling = (word: string): boolean => !ASSENT.test(word) && (byWord.get(word)?.length ?? 0) > 1;
  return [...groupBy(group, ({ subject }) => subject.join(' '))]
    .filter(([subject, led]) => led.length >= NEARLY_ALL * (bySubject.get(subject)?.length ?? 0))
    .sort(([, a], [, b]) => b.length - a.length)
    .flatMap(([, [first]]) => (first?.subject.some(isTelling) ? first.turn.message.trim() : []))
    .filter(
      (message) => message.length <= MAX_PHRASE_LENGTH && !/^[[/]|\n|\{\{/.test(message) && !mayHoldSecret(message),
    )
    .slice(0, MAX_PHRASES);
}

const MAX_COMMAND = 300;
const DELETES =
  /(?:^|[\s;&|(/])(?:rm|rmdir|unlink|shred|truncate|dd|mkfs|kill|pkill|killall|sudo|drop|delete|destroy|prune|purge|uninstall)\b|-delete\b|\bgit\b.*\b(?:clean|reset|restore|checkout\s+(?:--|\.))|\bgit\b.*\s(?:--force|-[fdD]\b)/i;
const NEVER_ENDS =
  /\b(?:tail|logs|journalctl)\b.*\s(?:-\w*[fF]|--follow)\b|(?:^|[;&|]\s*)(?:watch|top|htop|nohup|sleep|while|less|vim?|nano)\b|--watch\b|\b(?:npm|pnpm|yarn|bun) (?:run )?(?:dev|start|serve)\b|(?<![&>])&\s*$/;
/** Prose, inline programs and scratch files belong to one occasion. */
const ONE_OFF =
  /\n|<<|\{\{|\bgit\b.*\bcommit\b|--(?:message|body|title)\b|\b(?:python[\d.]*|node|perl|ruby|(?:ba)?sh) -[ce]\b/;

/** The call as a reflex would make it, or null for one that no reflex should repeat unread. */
function repeatable({ tool, args }: ToolCall): ToolCall | null {
  if (hasRole(tool, 'read', 'search')) return { tool, args: Object.fromEntries(Object.entries(args).sort()) };
  if (!hasRole(tool, 'shell') || typeof args.command !== 'string' || args.background || args.pty) return null;
  const command = args.command.trim();
  if (command.length > MAX_COMMAND || [DELETES, NEVER_ENDS, ONE_OFF].some((pattern) => pattern.test(command)))
    return null;
  return {
    tool,
    args: { command, ...(typeof args.workdir === 'string' && args.workdir && { workdir: args.workdir }) },
  };
}

/** Also true of a path to where secrets are kept, and of what Hermes or omh has masked. */
function mayHoldSecret(text: string): boolean {
  const isSensitive = /\.env\b|\.ssh\b|\.netrc|credentials|auth\.json|\.pem\b|\*\*\*/.test(text);
  return isSensitive || text.includes(MASK) || findSecrets(text).length > 0;
}
