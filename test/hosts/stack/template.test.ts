import { X509Certificate } from 'node:crypto';
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { rootCertificates } from 'node:tls';
import { App, CfnParameter, Stack } from 'aws-cdk-lib';
import { Annotations, Match, Template } from 'aws-cdk-lib/assertions';
import { CfnVPCEndpoint, SubnetType, Vpc } from 'aws-cdk-lib/aws-ec2';
import { Key } from 'aws-cdk-lib/aws-kms';
import { Bucket } from 'aws-cdk-lib/aws-s3';
import { Secret } from 'aws-cdk-lib/aws-secretsmanager';
import { Topic } from 'aws-cdk-lib/aws-sns';
import { AwsSolutionsChecks } from 'cdk-nag';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { shareOut } from '../../../infra/event-sources.ts';
import { GraphDrop } from '../../../infra/graph-drop.ts';
import { translateImports } from '../../../infra/imports.ts';
import { checkDatabases } from '../../../infra/network.ts';
import { byTheClock } from '../../../infra/schedules.ts';
import { GraphDropStack } from '../../../infra/stack.ts';
import { LAMBDA_LIMITS } from '../../../lib/hosts/aws/deployment.ts';
import { peopleConfig, writeConfigs } from '../../support/aws.ts';

const folders = [];
afterAll(() => {
  for (const folder of folders) rmSync(folder, { recursive: true });
});

function newApp(context = {}) {
  folders.push(mkdtempSync(join(tmpdir(), 'graphdrop-synth-')));
  return new App({ outdir: folders.at(-1), context });
}

function configFiles(configs) {
  const { folder, imports } = writeConfigs(configs);
  folders.push(folder);
  return imports;
}

const propertiesOf = (template, type) => Object.values(template.findResources(type)).map((each) => each.Properties);
const ourFunctions = (template) => propertiesOf(template, 'AWS::Lambda::Function').filter(({ Code }) => Code.S3Key);
const assetOf = (app, template) => join(app.outdir, `asset.${ourFunctions(template)[0].Code.S3Key.slice(0, -4)}`);

const STORES = ['AWS::S3::Bucket', 'AWS::DynamoDB::Table', 'AWS::SecretsManager::Secret', 'AWS::Logs::LogGroup'];

