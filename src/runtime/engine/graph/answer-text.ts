/** Where the data may be in a model's answer, likeliest first: all of it, a fenced block, the outermost brackets. */
export function answerCandidates(answer: string): string[] {
  const whole = answer.trim();
  // A fence that is never closed is matched too, or the search would start over at each later one.
  const blocks = whole.matchAll(/^ *```[^\n`]*\n([\s\S]*?)(?:(\n *``` *$)|(?![\s\S]))/gm);
  const fenced = [...blocks].flatMap(([, body = '', closed]) => (closed ? body : []));
  const bracketed = ['{}', '[]'].map(([open = '', close = '']) =>
    whole.slice(whole.indexOf(open), whole.lastIndexOf(close) + 1),
  );
  return [...[whole].filter(isJson), ...fenced.reverse(), ...bracketed.filter(isJson), whole];
}

export function isJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}
