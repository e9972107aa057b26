import { z } from 'zod';
import type { Findings } from '../findings.ts';
import { name, secret } from '../key-types.ts';
import type { Origin } from '../model.ts';
import type { Translation } from '../translation.ts';

const REMOTE_SOURCES = ['s3', 'oss', 'gcs', 'ftp', 'sftp', 'hdfs'] as const;
const remote = secret(z.unknown().optional().describe('A remote source, which is refused.'));

export const originKeys = z.object({
  path: name.optional().describe("A file or wildcard, from the config's folder."),
  s3: remote,
  oss: remote,
  gcs: remote,
  ftp: remote,
  sftp: remote,
  hdfs: remote,
});

type OriginKeys = z.output<typeof originKeys>;

/** `position` is the source's, counted from 0. */
export function toOrigin(keys: OriginKeys, _position: number, { findings }: Translation): Origin {
  checkLocation(keys, findings);
  return { path: keys.path ?? '' };
}

function checkLocation(keys: OriginKeys, findings: Findings): void {
  const advice = 'copy the files here and give their path, or upload them to the drop bucket';
  const remote = REMOTE_SOURCES.find((kind) => keys[kind]);
  if (remote) {
    findings.mistake(findings.lineOf(keys, remote), `graphdrop does not read ${remote} sources; ${advice}`);
  } else if (/^[a-z][a-z\d]+:\/\//i.test(keys.path ?? '')) {
    findings.mistake(findings.lineOf(keys, 'path'), `graphdrop does not read URLs; ${advice}`);
  } else if (keys.path === undefined) {
    findings.mistake(findings.lineOf(keys, 'path'), 'this source has no path; give a file or a wildcard');
  }
}
