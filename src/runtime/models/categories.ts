/** The kinds of work that a route is chosen for. Each has its own chain of models. */
export const CATEGORIES = [
  'ultrabrain',
  'deep',
  'architect',
  'unspecified-high',
  'unspecified-low',
  'quick',
  'writing',
  'visual-engineering',
  'artistry',
] as const;

export type Category = (typeof CATEGORIES)[number];
