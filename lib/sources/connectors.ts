import type { Remote } from '../config/model.ts';
import { custom } from './custom/keys.ts';
import { mysql, postgres } from './database/keys.ts';
import { ftp } from './ftp/keys.ts';
import { gcs } from './gcs/keys.ts';
import { gsheet } from './gsheet/keys.ts';
import { hdfs } from './hdfs/keys.ts';
import { http } from './http/keys.ts';
import { kafka } from './kafka/keys.ts';
import type { SourceKind } from './kind.ts';
import { oss, s3 } from './s3/keys.ts';
import { sftp } from './sftp/keys.ts';

/** Every kind of remote source, by the name of its block in a config. */
export const SOURCE_KINDS: ReadonlyMap<string, SourceKind> = new Map(
  Object.entries({
    http,
    s3,
    oss,
    gcs,
    gsheet,
    sftp,
    ftp,
    hdfs,
    kafka,
    postgres,
    mysql,
    connector: custom,
  }),
);

export function kindOf({ kind }: Remote): SourceKind {
  const found = [...SOURCE_KINDS.values()].find(({ name }) => name === kind);
  if (!found) throw new Error(`no connector reads ${kind} sources`);
  return found;
}
