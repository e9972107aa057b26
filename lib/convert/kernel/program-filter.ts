import type jsep from 'jsep';
import { parseFilter } from '../../config/filter.ts';
import { type DecimalMark, numberIn } from '../../config/filter-numbers.ts';
import { type FilterNode, parseFilterSyntax } from '../../config/filter-syntax.ts';
import type { BoundMapping } from '../../mapping/bind/binding.ts';
import { columnsOf } from '../../mapping/columns.ts';
import { idsOf } from '../../mapping/ids.ts';
import { filterMark } from '../compile.ts';
import { cellOf, equalTexts, isCall, textOf } from '../filter-terms.ts';
import { fingerprint, type Pointer, type ProgramImage, type Word } from './program-image.ts';
import * as P from './program-layout.ts';

/** A longer list is quicker to look up, as the kernel does with what it has asked before. */
const MAX_LISTED_TEXTS = 16;

const TEXT_TESTS: Readonly<Record<string, number | undefined>> = {
  startsWith: P.TEST_STARTS_WITH,
  endsWith: P.TEST_ENDS_WITH,
  contains: P.TEST_CONTAINS,
};
const ORDERS: Readonly<Record<string, number | undefined>> = {
  '==': P.ORDER_EQUAL,
  '<': P.ORDER_LESS,
  '<=': P.ORDER_LESS | P.ORDER_EQUAL,
  '>': P.ORDER_GREATER,
  '>=': P.ORDER_GREATER | P.ORDER_EQUAL,
};
const MIRRORED: Readonly<Record<string, string | undefined>> = {
  '==': '==',
  '<': '>',
  '<=': '>=',
  '>': '<',
  '>=': '<=',
};
const NUMBER_TESTS = { len: P.TEST_LENGTH, int: P.TEST_INT, float: P.TEST_FLOAT } as const;

/** The kernel's test of a mapping's filter and optional ids, or undefined if it has neither. */
export function addFilter(image: ProgramImage, mapping: BoundMapping): Pointer | undefined {
  const compiler = new TestCompiler(image, mapping);
  const tests = idsOf(mapping)
    .filter(({ isOptional }) => isOptional)
    .flatMap((id) => {
      const columns = columnsOf(id);
      if (columns.length === 0) return [compiler.test(P.TEST_UNSURE)];
      return columns.map((column) =>
        compiler.test(P.TEST_HAS_ID, column, fingerprint(id.spellings?.[column]?.nullValue)),
      );
    });
  if (mapping.filter !== undefined) tests.push(compiler.compile(parseFilterSyntax(mapping.filter)));
  return tests.length > 1 ? compiler.test(P.TEST_ALL, image.list(tests)) : tests[0];
}

/** The filter is known to be sound. Of any part that the kernel has no test for, it is unsure. */
class TestCompiler {
  readonly #image: ProgramImage;
  readonly #mark: DecimalMark;
  readonly #columnOf: (node: jsep.Expression) => number | undefined;

  constructor(image: ProgramImage, mapping: BoundMapping) {
    const listed = mapping.filter === undefined ? [] : parseFilter(mapping.filter).columns;
    this.#image = image;
    this.#mark = filterMark(mapping);
    this.#columnOf = (node) => {
      const cell = cellOf(node);
      return cell === undefined ? undefined : mapping.filterColumns[listed.indexOf(cell)];
    };
  }

  test(kind: number, subject?: Word, object?: Word, orders?: number): Pointer {
    return this.#image.record({
      [P.TEST_KIND]: kind,
      [P.TEST_SUBJECT]: subject,
      [P.TEST_OBJECT]: object,
      [P.TEST_ORDERS]: orders,
      [P.TEST_DECIMAL_MARK]: this.#mark.charCodeAt(0),
    });
  }

  compile(expression: jsep.Expression): Pointer {
    const node = expression as FilterNode;
    if (node.type === 'UnaryExpression') return this.#join(P.TEST_NONE, [node.argument]);
    if (node.type !== 'BinaryExpression') return this.test(P.TEST_UNSURE);
    const { operator, left, right } = node;
    if (operator === 'and' || operator === '&&') return this.#join(P.TEST_ALL, [left, right]);
    if (operator === 'or' || operator === '||') return this.#join(P.TEST_ANY, [left, right]);
    if (operator === '!=' || operator.startsWith('not '))
      return this.#join(P.TEST_NONE, [{ ...node, operator: operator === '!=' ? '==' : operator.slice('not '.length) }]);
    const mirrored = MIRRORED[operator];
    return (
      this.#equality(node) ??
      this.#comparison(operator, left, right) ??
      (mirrored === undefined ? undefined : this.#comparison(mirrored, right, left)) ??
      this.test(P.TEST_UNSURE)
    );
  }

  #join(kind: number, operands: readonly jsep.Expression[]): Pointer {
    return this.test(kind, this.#image.list(operands.map((operand) => this.compile(operand))));
  }

  #equality(node: jsep.BinaryExpression): Pointer | undefined {
    const { cell, texts = [] } = equalTexts(node) ?? {};
    if (cell && texts.length <= MAX_LISTED_TEXTS)
      return this.test(
        P.TEST_ONE_OF,
        this.#columnOf(cell),
        this.#image.list(texts.map((text) => this.#image.text(text))),
      );
    const [left, right] = [node.left, node.right].map(this.#columnOf);
    const isOfCells = node.operator === '==' && left !== undefined && right !== undefined;
    return isOfCells ? this.test(P.TEST_SAME_CELLS, left, right) : undefined;
  }

  /** Of a cell, or a function of one, with a constant. */
  #comparison(operator: string, subject: jsep.Expression, object: jsep.Expression): Pointer | undefined {
    const [column, text, orders] = [this.#columnOf(subject), textOf(object), ORDERS[operator]];
    if (column !== undefined && text !== undefined) {
      // Against a number, the order of texts may be a doubt.
      const isOrder = orders !== undefined && (isCall(subject, 'string') || numberIn(text, '.') === undefined);
      const kind = isOrder ? P.TEST_TEXT_ORDER : TEXT_TESTS[operator];
      return kind === undefined ? undefined : this.test(kind, column, this.#image.text(text), orders);
    }
    const number = numberOf(object);
    for (const [name, kind] of Object.entries(NUMBER_TESTS)) {
      const read = isCall(subject, name) ? this.#columnOf(subject.arguments[0]) : undefined;
      if (read !== undefined && number !== undefined && orders !== undefined)
        return this.test(kind, read, this.#image.double(number), orders);
    }
    return undefined;
  }
}

function numberOf(expression: jsep.Expression): number | undefined {
  const node = expression as FilterNode;
  const isNegated = node.type === 'UnaryExpression' && node.operator === '-';
  const { value, raw } = isNegated ? node.argument : node;
  return typeof value === 'number' ? (isNegated ? -1 : 1) * Number(raw) : undefined;
}