describe('the app with no settings', () => {
  let app: App;
  let stack: Stack;
  let template: Template;
  beforeAll(() => {
    app = newApp();
    stack = new GraphDropStack(app, {});
    template = Template.fromStack(stack);
  });

  test('ships the example import, and warns that Lambda cannot reach its address', () => {
    const shipped = JSON.parse(readFileSync(join(assetOf(app, template), 'imports.json'), 'utf8'));
    expect(shipped).toMatchObject([{ name: 'examples', prefix: 'examples', config: { space: 'ferries' } }]);
    Annotations.fromStack(stack).hasWarning('*', Match.stringLikeRegexp('cannot reach the graph at 127.0.0.1:9669'));
  });

  test.each(['JobsFailed', 'FilesNotLoaded', 'JobsAllRejected'])('raises an alarm at the first of %s', (MetricName) => {
    template.hasResourceProperties('AWS::CloudWatch::Alarm', {
      ...{ Namespace: 'graphdrop', MetricName, Statistic: 'Sum', EvaluationPeriods: 1 },
      ...{ ComparisonOperator: 'GreaterThanOrEqualToThreshold', Threshold: 1, TreatMissingData: 'notBreaching' },
      Dimensions: [
        { Name: 'deployment', Value: 'GraphDrop/GraphDrop' },
        { Name: 'service', Value: 'graphdrop' },
      ],
    });
  });

  test('has three functions on Node 24 and arm64, which may chain and die before their leases end', () => {
    const functions = ourFunctions(template);
    expect(functions.map(({ Handler }) => Handler).sort()).toEqual([
      'aggregator.handler',
      'loader.handler',
      'splitter.handler',
    ]);
    for (const each of functions) {
      expect(each).toMatchObject({ Runtime: 'nodejs24.x', Architectures: ['arm64'], RecursiveLoop: 'Allow' });
      expect(each.Timeout * 1000).toBeLessThan(LAMBDA_LIMITS.leaseMs);
    }
  });

  test('keeps its buckets private and encrypted', () => {
    template.allResources('AWS::S3::Bucket', {
      Properties: Match.objectLike({
        BucketEncryption: Match.anyValue(),
        PublicAccessBlockConfiguration: {
          BlockPublicAcls: true,
          BlockPublicPolicy: true,
          IgnorePublicAcls: true,
          RestrictPublicBuckets: true,
        },
      }),
    });
    template.allResourcesProperties('AWS::SQS::Queue', { SqsManagedSseEnabled: true });
  });

  test.each(STORES)('keeps every %s, unless the deployment that made it fails', (type) => {
    template.allResources(type, { DeletionPolicy: 'RetainExceptOnCreate', UpdateReplacePolicy: 'Retain' });
  });

  test("gives every function, the CDK's own too, a log group that belongs to the stack", () => {
    template.allResourcesProperties('AWS::Lambda::Function', {
      LoggingConfig: { LogGroup: { Ref: Match.anyValue() } },
    });
  });

  test.each(['AWS::S3::Bucket', 'AWS::SQS::Queue'])('refuses plain HTTP on every %s', (type) => {
    const refusal = Match.objectLike({ Effect: 'Deny', Condition: { Bool: { 'aws:SecureTransport': 'false' } } });
    const policy = { PolicyDocument: { Statement: Match.arrayWith([refusal]) } };
    template.resourcePropertiesCountIs(`${type}Policy`, policy, propertiesOf(template, type).length);
  });

  test('gives every queue that a function reads partial failures and the dead-letter queue', () => {
    const mappings = propertiesOf(template, 'AWS::Lambda::EventSourceMapping');
    expect(mappings).toHaveLength(4);
    for (const { EventSourceArn, FunctionResponseTypes } of mappings) {
      const queue = template.toJSON().Resources[EventSourceArn['Fn::GetAtt'][0]].Properties;
      expect(FunctionResponseTypes).toEqual(['ReportBatchItemFailures']);
      expect(queue.RedrivePolicy.maxReceiveCount).toBeGreaterThanOrEqual(5);
    }
  });

  test('grants no wildcard, no change to the drop bucket, and the password to the loader alone', () => {
    const grants = Object.entries(template.findResources('AWS::IAM::Policy'))
      .filter(([id]) => /^GraphDrop(Splitter|Loader|Aggregator)/.test(id))
      .flatMap(([id, { Properties }]) =>
        Properties.PolicyDocument.Statement.flatMap(({ Action, Resource }) =>
          [Action].flat().map((action) => ({ id, action, resource: JSON.stringify(Resource) })),
        ),
      );
    expect(grants.filter(({ action, resource }) => action.includes('*') || resource === '"*"')).toEqual([]);
    expect(
      new Set(grants.filter(({ resource }) => resource.includes('DropBucket')).map(({ action }) => action)),
    ).toEqual(new Set(['s3:GetObjectVersion', 's3:ListBucket', 's3:ListBucketVersions']));
    expect(grants.filter(({ action }) => action === 'secretsmanager:GetSecretValue')).toMatchObject([
      { id: expect.stringMatching(/^GraphDropLoader/) },
    ]);
  });
});

