export const REFLEX_FORMAT = 1;

export type Arguments = Readonly<Record<string, unknown>>;

export interface ToolCall {
  readonly tool: string;
  readonly args: Arguments;
}

export type Test =
  { readonly is: 'empty' | 'changed' } | { readonly is: 'equals' | 'contains' | 'greater'; readonly than: string };

/** Steps form a tree, so every one can be reached and none twice. All of their text may hold `{{values}}`. */
export type ReflexStep = {
  /** Where it stands in the file: `2.else.1`. */
  readonly place: string;
  readonly as: string | null;
  readonly onYes: readonly ReflexStep[];
  /** Null where a `do` or `use` leaves its failure to the agent. */
  readonly onNo: readonly ReflexStep[] | null;
} & (
  | ({ readonly verb: 'do' } & ToolCall)
  | { readonly verb: 'check'; readonly subject: string; readonly test: Test }
  | { readonly verb: 'ask'; readonly question: string; readonly about: string; readonly options: readonly string[] }
  | { readonly verb: 'llm'; readonly instruction: string; readonly about: string }
  | { readonly verb: 'use'; readonly reflex: string; readonly args: Arguments }
  | { readonly verb: 'each'; readonly list: string }
  | { readonly verb: 'say' | 'end' | 'wake'; readonly text: string }
);

export type Budget = Readonly<Record<'seconds' | 'steps' | 'calls' | 'questions' | 'llm', number>>;

export const DEFAULT_BUDGET: Budget = { seconds: 120, steps: 200, calls: 100, questions: 20, llm: 5 };
export const MAX_BUDGET: Budget = { seconds: 600, steps: 1000, calls: 500, questions: 300, llm: 20 };

export interface Schedule {
  /** As Hermes's cron takes it. */
  readonly when: string;
  /** A hand-back starts the agent, which costs money. Otherwise it is delivered as a message. */
  readonly wake: boolean;
  readonly deliver: string;
}

export interface Definition {
  readonly description: string;
  /** It runs there, and starts by itself only in chats at or below it. */
  readonly folder: string | null;
  readonly messages: readonly string[];
  readonly skill: string | null;
  readonly schedule: Schedule | null;
  /** Each with its default; null where one must be given. */
  readonly inputs: Readonly<Record<string, string | null>>;
  readonly budget: Budget;
  readonly steps: readonly ReflexStep[];
}

export interface Reflex extends Definition {
  readonly name: string;
  readonly origin: 'user' | 'example' | 'project' | 'suggestion';
  /** For a suggestion, where a yes would put it. */
  readonly path: string;
  readonly text: string;
  /** The project whose file it is. A yes to it holds there alone. */
  readonly project: string | null;
  /** Stands for its content and that of every reflex that it uses. */
  readonly key: string;
  readonly uses: ReadonlyMap<string, Reflex>;
}

export function allSteps(steps: readonly ReflexStep[]): ReflexStep[] {
  return steps.flatMap((step) => [step, ...allSteps(step.onYes), ...allSteps(step.onNo ?? [])]);
}

/** Its own steps and those of the reflexes that it uses. */
export function reachableSteps(reflex: Reflex): ReflexStep[] {
  return [...allSteps(reflex.steps), ...[...reflex.uses.values()].flatMap(reachableSteps)];
}
