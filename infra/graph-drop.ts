import { Annotations, Duration, RemovalPolicy, Token } from 'aws-cdk-lib';
import { AttributeType, BillingMode, type ITable, Table } from 'aws-cdk-lib/aws-dynamodb';
import { Rule, RuleTargetInput, Schedule } from 'aws-cdk-lib/aws-events';
import { SqsQueue } from 'aws-cdk-lib/aws-events-targets';
import { PolicyStatement } from 'aws-cdk-lib/aws-iam';
import {
  Architecture,
  type Code,
  type FunctionOptions,
  Function as LambdaFunction,
  LoggingFormat,
  RecursiveLoop,
  Runtime,
} from 'aws-cdk-lib/aws-lambda';
import { SqsEventSource } from 'aws-cdk-lib/aws-lambda-event-sources';
import { LogGroup, RetentionDays } from 'aws-cdk-lib/aws-logs';
import {
  BlockPublicAccess,
  Bucket,
  BucketEncryption,
  type BucketProps,
  EventType,
  type IBucket,
} from 'aws-cdk-lib/aws-s3';
import { SqsDestination } from 'aws-cdk-lib/aws-s3-notifications';
import { type ISecret, Secret } from 'aws-cdk-lib/aws-secretsmanager';
import { type IQueue, Queue, QueueEncryption } from 'aws-cdk-lib/aws-sqs';
import { Construct } from 'constructs';
import { parseAddresses } from '../lib/config/addresses.ts';
import { ConfigError } from '../lib/config/config-error.ts';
import type { Environment } from '../lib/config/environment.ts';
import {
  type DeployedImport,
  ENV,
  FUNCTION_TIMEOUT_MS,
  LAMBDA_LIMITS,
  OUTPUT_FOLDERS,
} from '../lib/hosts/aws/deployment.ts';
import type { AwsMessage } from '../lib/hosts/aws/sqs-queue.ts';
import type { Role } from '../lib/job/task.ts';
import { bundleFunctions } from './bundle.ts';
import { translateImports } from './imports.ts';
import { addEndpoints, type NetworkProps } from './network.ts';

export interface GraphDropProps {
  /** The config file of each import, by name. An import owns the drop bucket's folder of that name. */
  readonly imports: Readonly<Record<string, string>>;

  /**
   * `host:port` of each graphd, separated by commas.
   *
   * @default - the addresses in each config
   */
  readonly graphAddress?: string;

  /**
   * The graph's password, as plain text or as JSON with `password`. A password in a config is never deployed.
   *
   * @default - a new secret, whose value you set after the first deployment
   */
  readonly password?: ISecret;

  /** @default - no VPC, so the graph must be reachable from the internet */
  readonly network?: NetworkProps;

  /**
   * The variables that configs can name.
   *
   * @default process.env
   */
  readonly configEnvironment?: Environment;
}

/** Throttled invocations use up deliveries too, so this is well above the few that a passing fault needs. */
const MAX_DELIVERIES = 10;
/** Holds a chunk, its keys and its statements, and is the most that a new account may ask for. */
const MEMORY_MB = 3008;

const QUEUE_DEFAULTS = {
  encryption: QueueEncryption.SQS_MANAGED,
  enforceSSL: true,
  retentionPeriod: Duration.days(14),
};

/** A bucket that loads the CSV files dropped in it into NebulaGraph. */
export class GraphDrop extends Construct {
  /** Takes data only. Versioned, so that a job reads what was uploaded, whatever happens to the key later. */
  readonly dropBucket: IBucket;
  /** Reports and fail data, under `jobs/`. */
  readonly outputBucket: IBucket;
  /** The state of jobs, and which uploads have been loaded. */
  readonly table: ITable;
  readonly deadLetterQueue: IQueue;
  readonly password: ISecret;
  readonly splitter: LambdaFunction;
  /** The only function that reads the password and talks to the graph. */
  readonly loader: LambdaFunction;
  readonly aggregator: LambdaFunction;

