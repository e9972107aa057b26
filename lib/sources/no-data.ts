import type { Source } from '../config/model.ts';
import { hasWildcard } from './wildcard.ts';

const MAX_SKIPPED_SHOWN = 20;
const QUERY_ID = String.raw`[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}`;

/** What writers leave beside their data. */
const SIDECARS = [
  // Hadoop, Spark and Parquet.
  /^_(SUCCESS|(common_)?metadata|(committed|started)_\w+)$|\.crc$|_\$folder\$$/,
  // Redshift, Athena, and the exports of DynamoDB and RDS.
  /manifest$|\.metadata$|^manifest(-summary|-files)?\.(json|checksum|md5)$|[.-]manifest\.json$/i,
  new RegExp(String.raw`^${QUERY_ID}-manifest\.csv$|^export_(tables_)?info_.*\.json$`, 'i'),
  // Uploads that are under way, by `hdfs dfs -put` and WinSCP.
  /\.(_COPYING_|filepart)$/,
  // Descriptions of a table, and checksums.
  /^(datapackage|dataset-metadata|.*\.[ct]sv-metadata)\.json$|\.(csvt|avsc|xsd|md5|sha\d+)$|^(md5|sha\d+)sums$/i,
];
const WRITERS_FOLDER = /(^|\/)(_temporary|\.(spark|hive)-staging[^/]*|_spark_metadata|_symlink_format_manifest)\//;

const NO_DATA = [
  // Hidden files, markers, and what editors leave behind.
  /^\.|^_[^.]*$|^~\$|~$|\.(bak|orig|tmp)$|^(thumbs\.db|desktop\.ini)$/i,
  /^(readme|origin|licen[cs]e|copying|notice|changelog|authors|makefile|dockerfile)(\.txt)?$/i,
  /\.(md|rst|html?|pdf|png|jpe?g|gif|svg|log|ya?ml|toml|ini|conf|properties|ngql|gql|sql|sh|py|js|ts)$/i,
  /^(import|config[^.]*|schema|expected|package(-lock)?)\.json$/i,
];

function isNamedLike(patterns: readonly RegExp[], path: string): boolean {
  const name = path.slice(path.lastIndexOf('/') + 1);
  return patterns.some((pattern) => pattern.test(name));
}

/** Rows in such a folder may be half written, or be there twice. */
export function isInWritersFolder(path: string): boolean {
  return WRITERS_FOLDER.test(path);
}

function isSidecar(path: string): boolean {
  return isInWritersFolder(path) || isNamedLike(SIDECARS, path);
}

/** Whether its name shows that a file holds no rows. Any other file is data, and is loaded or refused. */
export function isNoData(path: string): boolean {
  return isSidecar(path) || isNamedLike(NO_DATA, path);
}

/** Whether a source leaves out a file that its path matches. Any wildcard passes over sidecars, unless it asks for them. */
export function skipsFile({ path, skipNoData }: Source, file: string): boolean {
  if (isInWritersFolder(file) && !isInWritersFolder(path) && (hasWildcard(path) || path.endsWith('/'))) return true;
  if (skipNoData === false) return false;
  const matchesAnyName = hasWildcard(path.slice(path.lastIndexOf('/') + 1)) || path.endsWith('/');
  if (skipNoData && isNamedLike(NO_DATA, file)) return true;
  return (skipNoData || matchesAnyName) && isSidecar(file) && !isSidecar(path);
}

/** The note that names the skipped files, if there are any. */
export function skippedNotes(names: readonly string[], advice: string = 'give its own path'): string[] {
  if (names.length === 0) return [];
  const more = names.length > MAX_SKIPPED_SHOWN ? ` and ${names.length - MAX_SKIPPED_SHOWN} more` : '';
  return [`skipped as not data: ${names.slice(0, MAX_SKIPPED_SHOWN).join(', ')}${more}; to load one, ${advice}`];
}
