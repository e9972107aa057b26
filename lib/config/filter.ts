import type jsep from 'jsep';
import { RE2JS } from 're2js';
import { quote } from '../base/quote.ts';
import {
  addNumbers,
  compareNumbers,
  type DecimalMark,
  type FilterNumber,
  isWhole,
  numberIn,
} from './filter-numbers.ts';
import { errorAt, type FilterNode, parseFilterSyntax, stringValue } from './filter-syntax.ts';
import type { Column } from './model.ts';

export interface Filter {
  /** Each distinct column that it reads. */
  readonly columns: readonly Column[];
  /** `cell` is asked for a position in `columns`. Never throws. */
  test(cell: (position: number) => string): boolean | FilterDoubt;
}

/** Why a filter can neither keep a row nor leave it out. */
export interface FilterDoubt {
  readonly message: string;
  /** The position in `columns` of the cell to blame. */
  readonly position: number;
}

interface Scope {
  readonly columns: Column[];
  readonly decimal: DecimalMark;
  /** The position of the cell that was compiled last. */
  lastCell: number;
}

type Getter<T> = (cell: (position: number) => string) => T;
type Answer = boolean | FilterDoubt;

interface Values {
  text: string;
  number: FilterNumber | FilterDoubt;
  condition: Answer;
}
type Kind = keyof Values;
type Term = { [K in Kind]: { readonly kind: K; readonly get: Getter<Values[K]> } }[Kind];

const KIND_NAMES: Record<Kind, string> = { text: 'text', number: 'a number', condition: 'a condition' };
// Matching costs the cell's length times the program's size.
const MAX_REGEX_INSTRUCTIONS = 2000;

/** Compiles a `filter.expr` to closures. Types are checked here, and a ConfigError names the place of a mistake. */
export function parseFilter(expr: string, decimal: DecimalMark = '.'): Filter {
  const scope: Scope = { columns: [], decimal, lastCell: 0 };
  const test = compileAs('condition', parseFilterSyntax(expr), scope);
  return { columns: scope.columns, test };
}

function isDoubt(value: unknown): value is FilterDoubt {
  return typeof value === 'object';
}

/** A doubt in either operand is a doubt in the result. */
function combine<T, R>(
  left: T | FilterDoubt,
  right: T | FilterDoubt,
  apply: (left: T, right: T) => R,
): R | FilterDoubt {
  return isDoubt(left) ? left : isDoubt(right) ? right : apply(left, right);
}

function isEqual(left: Values[Kind], right: Values[Kind]): Answer {
  return combine(left, right, (a, b) => a <= b && a >= b);
}

/** The first answer that is `decisive` settles it, even beside a doubt. */
function decide<T>(operands: readonly T[], answerOf: (operand: T) => Answer, decisive: boolean): Answer {
  let doubt: FilterDoubt | undefined;
  for (const operand of operands) {
    const answer = answerOf(operand);
    if (answer === decisive) return decisive;
    if (isDoubt(answer)) doubt ??= answer;
  }
  return doubt ?? !decisive;
}

function compileAs<K extends Kind>(kind: K, node: jsep.Expression, scope: Scope): Getter<Values[K]> {
  const term = compile(node, scope);
  if (term.kind === kind) return term.get as Getter<Values[K]>;
  throw errorAt(node, `expected ${KIND_NAMES[kind]} but found ${KIND_NAMES[term.kind]}; ${advice(kind, term.kind)}`);
}

function advice(wanted: Kind, found: Kind): string {
  if (wanted === 'condition') return 'write a comparison, such as Record[0] == "a" or not (Record[0] == "a")';
  if (wanted === 'number') return 'read the cell with int(...) or float(...), or quote it to compare text';
  if (found === 'number') return 'cells are text, so read the cell with int(...) or float(...), or quote it';
  return 'cells are text, so quote it, as in Record[0] == "true"';
}

function compile(expression: jsep.Expression, scope: Scope): Term {
  const node = expression as FilterNode;
  switch (node.type) {
    case 'Literal':
      return compileLiteral(node);
    case 'MemberExpression':
      return compileCell(node, scope);
    case 'CallExpression':
      return compileCall(node, scope);
    case 'BinaryExpression':
      return compileBinary(node, scope);
    case 'UnaryExpression':
      if (node.operator === 'not' || node.operator === '!') return not(compileAs('condition', node.argument, scope));
      if (node.operator === '-' && typeof node.argument.value === 'number')
        return numberLiteral(`-${node.argument.raw}`);
      throw errorAt(node, `${node.operator} cannot stand before a value; if it is part of a text, quote the text`);
    case 'Identifier':
      throw errorAt(
        node,
        `${quote(node.name)} is unknown; write a cell as Record[0] or Record["name"], and quote text`,
      );
    case 'Compound':
    case 'SequenceExpression': {
      const parts = node.type === 'Compound' ? node.body : node.expressions;
      if (parts.length === 0) throw errorAt(node, 'it is empty; write a condition, such as Record[0] == "a"');
      throw errorAt(parts[1] ?? node, 'expected an operator, such as ==, and, or, in');
    }
    default:
      throw errorAt(node, 'expected a cell, a quoted text or a comparison');
  }
}

