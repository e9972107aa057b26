const NO_DATA = [
  // Hidden files, markers such as _SUCCESS, and what editors leave behind.
  /^\.|^_[^.]*$|^~\$|~$|\.(bak|orig|tmp|crc|md5|sha\d+)$|^(thumbs\.db|desktop\.ini)$/i,
  /^(readme|origin|licen[cs]e|copying|notice|changelog|authors|makefile|dockerfile)(\.txt)?$/i,
  /\.(md|rst|html?|pdf|png|jpe?g|gif|svg|log|ya?ml|toml|ini|conf|properties|ngql|gql|sql|sh|py|js|ts)$/i,
  /^(import|config[^.]*|schema|expected|manifest|package(-lock)?)\.json$/i,
];

/** Whether its name shows that a file holds no rows. Any other file is data, and is loaded or refused. */
export function isNoData(path: string): boolean {
  const name = path.slice(path.lastIndexOf('/') + 1);
  return NO_DATA.some((pattern) => pattern.test(name));
}
