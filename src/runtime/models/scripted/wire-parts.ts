/** Content as every format has it: a string, or a list of parts. */
export type Content = string | readonly { readonly text?: string }[] | null | undefined;

export function textOf(content: Content): string {
  return typeof content === 'string' ? content : (content ?? []).map((part) => part.text ?? '').join('\n');
}

/** A reply is streamed line by line. */
export function deltasOf(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

/** A string is sent as it is, so that a script can send malformed arguments. */
export function argumentsOf(args: unknown): string {
  return typeof args === 'string' ? args : JSON.stringify(args);
}

export function namedEvent(type: string, fields: object = {}): string {
  return `event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}`;
}
