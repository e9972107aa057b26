import type { Source } from '../../config/model.ts';
import type { Member } from '../../formats/archive/member.ts';
import { FormatError, MisfitError } from '../../formats/format.ts';
import type { Staged } from './staging.ts';

// An archive is read as a folder, and a workbook as a folder of sheets.

/** How the tables inside one object are staged. */
export interface Container {
  readonly name: string;
  readonly source: Source;
  readonly limit?: number;
  /** Stores CSV as it is. */
  copy(text: AsyncIterable<Buffer>): Promise<Staged>;
  /** Stages a member as any other file. */
  stage(member: Member): Promise<Staged>;
}

/** Says in which table a fault lies. */
export async function about<T>(table: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof FormatError)) throw error;
    throw new (error instanceof MisfitError ? MisfitError : FormatError)(`${table}: ${error.message}`);
  }
}
