import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';

const here = (name) => fileURLToPath(new URL(name, import.meta.url));

async function freeAddresses(count) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, '127.0.0.1'));
  await Promise.all(servers.map((server) => once(server, 'listening')));
  const addresses = servers.map((server) => `127.0.0.1:${server.address().port}`);
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return addresses;
}

/** Apache Kafka on loopback, from Maven Central. `secure` takes SASL over TLS. It needs `mvn` and Java 17. */
export async function startBroker() {
  const cwd = mkdtempSync(join(tmpdir(), 'graphdrop-kafka-'));
  const run = (command, ...args) => promisify(execFile)(command, args, { cwd });
  const keytool = (args) => run('keytool', ...`${args} -keystore broker.p12 -storepass changeit`.split(' '));
  await Promise.all([
    run(
      'mvn',
      '-q',
      '-B',
      '-f',
      here('pom.xml'),
      'dependency:build-classpath',
      `-Dmdep.outputFile=${join(cwd, 'jars')}`,
    ),
    keytool('-genkeypair -keyalg EC -dname CN=broker -ext san=ip:127.0.0.1').then(() =>
      keytool('-exportcert -rfc -file ca.pem'),
    ),
  ]);
  const [plain, secure, controller] = await freeAddresses(3);
  const login = (name) => `org.apache.kafka.common.security.${name}LoginModule required`;
  const settings = `
    process.roles=broker,controller
    node.id=1
    controller.quorum.voters=1@${controller}
    controller.listener.names=CONTROLLER
    listeners=PLAINTEXT://${plain},SASL_SSL://${secure},CONTROLLER://${controller}
    listener.security.protocol.map=PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL,CONTROLLER:PLAINTEXT
    sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-512
    listener.name.sasl_ssl.plain.sasl.jaas.config=${login('plain.Plain')} user_reader="open-sesame";
    listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config=${login('scram.Scram')};
    ssl.keystore.location=broker.p12
    ssl.keystore.password=changeit
    log.dirs=data
    log.retention.ms=-1
    log.cleaner.backoff.ms=200
    log.cleaner.dedupe.buffer.size=4000000
    producer.id.expiration.ms=${2 ** 31 - 1}
    offsets.topic.replication.factor=1
    offsets.topic.num.partitions=1
    transaction.state.log.replication.factor=1
    transaction.state.log.min.isr=1
    transaction.state.log.num.partitions=1`;
  writeFileSync(join(cwd, 'broker.properties'), settings);
  const jars = readFileSync(join(cwd, 'jars'), 'utf8');
  const options = ['-Xmx512m', '-XX:TieredStopAtLevel=1', '-XX:+UseSerialGC', '-cp', jars];
  const java = spawn('java', [...options, here('Broker.java'), 'broker.properties', plain], { cwd });
  const closed = once(java, 'close');
  let printed = '';
  await new Promise((resolve, reject) => {
    for (const stream of [java.stdout, java.stderr]) {
      stream.on('data', (text) => {
        printed += text;
        if (/^ready$/m.test(printed)) resolve();
        else if (/Exception in thread "main"/.test(printed)) java.kill('SIGKILL');
      });
    }
    closed.then(() => reject(new Error(`the broker did not start:\n${printed}`)), reject);
  });
  const stop = async () => {
    java.kill('SIGKILL');
    await closed;
    rmSync(cwd, { recursive: true, force: true });
  };
  return { plain, secure, caPath: join(cwd, 'ca.pem'), logs: join(cwd, 'data'), stop };
}
