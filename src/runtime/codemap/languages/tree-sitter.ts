import { createRequire } from 'node:module';
import type * as TreeSitter from '@vscode/tree-sitter-wasm';
import { syntaxError } from './language.ts';

export type SyntaxNode = TreeSitter.Node;

/** Parses a text and lends its tree to `read`. The tree is freed afterwards, so no node may be kept. */
export type Parse = <Result>(text: string, read: (root: SyntaxNode, text: string) => Result) => Result;

/** Valid syntax that the grammar does not know, and an older spelling on the same lines with the same imports. */
export type Respelling = readonly [pattern: RegExp, replacement: string];

/** Recovery from errors can take minutes on text that is nothing like the language. */
const MAX_SECONDS = 20;

const load = createRequire(import.meta.url);
let started: Promise<void> | undefined;

export type Grammar = 'python' | 'go' | 'rust' | 'java' | 'javascript' | 'typescript' | 'tsx';

export async function loadGrammar(name: Grammar, respellings: readonly Respelling[]): Promise<Parse> {
  const { Parser, Language }: typeof TreeSitter = load('@vscode/tree-sitter-wasm');
  started ??= Parser.init();
  await started;
  const parser = new Parser();
  parser.setLanguage(await Language.load(load.resolve(`@vscode/tree-sitter-wasm/wasm/tree-sitter-${name}.wasm`)));

  const treeOf = (text: string): TreeSitter.Tree => {
    const deadline = performance.now() + MAX_SECONDS * 1000;
    const tree = parser.parse(text, null, { progressCallback: () => performance.now() > deadline });
    if (!tree) {
      parser.reset();
      throw new Error(`still not parsed after ${MAX_SECONDS} s`);
    }
    return tree;
  };

  return (text, read) => {
    const first = treeOf(text);
    let tree = first;
    try {
      const older = first.rootNode.hasError
        ? respellings.reduce((each, [pattern, replacement]) => each.replace(pattern, replacement), text)
        : text;
      if (older !== text) tree = treeOf(older);
      return read(tree.rootNode, older);
    } finally {
      for (const each of new Set([first, tree])) each.delete();
    }
  };
}

export const lineOf = (node: SyntaxNode): number => node.startPosition.row + 1;

export const present = (nodes: readonly (SyntaxNode | null)[]): SyntaxNode[] => nodes.filter((node) => node !== null);

export const descendants = (node: SyntaxNode, ...types: string[]): SyntaxNode[] =>
  present(node.descendantsOfType(types));

export const fieldText = (node: SyntaxNode, field: string): string => node.childForFieldName(field)?.text ?? '';

export function rejectErrors(root: SyntaxNode): void {
  if (!root.hasError) return;
  let node = root;
  for (let inner: SyntaxNode | undefined = root; inner; inner = present(node.children).find((each) => each.hasError)) {
    node = inner;
  }
  throw syntaxError(lineOf(node));
}