test('the app takes settings from context and environment, and deploys a CA certificate but no password', () => {
  const secret = 'arn:aws:secretsmanager:eu-west-1:123456789012:secret:nebula-AbCdEf';
  const files = configFiles({
    a: peopleConfig('a', { client: { password: 'hunter2-in-file', ssl: { enable: true, caPath: 'ca.pem' } } }),
    // biome-ignore lint/suspicious/noTemplateCurlyInString: the config's own syntax
    b: peopleConfig('b', { client: { password: '${NEBULA_PASSWORD}', user: '${GRAPH_USER}' } }),
  });
  writeFileSync(join(files.a, '../ca.pem'), rootCertificates[0]);
  const app = newApp({ imports: `${files.a}, second=${files.b}`, address: 'graphd.internal' });
  const env = { GRAPHDROP_SECRET: secret, GRAPH_USER: 'loader', NEBULA_PASSWORD: 'hunter2-in-env' };
  const stack = new GraphDropStack(app, env);
  const template = Template.fromStack(stack);

  template.resourceCountIs('AWS::SecretsManager::Secret', 0);
  template.hasResourceProperties('AWS::Lambda::Function', {
    Handler: 'loader.handler',
    Environment: { Variables: { GRAPHDROP_PASSWORD_SECRET: secret, GRAPHDROP_GRAPH_ADDRESS: 'graphd.internal' } },
  });
  const asset = (name) => readFileSync(join(assetOf(app, template), name), 'utf8');
  const [first, second] = JSON.parse(asset('imports.json'));
  expect([first.name, second.name, second.config.client.user]).toEqual(['a', 'second', 'loader']);
  expect(first.config.client.tls.ca).toBe(new X509Certificate(rootCertificates[0]).toString());
  const leaks = readdirSync(app.outdir, { recursive: true })
    .map((name) => join(app.outdir, name))
    .filter((path) => statSync(path).isFile() && readFileSync(path).includes('hunter2'));
  expect(leaks).toEqual([]);
  Annotations.fromStack(stack).hasWarning('*', Match.stringLikeRegexp('import a: the password .* is not deployed'));
});

test("a database's password is one credential for all its tables, and a splitter outside its VPC gets a warning", () => {
  const sources = ['a', 'b'].map((table) => ({ path: 'postgres://ann:hunter2@db/shop', postgres: { table } }));
  const files = configFiles({ shop: peopleConfig('s', { sources, trigger: { schedule: { rate: '1 day' } } }) });
  const { imports, credentials, warnings } = translateImports(files, {});
  expect(credentials).toEqual([{ secret: 'SourceSecret', field: 'shop/password-ann@db:5432/shop' }]);
  expect(JSON.stringify([imports, warnings])).not.toContain('hunter2');
  expect(checkDatabases(imports, {})).toEqual([expect.stringContaining('in-vpc=loader,splitter')]);
  expect(checkDatabases(imports, { splitterJoins: true })).toEqual([]);
});

