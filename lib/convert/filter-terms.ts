import type jsep from 'jsep';
import { type FilterNode, stringValue } from '../config/filter-syntax.ts';
import type { Column } from '../config/model.ts';

// Recognizes the plain terms of a filter that is known to be sound.

export function isCall(node: jsep.Expression, name: string): node is jsep.CallExpression {
  return node.type === 'CallExpression' && (node as jsep.CallExpression).callee.name === name;
}

/** The column of `Record[0]`, or of `string(Record[0])`. */
export function cellOf(node: jsep.Expression): Column | undefined {
  if (isCall(node, 'string')) return cellOf(node.arguments[0]);
  if (node.type !== 'MemberExpression') return undefined;
  const { property } = node as jsep.MemberExpression;
  return textOf(property) ?? Number(property.raw);
}

export function textOf(expression: jsep.Expression | null): string | undefined {
  const node = expression as FilterNode | null;
  return node?.type === 'Literal' && typeof node.value === 'string' ? stringValue(node) : undefined;
}

/** Of a test that a cell is a text, or is one of some texts. */
export function equalTexts(expression: jsep.Expression): { cell: jsep.Expression; texts: string[] } | undefined {
  const node = expression as FilterNode;
  if (node.type !== 'BinaryExpression' || (node.operator !== '==' && node.operator !== 'in')) return undefined;
  const [cell, other] = cellOf(node.left) === undefined ? [node.right, node.left] : [node.left, node.right];
  const texts = (node.operator === 'in' ? (node.right as jsep.ArrayExpression).elements : [other]).map(textOf);
  return cellOf(cell) !== undefined && texts.every((text) => text !== undefined) ? { cell, texts } : undefined;
}

/** The tests that must all hold for a filter to. */
export function conjuncts(expression: jsep.Expression): jsep.Expression[] {
  const node = expression as FilterNode;
  const isAnd = node.type === 'BinaryExpression' && (node.operator === 'and' || node.operator === '&&');
  return isAnd ? [...conjuncts(node.left), ...conjuncts(node.right)] : [node];
}
