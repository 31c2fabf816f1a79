/** The id without a snapshot's mark: `-2026-03-01`, `-20260301`, `-0731` or `-latest`. */
export function withoutDate(model: string): string {
  return model.replace(/[-@](?:\d{4}-\d\d-\d\d|\d{8}|\d{4}|latest)$/, '');
}

/** The id in lower case, without its `vendor/` part or Bedrock's `us.vendor.`. */
export function bareName(model: string): string {
  return model
    .slice(model.lastIndexOf('/') + 1)
    .toLowerCase()
    .replace(/^(?:[a-z]+\.)+(?=[a-z])/, '');
}

/** What the spellings of one model have in common. Hosts add a tag such as `:free` or `[1m]`. */
export function modelKey(model: string): string {
  return withoutDate(bareName(model).replace(/(?::free|:latest|\[\w+\])$/, '')).replaceAll('.', '-');
}

/** Whether an answer came from the model asked for. Providers often answer under a dated or prefixed id. */
export function isSameModel(asked: string, answered: string): boolean {
  const [short, full] = [modelKey(asked), modelKey(answered)];
  // Claude Code takes `opus` for `claude-opus-5`.
  return numbersLast(short) === numbersLast(full) || full.startsWith(`claude-${short}-`);
}

/** Hosts disagree on where the version stands: `claude-4-5-haiku` is `claude-haiku-4-5`. */
function numbersLast(key: string): string {
  const isNumber = (part: string): number => Number(/^\d+$/.test(part));
  return key
    .split('-')
    .sort((a, b) => isNumber(a) - isNumber(b))
    .join('-');
}