describe('the app in a VPC that it looks up', () => {
  const env = { CDK_DEFAULT_ACCOUNT: '123456789012', CDK_DEFAULT_REGION: 'eu-west-1' };
  const group = (type) => ({
    name: type,
    type,
    subnets: [
      { subnetId: `subnet-${type.toLowerCase()}`, availabilityZone: `zone-${type}`, routeTableId: `rtb-${type}` },
    ],
  });
  const lookedUp = {
    vpc: 'vpc-0abc1234',
    'vpc-provider:account=123456789012:filter.vpc-id=vpc-0abc1234:region=eu-west-1:returnAsymmetricSubnets=true': {
      vpcId: 'vpc-0abc1234',
      vpcCidrBlock: '10.0.0.0/16',
      availabilityZones: [],
      subnetGroups: ['Public', 'Private', 'Isolated'].map(group),
    },
  };
  const endpointsIn = (stack) => stack.node.findAll().filter((each) => each instanceof CfnVPCEndpoint);

  test.each([
    [{}, []],
    [{ subnets: 'subnet-public' }, ['s3', 'dynamodb', 'sqs', 'secretsmanager']],
    [{ subnets: 'subnet-isolated', endpoints: 'existing' }, []],
    [{ endpoints: 'add' }, ['s3', 'dynamodb', 'sqs', 'secretsmanager']],
  ])('with %j adds the endpoints %j', (context, services) => {
    const stack = new GraphDropStack(newApp({ ...lookedUp, ...context }), env);
    expect(endpointsIn(stack).map(({ serviceName }) => stack.resolve(serviceName).split('.').at(-1))).toEqual(services);
  });

  test('refuses a subnet that the VPC lacks, but not before the look-up', () => {
    const subnets = 'subnet-private,subnet-typo';
    expect(() => new GraphDropStack(newApp({ ...lookedUp, subnets }), env)).toThrow('vpc-0abc1234 has no subnet-typo');
    expect(() => new GraphDropStack(newApp({ vpc: 'vpc-0abc1234', subnets }), env)).not.toThrow();
  });

  test('takes subnets of any type, some endpoints, and the settings for size and removal', () => {
    const context = {
      subnets: 'subnet-private,subnet-isolated',
      endpoints: 'sqs',
      memory: 2048,
      'max-concurrency': '10',
    };
    const more = { GRAPHDROP_LOG_RETENTION_DAYS: '7', GRAPHDROP_REMOVAL_POLICY: 'destroy' };
    const template = Template.fromStack(new GraphDropStack(newApp({ ...lookedUp, ...context }), { ...env, ...more }));
    const SubnetIds = ['subnet-private', 'subnet-isolated'];
    const ours = ourFunctions(template).filter(({ Description }) => /^graphdrop/.test(Description));
    expect(ours.map(({ MemorySize }) => MemorySize)).toEqual([2048, 2048, 2048]);
    const [loader, ...others] = ours.filter(({ VpcConfig }) => VpcConfig);
    expect([loader, others]).toMatchObject([{ Handler: 'loader.handler', VpcConfig: { SubnetIds } }, []]);
    expect(Object.keys(loader.Environment.Variables).filter((name) => /ENDPOINT/.test(name))).toEqual([
      'AWS_ENDPOINT_URL_SQS',
    ]);
    expect(propertiesOf(template, 'AWS::EC2::VPCEndpoint')).toMatchObject([{ SubnetIds, PrivateDnsEnabled: false }]);
    const caps = propertiesOf(template, 'AWS::Lambda::EventSourceMapping').map(
      (each) => each.ScalingConfig.MaximumConcurrency,
    );
    expect(caps.reduce((sum, cap) => sum + cap)).toBe(10);
    template.allResourcesProperties('AWS::Logs::LogGroup', { RetentionInDays: 7 });
    for (const type of STORES) template.allResources(type, { DeletionPolicy: 'Delete' });
    template.resourceCountIs('Custom::S3AutoDeleteObjects', 2);
  });
});

test('every cap on concurrency is shared out whole, within what Lambda and each queue can take', () => {
  const most = shareOut(Infinity);
  expect(most).toEqual([16, 8, 64, 64]);
  for (let cap = 8; cap <= 160; cap++) {
    const shares = shareOut(cap);
    expect(shares.reduce((sum, share) => sum + share)).toBe(Math.min(cap, 152));
    expect(shares.filter((share, at) => share < 2 || share > most[at])).toEqual([]);
  }
});

test.each([
  ['rate(1 minute)', 'cron(0/1 * * * ? *)', undefined],
  ['rate(15 minutes)', 'cron(0/15 * * * ? *)', undefined],
  ['rate(90 minutes)', 'cron(0/30 * * * ? *)', 90],
  ['rate(6 hours)', 'cron(0 0/6 * * ? *)', undefined],
  ['rate(5 hours)', 'cron(0 0/1 * * ? *)', 300],
  ['rate(1 day)', 'cron(0 0 * * ? *)', undefined],
  ['rate(7 days)', 'cron(0 0 * * ? *)', 10_080],
  ['cron(30 2 ? * MON *)', 'cron(30 2 ? * MON *)', undefined],
])('%s is deployed as %s', (written, expression, everyMinutes) => {
  expect(byTheClock({ expression: written })).toEqual({ expression, everyMinutes });
});

test('a private subnet with no route out gets endpoints, and an address may be known only at deployment', () => {
  const stack = new Stack(newApp(), 'Mine');
  const subnetConfiguration = [{ name: 'private', subnetType: SubnetType.PRIVATE_WITH_EGRESS }];
  new GraphDrop(stack, 'Drop', {
    imports: configFiles({ a: peopleConfig('a') }),
    graphAddress: new CfnParameter(stack, 'Address').valueAsString,
    network: { vpc: new Vpc(stack, 'Vpc', { natGateways: 0, subnetConfiguration }) },
  });
  Template.fromStack(stack).resourceCountIs('AWS::EC2::VPCEndpoint', 4);
});