  constructor(scope: Construct, id: string, props: GraphDropProps) {
    super(scope, id);
    const { imports, warnings } = translateImports(props.imports, props.configEnvironment ?? process.env);
    for (const warning of [...warnings, ...checkAddresses(imports, props.graphAddress)]) {
      Annotations.of(this).addWarningV2('graphdrop:config', warning);
    }

    this.dropBucket = this.#addBucket('DropBucket', { versioned: true });
    this.outputBucket = this.#addBucket('OutputBucket', {
      lifecycleRules: [
        { abortIncompleteMultipartUploadAfter: Duration.days(1) },
        { prefix: OUTPUT_FOLDERS.manifests, expiration: Duration.days(30) },
      ],
    });
    this.table = new Table(this, 'Ledger', {
      partitionKey: { name: 'group', type: AttributeType.STRING },
      sortKey: { name: 'id', type: AttributeType.STRING },
      billingMode: BillingMode.PAY_PER_REQUEST,
      pointInTimeRecoverySpecification: { pointInTimeRecoveryEnabled: true },
      removalPolicy: RemovalPolicy.RETAIN,
    });
    this.password = props.password ?? new Secret(this, 'Password', { description: "NebulaGraph's password" });

    this.deadLetterQueue = new Queue(this, 'DeadLetters', QUEUE_DEFAULTS);
    const uploads = this.#addQueue('Uploads');
    const queues = {
      splitter: this.#addQueue('SplitterTasks'),
      loader: this.#addQueue('LoaderTasks'),
      aggregator: this.#addQueue('AggregatorMessages'),
    };

    const code = bundleFunctions(this, imports);
    const environment = {
      [ENV.dropBucket]: this.dropBucket.bucketName,
      [ENV.outputBucket]: this.outputBucket.bucketName,
      [ENV.table]: this.table.tableName,
      [ENV.splitterQueue]: queues.splitter.queueUrl,
      [ENV.loaderQueue]: queues.loader.queueUrl,
      [ENV.aggregatorQueue]: queues.aggregator.queueUrl,
      ...(props.graphAddress && { [ENV.graphAddress]: props.graphAddress }),
      // The Thrift stubs call `new Buffer`.
      NODE_OPTIONS: '--disable-warning=DEP0005',
    };
    const { network } = props;
    this.splitter = this.#addFunction('splitter', code, { environment });
    this.aggregator = this.#addFunction('aggregator', code, { environment });
    this.loader = this.#addFunction('loader', code, {
      environment: { ...environment, [ENV.passwordSecret]: this.password.secretArn },
      vpc: network?.vpc,
      vpcSubnets: network?.subnets,
      securityGroups: network?.securityGroups?.slice(),
    });
    if (network && network.addEndpoints !== false) addEndpoints(this, network);

    // Every key is heard, so that a file outside the imports' folders is reported.
    this.dropBucket.addEventNotification(EventType.OBJECT_CREATED, new SqsDestination(uploads));
    new Rule(this, 'Tick', {
      schedule: Schedule.rate(Duration.minutes(1)),
      targets: [
        new SqsQueue(queues.aggregator, { message: RuleTargetInput.fromObject({ type: 'tick' } satisfies AwsMessage) }),
      ],
    });
    consume(this.splitter, uploads, 10, 16);
    // A task may need a whole invocation.
    consume(this.splitter, queues.splitter, 1, LAMBDA_LIMITS.taskWindow);
    consume(this.loader, queues.loader, 1, LAMBDA_LIMITS.taskWindow);
    consume(this.aggregator, queues.aggregator, 10, 8);
    this.#grantAccess(queues);
  }

  #addBucket(id: string, props: BucketProps): Bucket {
    return new Bucket(this, id, {
      blockPublicAccess: BlockPublicAccess.BLOCK_ALL,
      encryption: BucketEncryption.S3_MANAGED,
      enforceSSL: true,
      removalPolicy: RemovalPolicy.RETAIN,
      ...props,
    });
  }

  #addQueue(id: string): Queue {
    return new Queue(this, id, {
      ...QUEUE_DEFAULTS,
      // No longer than it must be: this is how long an upload waits when its invocation is throttled or dies.
      visibilityTimeout: Duration.millis(LAMBDA_LIMITS.leaseMs),
      deadLetterQueue: { queue: this.deadLetterQueue, maxReceiveCount: MAX_DELIVERIES },
    });
  }

  #addFunction(role: Role, code: Code, options: FunctionOptions): LambdaFunction {
    const id = role[0].toUpperCase() + role.slice(1);
    return new LambdaFunction(this, id, {
      description: `graphdrop ${role}`,
      code,
      handler: `${role}.handler`,
      runtime: Runtime.NODEJS_24_X,
      architecture: Architecture.ARM_64,
      memorySize: MEMORY_MB,
      timeout: Duration.millis(FUNCTION_TIMEOUT_MS),
      // A job is one long chain of messages, which Lambda would cut after 16. Attempts are bounded in the ledger.
      recursiveLoop: RecursiveLoop.ALLOW,
      loggingFormat: LoggingFormat.JSON,
      logGroup: new LogGroup(this, `${id}Logs`, { retention: RetentionDays.THREE_MONTHS }),
      ...options,
    });
  }

  /** Action by action: the CDK's own grants add deleting, scanning, tagging and more. */
  #grantAccess(queues: Readonly<Record<Role, IQueue>>): void {
    const { splitter, loader, aggregator, dropBucket, outputBucket, table } = this;
    const all = [splitter, loader, aggregator];
    const allow = (functions: LambdaFunction[], actions: string[], resource: string): void => {
      for (const each of functions) each.addToRolePolicy(new PolicyStatement({ actions, resources: [resource] }));
    };
    const write = ['s3:PutObject', 's3:AbortMultipartUpload'];
    allow(all, ['s3:GetObjectVersion'], dropBucket.arnForObjects('*'));
    // Without ListBucket, S3 answers "access denied" for what is merely gone.
    allow(all, ['s3:ListBucket'], dropBucket.bucketArn);
    allow(all, ['s3:ListBucket'], outputBucket.bucketArn);
    allow([splitter, aggregator], ['s3:ListBucketVersions'], dropBucket.bucketArn);
    allow(all, ['s3:GetObject', ...write], outputBucket.arnForObjects(`${OUTPUT_FOLDERS.jobs}*`));
    allow([aggregator], ['s3:GetObject', ...write], outputBucket.arnForObjects(`${OUTPUT_FOLDERS.manifests}*`));
    allow([splitter, aggregator], write, outputBucket.arnForObjects(`${OUTPUT_FOLDERS.notLoaded}*`));
    allow(all, ['dynamodb:GetItem', 'dynamodb:Query', 'dynamodb:PutItem'], table.tableArn);
    allow([aggregator], ['dynamodb:DeleteItem'], table.tableArn);
    allow(all, ['sqs:SendMessage'], queues.aggregator.queueArn);
    allow([splitter, aggregator], ['sqs:SendMessage'], queues.loader.queueArn);
    allow([aggregator], ['sqs:SendMessage'], queues.splitter.queueArn);
    this.password.grantRead(loader);
  }
}

function consume(consumer: LambdaFunction, queue: IQueue, batchSize: number, maxConcurrency: number): void {
  consumer.addEventSource(new SqsEventSource(queue, { batchSize, maxConcurrency, reportBatchItemFailures: true }));
}

/** Throws for an address that is malformed, and returns warnings for those that Lambda cannot reach. */
function checkAddresses(imports: readonly DeployedImport[], override: string | undefined): string[] {
  if (Token.isUnresolved(override)) return [];
  const given = override === undefined ? undefined : parseAddresses(override);
  if (override !== undefined && !given) {
    throw new ConfigError([`the graph's address "${override}" is not HOST:PORT, or several joined by commas`]);
  }
  return [...new Set(given ?? imports.flatMap(({ config }) => config.client.addresses))]
    .filter((address) => /^(127\.|localhost:|\[::1\])/.test(address))
    .map(
      (address) => `a Lambda function cannot reach the graph at ${address}; give its address with -c address=HOST:PORT`,
    );
}
