import { basename, dirname, extname, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { type App, CfnOutput, Stack } from 'aws-cdk-lib';
import { SecurityGroup, SubnetFilter, Vpc } from 'aws-cdk-lib/aws-ec2';
import { Secret } from 'aws-cdk-lib/aws-secretsmanager';
import { ConfigError } from '../lib/config/config-error.ts';
import type { Environment } from '../lib/config/environment.ts';
import { GraphDrop } from './graph-drop.ts';
import type { NetworkProps } from './network.ts';

const EXAMPLE = fileURLToPath(new URL('../examples/import.yaml', import.meta.url));

type SettingName = 'stack' | 'imports' | 'address' | 'secret' | 'vpc' | 'subnets' | 'security-groups' | 'endpoints';
type Settings = (name: SettingName) => string | undefined;

/** One `GraphDrop`, set up by context values (`-c vpc=ID`) or by the environment (`GRAPHDROP_VPC=ID`). */
export class GraphDropStack extends Stack {
  constructor(app: App, env: Environment) {
    const setting: Settings = (name) =>
      app.node.tryGetContext(name) || env[`GRAPHDROP_${name.toUpperCase().replace('-', '_')}`] || undefined;
    super(app, setting('stack') ?? 'GraphDrop', {
      description: 'graphdrop: loads the CSV files dropped in a bucket into NebulaGraph',
      // Looking a VPC up takes an account. Without one, the template suits any account and needs no credentials.
      env: setting('vpc') ? { account: env.CDK_DEFAULT_ACCOUNT, region: env.CDK_DEFAULT_REGION } : undefined,
    });
    const secretArn = setting('secret');
    const drop = new GraphDrop(this, 'GraphDrop', {
      imports: namedImports(listIn(setting('imports') ?? EXAMPLE)),
      graphAddress: setting('address'),
      password: secretArn ? Secret.fromSecretCompleteArn(this, 'Password', secretArn) : undefined,
      network: networkOf(this, setting),
      configEnvironment: env,
    });
    new CfnOutput(this, 'DropBucket', { value: drop.dropBucket.bucketName });
    new CfnOutput(this, 'OutputBucket', { value: drop.outputBucket.bucketName });
    new CfnOutput(this, 'PasswordSecret', { value: drop.password.secretArn });
    new CfnOutput(this, 'DeadLetterQueue', { value: drop.deadLetterQueue.queueUrl });
    const [securityGroup] = drop.loader.isBoundToVpc ? drop.loader.connections.securityGroups : [];
    if (securityGroup) new CfnOutput(this, 'LoaderSecurityGroup', { value: securityGroup.securityGroupId });
  }
}

/** Each entry is `NAME=PATH`, or a path, named after its file or, if that is `import.yaml`, after its folder. */
function namedImports(entries: readonly string[]): Record<string, string> {
  const imports = new Map<string, string>();
  for (const entry of entries) {
    const [, given, path] = entry.match(/^(?:([^=/\\]+)=)?(.*)$/s) as RegExpMatchArray;
    const stem = basename(path, extname(path));
    const name = given ?? (stem === 'import' ? basename(dirname(resolve(path))) : stem);
    if (imports.has(name)) {
      throw new ConfigError([`${imports.get(name)} and ${path} are both named ${name}; give one as NAME=${path}`]);
    }
    imports.set(name, path);
  }
  return Object.fromEntries(imports);
}

function networkOf(stack: Stack, setting: Settings): NetworkProps | undefined {
  const [vpcId, subnets, groups] = [setting('vpc'), setting('subnets'), setting('security-groups')];
  const endpoints = setting('endpoints');
  if (!vpcId) {
    if (subnets ?? groups ?? endpoints) throw new ConfigError(['subnets, security-groups and endpoints need vpc']);
    return undefined;
  }
  if (endpoints !== undefined && endpoints !== 'add' && endpoints !== 'existing') {
    throw new ConfigError([`endpoints is "${endpoints}"; it must be add or existing`]);
  }
  return {
    vpc: Vpc.fromLookup(stack, 'Vpc', { vpcId }),
    subnets: subnets ? { subnetFilters: [SubnetFilter.byIds(listIn(subnets))] } : undefined,
    securityGroups: groups ? listIn(groups).map((id) => SecurityGroup.fromSecurityGroupId(stack, id, id)) : undefined,
    addEndpoints: endpoints !== 'existing',
  };
}

/** A list in cdk.json reads the same as one written with commas. */
function listIn(value: string): string[] {
  return String(value)
    .split(',')
    .map((entry) => entry.trim())
    .filter(Boolean);
}