function condition(get: Getter<Answer>): Term {
  return { kind: 'condition', get };
}

function not(get: Getter<Answer>): Term {
  return condition((cell) => isEqual(get(cell), false));
}

function numberLiteral(spelling: string): Term {
  const value = numberIn(spelling, '.') ?? Number(spelling);
  return { kind: 'number', get: () => value };
}

function compileLiteral(node: jsep.Literal): Term {
  const { value } = node;
  if (typeof value === 'boolean') return condition(() => value);
  if (typeof value === 'number') return numberLiteral(node.raw);
  if (typeof value !== 'string') throw errorAt(node, 'a cell is never null; compare it with "" instead');
  const text = stringValue(node);
  return { kind: 'text', get: () => text };
}

function isName(node: jsep.Expression, name: string): boolean {
  return node.type === 'Identifier' && node.name === name;
}

function isQuoted(node: jsep.Expression): node is jsep.Literal {
  return node.type === 'Literal' && typeof node.value === 'string';
}

function compileCell(node: jsep.MemberExpression, scope: Scope): Term {
  const { property } = node;
  const isIndex = property.type === 'Literal' && /^\d{1,6}$/.test(String(property.raw));
  if (!isName(node.object, 'Record') || !node.computed || !(isIndex || isQuoted(property))) {
    throw errorAt(node, 'write a cell as Record[0], counting from 0, or as Record["header name"]');
  }
  const column = isQuoted(property) ? stringValue(property) : Number(property.raw);
  if (!scope.columns.includes(column)) scope.columns.push(column);
  const position = scope.columns.indexOf(column);
  scope.lastCell = position;
  return { kind: 'text', get: (cell) => cell(position) };
}

function compileCall(node: jsep.CallExpression, scope: Scope): Term {
  const name = ['len', 'int', 'float', 'string'].find((each) => isName(node.callee, each));
  if (name === undefined || node.arguments.length !== 1) {
    throw errorAt(node, 'the functions are len, int, float and string, each of one text, as in int(Record[0]) > 3');
  }
  const text = compileAs('text', node.arguments[0], scope);
  if (name === 'string') return { kind: 'text', get: text };
  if (name === 'len') return { kind: 'number', get: (cell) => Buffer.byteLength(text(cell)) };
  const position = scope.lastCell;
  const get: Getter<Values['number']> = (cell) => {
    const spelling = text(cell);
    const value = numberIn(spelling, scope.decimal);
    if (value !== undefined && (name === 'float' || isWhole(value))) return value;
    const advice =
      value === undefined
        ? `fix the cell, or leave such rows out, as in Record[${JSON.stringify(scope.columns[position ?? 0] ?? 0)}] != ${quote(spelling)} and ...`
        : 'use float(...)';
    return { message: `the filter's ${name}(...) cannot read ${quote(spelling)}; ${advice}`, position };
  };
  return { kind: 'number', get };
}

const ORDERS: Record<string, (difference: number) => boolean> = {
  '<': (difference) => difference < 0,
  '<=': (difference) => difference <= 0,
  '>': (difference) => difference > 0,
  '>=': (difference) => difference >= 0,
};

const TEXT_TESTS: Record<string, (text: string, part: string) => boolean> = {
  contains: (text, part) => text.includes(part),
  startsWith: (text, part) => text.startsWith(part),
  endsWith: (text, part) => text.endsWith(part),
};

function compileBinary(node: jsep.BinaryExpression, scope: Scope): Term {
  const { operator } = node;
  if (operator === '+') return compileSum(node, scope);
  if (operator === '!=') return not(compileTest('==', node, scope));
  if (operator.startsWith('not ')) return not(compileTest(operator.slice('not '.length), node, scope));
  if (!['and', '&&', 'or', '||'].includes(operator)) return condition(compileTest(operator, node, scope));
  const operands = chain(node).map((operand) => compileAs('condition', operand, scope));
  const isOr = operator === 'or' || operator === '||';
  return condition((cell) => decide(operands, (operand) => operand(cell), isOr));
}

/** The operands of `a or b or c`, gathered in a loop so that a long chain needs no deep stack. */
function chain(node: jsep.BinaryExpression): jsep.Expression[] {
  const operands: jsep.Expression[] = [];
  let rest: jsep.Expression = node;
  for (; rest.type === 'BinaryExpression' && rest.operator === node.operator; rest = rest.left as jsep.Expression) {
    operands.push(rest.right as jsep.Expression);
  }
  return [rest, ...operands.reverse()];
}

