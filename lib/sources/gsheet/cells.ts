import { type SerialKind, serialText } from '../../formats/serial-dates.ts';

/** The parts of the Sheets API's `CellData` that are asked for. */
export interface SheetCell {
  readonly effectiveValue?: {
    readonly numberValue?: number;
    readonly stringValue?: string;
    readonly boolValue?: boolean;
    readonly errorValue?: object;
  };
  readonly formattedValue?: string;
  readonly effectiveFormat?: { readonly numberFormat?: { readonly type?: string } };
}

export interface CellStyle {
  readonly serialNumbers: boolean;
  readonly decimal: string;
}

/** Durations have the type TIME too. */
const KINDS: Readonly<Record<string, SerialKind>> = { DATE: 'date', TIME: 'time', DATE_TIME: 'datetime' };

/** A cell's value, not its display, which rounds numbers and follows the spreadsheet's locale. */
export function cellText(
  { effectiveValue = {}, formattedValue, effectiveFormat }: SheetCell,
  style: CellStyle,
): string {
  const { numberValue, stringValue, boolValue, errorValue } = effectiveValue;
  if (errorValue) return formattedValue ?? '#ERROR!';
  if (numberValue === undefined) return String(stringValue ?? boolValue ?? '');
  const kind = style.serialNumbers ? undefined : KINDS[effectiveFormat?.numberFormat?.type ?? ''];
  return (kind && serialText(numberValue, kind)) ?? numberText(numberValue).replace('.', style.decimal);
}

/** Past 2^53 the sheet has lost digits, so the exponent stays, and no integer column takes it for an exact number. */
function numberText(value: number): string {
  return Math.abs(value) > Number.MAX_SAFE_INTEGER ? value.toExponential() : String(value);
}
