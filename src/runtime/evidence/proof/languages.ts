import { fieldText, type Grammar, present, type SyntaxNode } from '../../codemap/languages/tree-sitter.ts';

/** Text to put in place of a stretch of a file. */
export interface Edit {
  readonly from: number;
  readonly to: number;
  readonly text: string;
}

/**
 * What the proof knows of a language. A function is emptied by an early return that no compiler can tell is always
 * taken, so that its imports stay in use and its file still builds.
 */
export interface Language {
  readonly grammar: Grammar;
  readonly files: RegExp;
  /** The kinds of node that are functions. */
  readonly functions: RegExp;
  /** The kinds of statement that name other code or types, and compute no value. */
  readonly declarations: RegExp;
  /** Null for a function without a name of its own, which counts as part of the one around it. */
  nameOf(node: SyntaxNode): string | null;
  /** The ways to empty it. A function that answers yes or no has two. */
  empty(node: SyntaxNode, body: SyntaxNode): Edit[];
  /** If this node gives a name a value, the edit that takes the value away. Only where no compiler would object. */
  unset?(node: SyntaxNode): Edit | null;
  /** Whether this node is a test that stands in a source file. */
  isTest?(node: SyntaxNode): boolean;
}

const insert = (at: number, text: string): Edit => ({ from: at, to: at, text });
const statementsOf = (body: SyntaxNode): SyntaxNode[] =>
  present(body.namedChildren).filter(({ type }) => !type.includes('comment'));
const ownName = (node: SyntaxNode): string | null => fieldText(node, 'name') || null;

const replacing = (node: SyntaxNode | null, text: string): Edit | null =>
  node && { from: node.startIndex, to: node.endIndex, text };