test.each([
  [{}, [expect.stringContaining('keepNotificationInImportedBucket')]],
  [{ '@aws-cdk/aws-s3:keepNotificationInImportedBucket': true }, []],
])('a bucket whose own stack sets notifications, with the context %j, has the problems %j', (context, problems) => {
  const app = newApp(context);
  const [theirs, mine] = [new Stack(app, 'Theirs'), new Stack(app, 'Mine')];
  const dropBucket = new Bucket(theirs, 'Lake', { versioned: true });
  new GraphDrop(mine, 'Drop', { imports: configFiles({ a: peopleConfig('a') }), dropBucket });
  dropBucket.enableEventBridgeNotification();
  expect(mine.node.findAll().flatMap(({ node }) => node.validate())).toEqual(problems);
});

test.each([
  [{ address: 'http://graphd' }, 'is not HOST:PORT'],
  [{ subnets: 'subnet-1' }, 'need vpc'],
  [{ vpc: 'vpc-0abc1234', endpoints: 'sqs,sns' }, 'must be add, existing, or some of'],
  [{ memory: '3GB' }, 'memory is "3GB"; it must be a number'],
  [{ memory: '512', 'max-concurrency': '7', 'log-retention-days': '8' }, /512.*from 1024.*8 or more.*one of 1, 3/s],
  [{ 'removal-policy': 'keep' }, 'must be retain or destroy'],
  [{ imports: 'x/a.yaml,y/a.yaml' }, 'both named a'],
  [{ imports: 'missing.yaml' }, 'no such file'],
])('the setting %j fails synthesis', (context, message) => {
  expect(() => new GraphDropStack(newApp(context), {})).toThrow(message);
});

describe('imports', () => {
  const translate = (configs) => () => translateImports(configFiles(configs), {});
  const hook = (when, statement, more) =>
    peopleConfig('s', { manager: { hooks: { [when]: [{ statements: [statement] }] } }, ...more });

  test.each([
    ['a DROP hook', hook('before', 'USE s; drop space if exists s')],
    ['a DROP hook', hook('after', '/* tidy */ ALTER TAG person DROP (name)')],
    ['a CLEAR hook', hook('before', 'CLEAR\n SPACE s')],
    ['clearing the space', peopleConfig('s', { settings: { clearSpace: true } })],
  ])('%s is refused unless the import waits for _SUCCESS', (what, config) => {
    expect(translate({ a: config })).toThrow(`import a: ${what} would wipe the graph at every upload`);
    expect(translate({ a: { ...config, trigger: { waitForSuccess: true } } })).not.toThrow();
  });

  test('a module ships under a name that only its own code changes', () => {
    const shipped = (codes) => {
      const app = newApp();
      const imports = configFiles(
        Object.fromEntries(Object.keys(codes).map((name) => [name, peopleConfig('s', { module: `${name}.mjs` })])),
      );
      for (const [name, code] of Object.entries(codes))
        writeFileSync(join(folders.at(-1), `${name}.mjs`), `export const transforms = { mark: () => '${code}' };`);
      const stack = new Stack(app, 'Stack');
      new GraphDrop(stack, 'Drop', { imports });
      const asset = assetOf(app, Template.fromStack(stack));
      const all = JSON.parse(readFileSync(join(asset, 'imports.json'), 'utf8'));
      for (const { name, config } of all)
        expect(readFileSync(join(asset, 'code', basename(config.module)), 'utf8')).toContain(codes[name]);
      return Object.fromEntries(all.map(({ name, config }) => [name, config.module]));
    };
    const before = shipped({ kept: 'same', edited: 'first' });
    const after = shipped({ added: 'other', edited: 'second', kept: 'same' });
    expect(after.kept).toBe(before.kept);
    expect(Object.values(after)).not.toContain(before.edited);
  });

  test('the word DROP in a string, a name or a comment is no DROP', () => {
    const statement = 'CREATE TAG IF NOT EXISTS `drop`(rain_drop int) COMMENT = "a \\" drop" # drop it later';
    expect(translate({ a: hook('before', statement) })).not.toThrow();
  });

  test('folders may share the start of a name, but not hold each other', () => {
    const under = (prefix) => peopleConfig('s', { trigger: { prefix } });
    expect(translate({ sales: peopleConfig('s'), b: under('sales-eu') })).not.toThrow();
    expect(translate({ sales: peopleConfig('s'), b: under('sales/eu') })).toThrow('overlap');
    expect(translate({ b: under('sales'), sales: peopleConfig('s') })).toThrow('overlap');
  });

  test('the mistakes of all imports are reported together', () => {
    const outside = peopleConfig('s');
    outside.sources[0].path = '../people.csv';
    const configs = {
      'bad name': peopleConfig('s'),
      outside,
      typo: peopleConfig('s', { settings: { maxErors: 1 } }),
      mutual: peopleConfig('s', { client: { ssl: { enable: true, certPath: 'c.pem', keyPath: 'k.pem' } } }),
    };
    expect(translate(configs)).toThrow(
      /bad name: its name.*outside the import's folder.*maxErors.*c.pem cannot be read/s,
    );
  });
});

