import type { Source } from '../config/model.ts';
import type { Connector, SecretReader } from './connector.ts';

/** Loads only the module that this source needs. */
export async function connectorFor(source: Source, secret: SecretReader): Promise<Connector> {
  const { remote } = source;
  switch (remote?.kind) {
    case 'http':
      return (await import('./http/http.ts')).httpConnector(source, remote, secret);
    case 's3':
      return (await import('./buckets/s3.ts')).s3Connector(source, remote, secret);
    case 'gcs':
      return (await import('./buckets/gcs.ts')).gcsConnector(source, remote, secret);
    case 'gsheet':
      return (await import('./google/sheets.ts')).sheetConnector(source, remote, secret);
    case 'kafka':
      return (await import('./kafka/kafka.ts')).kafkaConnector(source, remote, secret);
    case 'custom':
      return (await import('./custom.ts')).customConnector(remote, secret);
    default:
      throw new Error(`${source.path} is not remote`);
  }
}