/** Just inside the braces, or after the call of another constructor, which must stay. */
function startOf(body: SyntaxNode): number {
  return statementsOf(body).find(({ text }) => /^(?:super|this)\s*\(/.test(text))?.endIndex ?? body.startIndex + 1;
}

function javascript(grammar: Grammar, files: RegExp): Language {
  const nothing = grammar === 'javascript' ? 'undefined' : 'undefined as never';
  return {
    grammar,
    files,
    functions: /^(?:(?:generator_)?function(?:_declaration|_expression)?|method_definition|arrow_function)$/,
    declarations: /^(?:import_statement|(?:type_alias|interface|ambient)_declaration|type_annotation|\w+_signature)$/,
    nameOf(node) {
      const holder = node.parent && /declarator|assignment_expression|pair|field_definition/.test(node.parent.type);
      const given = holder ? node.parent?.namedChildren[0]?.text : null;
      return ownName(node) ?? given?.replace(/^(?:module\.)?exports\.|prototype\./g, '') ?? null;
    },
    unset(node) {
      if (!/^(?:variable_declarator|assignment_expression)$/.test(node.type)) return null;
      const value = node.childForFieldName('value') ?? node.childForFieldName('right');
      return /^require\(/.test(value?.text ?? '') ? null : replacing(value, nothing);
    },
    empty(node, body) {
      if (body.type !== 'statement_block') {
        return [{ from: body.startIndex, to: body.endIndex, text: `(Date.now() ? ${nothing} : ${body.text})` }];
      }
      const givesNothing = ownName(node) === 'constructor' || node.children.some((each) => each?.type === 'set');
      return [insert(startOf(body), `;if (Date.now()) return ${givesNothing ? '' : nothing};`)];
    },
  };
}

const python: Language = {
  grammar: 'python',
  files: /\.py$/,
  functions: /^function_definition$/,
  declarations: /^(?:(?:future_)?import(?:_from)?_statement|type_alias_statement|type)$/,
  nameOf: ownName,
  unset: (node) => (node.type === 'assignment' ? replacing(node.childForFieldName('right'), 'None') : null),
  empty(node, body) {
    const [first] = statementsOf(body);
    if (!first) return [];
    // The line may be indented with tabs, so its own indentation is taken.
    const before = node.text.slice(0, first.startIndex - node.startIndex);
    const separator = /\n[ \t]*$/.exec(before)?.[0] ?? '; ';
    const values = fieldText(node, 'return_type') === 'bool' ? ['False', 'True'] : ['None'];
    return values.map((value) => insert(first.startIndex, `return ${value}${separator}`));
  },
};

const go: Language = {
  grammar: 'go',
  files: /\.go$/,
  functions: /^(?:function_declaration|method_declaration|func_literal)$/,
  declarations: /^(?:import_declaration|type_declaration)$/,
  nameOf(node) {
    const receiver = /(\w+)(?:\[.*\])?\s*\)$/.exec(fieldText(node, 'receiver'))?.[1];
    return receiver ? `${receiver}.${ownName(node)}` : ownName(node);
  },
  empty(node, body) {
    const result = node.childForFieldName('result');
    const typesOf = (each: SyntaxNode): string[] =>
      Array(Math.max(1, each.childrenForFieldName('name').length)).fill(fieldText(each, 'type'));
    const types =
      result?.type === 'parameter_list' ? statementsOf(result).flatMap(typesOf) : result ? [result.text] : [];
    const values = [types.map((type) => `*new(${type})`).join(', '), ...(types.join() === 'bool' ? ['true'] : [])];
    return values.map((value) => insert(body.startIndex + 1, `if true { return ${value} };`));
  },
};

const RUST_VALUES: readonly (readonly [type: RegExp, values: readonly string[]])[] = [
  [/^$/, ['']],
  [/^bool$/, ['false', 'true']],
  [/^[iu](?:\d+|size)$/, ['0']],
  [/^(?:\w+::)*Option</, ['None']],
  [/^(?:\w+::)*Result\b/, ['Ok(Default::default())']],
  [/^(?:\w+::)*Ordering$/, ['core::cmp::Ordering::Equal']],
];

const rust: Language = {
  grammar: 'rust',
  files: /\.rs$/,
  functions: /^function_item$/,
  declarations: /^(?:use_declaration|extern_crate_declaration|(?:inner_)?attribute_item|type_item|struct_item)$/,
  nameOf: ownName,
  empty(node, body) {
    const type = fieldText(node, 'return_type');
    const values = RUST_VALUES.find(([pattern]) => pattern.test(type))?.[1] ?? ['Default::default()'];
    return values.map((value) => insert(body.startIndex + 1, `if true { return ${value}; }`));
  },
  isTest(node) {
    const isAttribute = (each: SyntaxNode | null): each is SyntaxNode =>
      each?.type === 'attribute_item' || Boolean(each?.type.includes('comment'));
    let item = node;
    while (isAttribute(item) && item.nextNamedSibling) item = item.nextNamedSibling;
    for (let above = item.previousNamedSibling; isAttribute(above); above = above.previousNamedSibling) {
      if (/^#\[(?:(?:\w+::)*(?:rs)?test\b|cfg\((?:all\()?test\b)/.test(above.text)) return true;
    }
    return false;
  },
};

const java: Language = {
  grammar: 'java',
  files: /\.java$/,
  functions: /^(?:method|constructor)_declaration$/,
  declarations: /^(?:(?:import|package)_declaration|modifiers)$/,
  nameOf: ownName,
  empty(node, body) {
    const type = fieldText(node, 'type');
    const zero = /^(?:void)?$/.test(type)
      ? ''
      : /^(?:byte|short|int|long|char|float|double)$/.test(type)
        ? '0'
        : 'null';
    const values = type === 'boolean' ? ['false', 'true'] : [zero];
    return values.map((value) => insert(startOf(body), `if (true) return ${value};`));
  },
};

const LANGUAGES: readonly Language[] = [
  javascript('javascript', /\.(?:[cm]?js|jsx)$/),
  javascript('typescript', /\.[cm]?ts$/),
  javascript('tsx', /\.tsx$/),
  python,
  go,
  rust,
  java,
];

const BY_SHEBANG: readonly (readonly [RegExp, string])[] = [
  [/^#!.*\bnode\b/, '.js'],
  [/^#!.*\bpython/, '.py'],
];

export function languageOf(path: string, text: string): Language | null {
  const ending = BY_SHEBANG.find(([shebang]) => shebang.test(text))?.[1] ?? '';
  return [path, ending].flatMap((name) => LANGUAGES.find(({ files }) => files.test(name)) ?? [])[0] ?? null;
}