describe('cdk-nag', () => {
  const violationsIn = (app) =>
    new AwsSolutionsChecks(app)
      .validateScope(app)
      .violations.map(
        ({ ruleName, violatingResources: [first] }) => `${ruleName} ${first.constructPath ?? first.resourceLogicalId}`,
      );

  test('passes with three props, and finds a bucket that is added with none', () => {
    const stack = new Stack(newApp(), 'Mine');
    const password = Secret.fromSecretNameV2(stack, 'Password', 'nebula');
    new GraphDrop(stack, 'Drop', {
      imports: configFiles({ a: peopleConfig('a') }),
      graphAddress: 'graphd:9669',
      password,
    });
    expect(violationsIn(stack.node.root)).toEqual([]);
    new Bucket(stack, 'Bare');
    expect(violationsIn(stack.node.root).join()).toContain('AwsSolutions-S10');
  });

  test('passes with a VPC, a key, a topic, a bucket from elsewhere and every kind of import', () => {
    const stack = new Stack(newApp(), 'Mine');
    const imports = configFiles({
      a: peopleConfig('a', { loader: 'swap', backup: 's3://vault/a', trigger: { schedule: { rate: '1h' } } }),
      b: {
        manager: { spaceName: 'b' },
        backup: 'b',
        sources: [{ path: 's3://lake/b/' }, { path: 'https://x.test/a.csv', http: { token: 't' } }],
      },
    });
    const network = {
      availabilityZones: ['a'],
      isolatedSubnetIds: ['subnet-1'],
      isolatedSubnetRouteTableIds: ['rtb-1'],
    };
    new GraphDrop(stack, 'Drop', {
      imports,
      graphAddress: 'graphd:9669',
      network: {
        vpc: Vpc.fromVpcAttributes(stack, 'Vpc', { vpcId: 'vpc-0abc1234', vpcCidrBlock: '10.0.0.0/16', ...network }),
      },
      dropBucket: Bucket.fromBucketName(stack, 'Drops', 'drops'),
      encryptionKey: new Key(stack, 'Key', { enableKeyRotation: true }),
      alarmTopic: new Topic(stack, 'Topic', { enforceSSL: true }),
    });
    expect(violationsIn(stack.node.root)).toEqual([]);
    const rules = propertiesOf(Template.fromStack(stack), 'AWS::S3::Bucket').flatMap(
      (each) => each.LifecycleConfiguration.Rules,
    );
    const expiring = rules.filter((rule) => rule.ExpirationInDays).map(({ Prefix }) => Prefix);
    expect(expiring.sort()).toEqual(['jobs/', 'manifests/', 'not-loaded/', 'skipped/', 'work/']);
  });
});
