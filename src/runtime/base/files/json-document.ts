import { findNodeAtLocation, parseTree, printParseErrorCode, visit } from 'jsonc-parser';
import { type FieldPath, MAX_DEPTH, type SourceDocument, syntaxError } from './document.ts';

/** Strict JSON: a stray comma, a comment or a repeated key is an error with its place. */
export function parseJsonDocument(text: string, name: string): SourceDocument {
  checkSyntax(text, name);
  return { name, text, value: JSON.parse(text), offsetOf: (path) => offsetOf(text, path) };
}

function checkSyntax(text: string, name: string): void {
  const fail = (offset: number, problem: string, fix: string): never => {
    throw syntaxError(name, text, offset, problem, fix);
  };
  const open: Set<string>[] = [];
  const enter = (offset: number): void => {
    if (open.push(new Set()) > MAX_DEPTH) fail(offset, `nested deeper than ${MAX_DEPTH} levels.`, 'Flatten it.');
  };
  const leave = (): void => void open.pop();
  visit(
    text,
    {
      onObjectBegin: enter,
      onArrayBegin: enter,
      onObjectEnd: leave,
      onArrayEnd: leave,
      onObjectProperty(key, offset) {
        if (open.at(-1)?.has(key)) fail(offset, `the key "${key}" appears twice.`, 'Keep one of them.');
        open.at(-1)?.add(key);
      },
      onError(code, offset) {
        const problem = printParseErrorCode(code).replace(/\B[A-Z]/g, ' $&');
        fail(
          offset,
          `not valid JSON (${problem.toLowerCase()}).`,
          'Look there for a stray comma, a comment or a wrong quote.',
        );
      },
    },
    { disallowComments: true },
  );
}

function offsetOf(text: string, path: FieldPath): number {
  const tree = parseTree(text);
  for (let length = path.length; tree && length > 0; length--) {
    const node = findNodeAtLocation(tree, path.slice(0, length) as (string | number)[]);
    if (node) return node.parent?.type === 'property' ? node.parent.offset : node.offset;
  }
  return 0;
}