function compileSum(node: jsep.BinaryExpression, scope: Scope): Term {
  const [head, ...tail] = chain(node);
  const first = compile(head, scope);
  if (first.kind === 'condition') throw errorAt(head, '+ joins texts; join conditions with and, or');
  if (first.kind === 'number') {
    const numbers = tail.map((operand) => compileAs('number', operand, scope));
    return {
      kind: 'number',
      get: (cell) => numbers.reduce((sum, next) => combine(sum, next(cell), addNumbers), first.get(cell)),
    };
  }
  const texts = tail.map((operand) => compileAs('text', operand, scope));
  return { kind: 'text', get: (cell) => texts.reduce((sum, next) => sum + next(cell), first.get(cell)) };
}

function compileTest(operator: string, node: jsep.BinaryExpression, scope: Scope): Getter<Answer> {
  if (operator === '==') {
    const left = compile(node.left, scope);
    const right = compileAs(left.kind, node.right, scope);
    return (cell) => isEqual(left.get(cell), right(cell));
  }
  if (operator === 'in') return compileMembership(node, scope);
  if (operator in ORDERS) return compileOrder(ORDERS[operator], node, scope);
  if (operator !== 'matches' && !(operator in TEXT_TESTS)) {
    throw errorAt(
      node,
      `${operator} is not an operator of filters; use ==, !=, <, >, and, or, in, contains or matches`,
    );
  }
  const text = compileAs('text', node.left, scope);
  if (operator === 'matches') {
    const regex = compileRegex(node.right);
    return (cell) => regex.test(text(cell));
  }
  const part = compileAs('text', node.right, scope);
  const holds = TEXT_TESTS[operator];
  return (cell) => holds(text(cell), part(cell));
}

function compileOrder(
  holds: (difference: number) => boolean,
  node: jsep.BinaryExpression,
  scope: Scope,
): Getter<Answer> {
  const left = compile(node.left, scope);
  if (left.kind === 'condition') throw errorAt(node, 'conditions have no order; join comparisons with and');
  if (left.kind === 'number') {
    const right = compileAs('number', node.right, scope);
    return (cell) => combine(left.get(cell), right(cell), (a, b) => holds(compareNumbers(a, b)));
  }
  const right = compileAs('text', node.right, scope);
  const isTextMeant = [node.left, node.right].some((side) =>
    isName((side as jsep.CallExpression).callee ?? side, 'string'),
  );
  const position = scope.lastCell;
  const [leftMark, rightMark] = [node.left, node.right].map((side) => (isQuoted(side) ? '.' : scope.decimal));
  return (cell) => {
    const [a, b] = [left.get(cell), right(cell)];
    const asText = holds(compareAsUtf8(a, b));
    const first = isTextMeant ? undefined : numberIn(a, leftMark);
    const second = first === undefined ? undefined : numberIn(b, rightMark);
    if (first === undefined || second === undefined || holds(compareNumbers(first, second)) === asText) return asText;
    const found = `the filter's ${quote(a)} ${node.operator} ${quote(b)} is ${asText} as text and ${!asText} as numbers`;
    const advice = 'compare numbers, as in float(Record[0]) > 18, or put the cell in string(...) to order it as text';
    return { message: `${found}; ${advice}`, position };
  };
}

/** UTF-8 sorts by code point, while JavaScript's `<` puts U+10000 and above before U+E000. */
function compareAsUtf8(left: string, right: string): number {
  let at = 0;
  while (at < left.length && left.charCodeAt(at) === right.charCodeAt(at)) at++;
  return (left.codePointAt(at) ?? -1) - (right.codePointAt(at) ?? -1);
}

function compileMembership(node: jsep.BinaryExpression, scope: Scope): Getter<Answer> {
  const list = node.right as FilterNode;
  if (list.type !== 'ArrayExpression') throw errorAt(list, 'expected a list, such as ["a", "b"]');
  const sought = compile(node.left, scope);
  const constants = new Set<Values[Kind]>();
  const others: Getter<Values[Kind]>[] = [];
  for (const element of list.elements) {
    if (element === null) throw errorAt(list, 'the list has a comma too many');
    const get = compileAs(sought.kind, element, scope);
    if (isQuoted(element)) constants.add(get(() => ''));
    else others.push(get);
  }
  return (cell) => {
    const value = sought.get(cell);
    return constants.has(value) || decide(others, (other) => isEqual(other(cell), value), true);
  };
}

/** RE2 is Go's syntax, and takes linear time whatever the cell holds. */
function compileRegex(node: jsep.Expression): RE2JS {
  if (!isQuoted(node)) throw errorAt(node, 'matches takes one quoted regular expression, such as "^a.*z$"');
  const pattern = stringValue(node);
  let regex: RE2JS;
  try {
    regex = RE2JS.compile(pattern);
  } catch (error) {
    throw errorAt(node, `${(error as Error).message.slice(0, 160)}; use the RE2 syntax`);
  }
  if (regex.programSize() > MAX_REGEX_INSTRUCTIONS)
    throw errorAt(node, 'the regular expression is too large; simplify it');
  return regex;
}
