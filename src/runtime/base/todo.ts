export interface TodoItem {
  readonly text: string;
  /** `failed` and `skipped` come from runs and from Hermes's own list; `omh_todo` takes the other three. */
  readonly state: 'pending' | 'active' | 'done' | 'failed' | 'skipped';
  readonly phase: string | null;
  /** 0 for a task, up to 3 for its subtasks. */
  readonly depth: number;
  readonly blockedReason: string | null;
}

/** The list above the prompt. Its texts are untrusted: the view strips them. */
export interface Todo {
  readonly title: string | null;
  readonly items: readonly TodoItem[];
}
