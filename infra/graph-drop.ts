import { Annotations, CfnOutput, Stack } from 'aws-cdk-lib';
import type { ITable } from 'aws-cdk-lib/aws-dynamodb';
import { type OnEventOptions, Rule } from 'aws-cdk-lib/aws-events';
import type { IGrantable } from 'aws-cdk-lib/aws-iam';
import type { Function as LambdaFunction } from 'aws-cdk-lib/aws-lambda';
import type { IBucket } from 'aws-cdk-lib/aws-s3';
import type { ISecret } from 'aws-cdk-lib/aws-secretsmanager';
import type { IQueue } from 'aws-cdk-lib/aws-sqs';
import { Construct } from 'constructs';
import {
  ENDING_EVENT,
  ENV,
  type EventKind,
  RECEIPT_EVENT,
  STACK_OUTPUT,
  type StackDescription,
  type StackResources,
} from '../lib/hosts/aws/deployment.ts';
import { bundleFunctions } from './bundle.ts';
import { type CheckedProps, checkProps } from './check-props.ts';
import { consumeQueues } from './event-sources.ts';
import { addFunction, type Functions } from './functions.ts';
import { grantFunctions, grantOperate, grantStart, type Parts } from './grants.ts';
import { translateImports } from './imports.ts';
import { Monitoring } from './monitoring.ts';
import { addEndpoints, checkAddresses, checkDatabases } from './network.ts';
import type { GraphDropProps } from './props.ts';
import { addQueues } from './queues.ts';
import { addSchedules } from './schedules.ts';
import { addSecrets } from './secrets.ts';
import { addStores } from './stores.ts';
import { hearUploads } from './uploads.ts';

export type { GraphDropProps };

/** A bucket that loads the files dropped in it into NebulaGraph. */
export class GraphDrop extends Construct {
  /** Takes data only. Versioned, so that a job reads what was uploaded, whatever happens to the key later. */
  readonly dropBucket: IBucket;
  /** Reports and fail data, under `jobs/`. */
  readonly outputBucket: IBucket;
  /** The state of jobs, and which uploads have been loaded. */
  readonly table: ITable;
  /** Takes `start` messages. */
  readonly startQueue: IQueue;
  readonly deadLetterQueue: IQueue;
  readonly password: ISecret;
  readonly loaderSecret?: ISecret;
  readonly sourceSecret?: ISecret;
  /** The only function that reads remote sources. */
  readonly splitter: LambdaFunction;
  /** The only function that reads the password and talks to the graph. */
  readonly loader: LambdaFunction;
  readonly aggregator: LambdaFunction;
  readonly monitoring: Monitoring;
  readonly #parts: Parts;
  readonly #deployment: string;

  constructor(scope: Construct, id: string, given: GraphDropProps) {
    super(scope, id);
    const props = checkProps(given);
    const { imports, credentials, warnings } = translateImports(props.imports, props.configEnvironment ?? process.env);
    for (const warning of [
      ...warnings,
      ...checkAddresses(imports, props.graphAddress),
      ...checkDatabases(imports, props.network),
    ]) {
      Annotations.of(this).addWarningV2('graphdrop:config', warning);
    }
    const queues = addQueues(this);
    const parts: Parts = {
      scope: this,
      imports,
      queues,
      ...addStores(this, props),
      ...addSecrets(this, props, credentials),
      // In a bucket of our own every key is heard, so that a file outside the imports' folders is reported.
      dropFolders: props.dropBucket ? imports.map(({ prefix }) => `${prefix}/`) : [''],
      encryptionKey: props.encryptionKey,
      sourceKeys: props.sourceKeys ?? [],
    };
    this.#parts = parts;
    this.#deployment = deploymentOf(this);
    const resources = this.#resources(props);
    const functions = this.#addFunctions(props, resources);
    const inVpc = Object.values(functions).filter(({ isBoundToVpc }) => isBoundToVpc);
    if (props.network) addEndpoints(this, props.network, inVpc);
    hearUploads(parts.dropBucket, parts.dropFolders, queues.uploads, functions.splitter.logGroup);
    consumeQueues(functions, queues, props.maxConcurrency);
    addSchedules(this, imports, queues, functions);
    grantFunctions(functions, parts);

    const { formatVersion, description } = STACK_OUTPUT;
    const value: StackDescription = { formatVersion, ...resources, imports: imports.map(({ name }) => name) };
    new CfnOutput(this, 'Description', { description, value: Stack.of(this).toJsonString(value) });

    const topic = props.alarmTopic;
    this.monitoring = new Monitoring(this, 'Monitoring', { deployment: this.#deployment, functions, queues, topic });
    ({ dropBucket: this.dropBucket, outputBucket: this.outputBucket, table: this.table } = parts);
    ({ password: this.password, loaderSecret: this.loaderSecret, sourceSecret: this.sourceSecret } = parts);
    ({ aggregator: this.startQueue, deadLetters: this.deadLetterQueue } = queues);
    ({ splitter: this.splitter, loader: this.loader, aggregator: this.aggregator } = functions);
  }

  /** A rule for the event that every ending emits. Narrow it with `eventPattern.detail`, by `status` or `import`. */
  onJobEnded(id: string, options: OnEventOptions = {}): Rule {
    return this.#onEvent(id, ENDING_EVENT, options);
  }

  /** A rule for each upload's final receipt. Narrow it with `eventPattern.detail`, by `state`, `import` or `key`. */
  onUploadEnded(id: string, options: OnEventOptions = {}): Rule {
    return this.#onEvent(id, RECEIPT_EVENT, options);
  }

  /** Lets someone start imports, by `graphdrop start` or by a message to `startQueue`. */
  grantStart(grantee: IGrantable): void {
    grantStart(grantee, this.#parts);
  }

  /** Lets someone use every command with `--stack`, and so read rejected rows. */
  grantOperate(grantee: IGrantable): void {
    grantOperate(grantee, this.#parts);
  }

  #onEvent(id: string, { source, detailType }: EventKind, { target, ...options }: OnEventOptions): Rule {
    const rule = new Rule(this, id, { ...options, targets: target && [target] });
    rule.addEventPattern({ source: [source], detailType: [detailType], detail: { deployment: [this.#deployment] } });
    return rule;
  }

  #resources(props: GraphDropProps): StackResources {
    const { dropBucket, outputBucket, table, queues, jobRetentionDays } = this.#parts;
    return {
      deployment: this.#deployment,
      dropBucket: dropBucket.bucketName,
      dropIsShared: props.dropBucket !== undefined,
      outputBucket: outputBucket.bucketName,
      table: table.tableName,
      queues: {
        splitter: queues.splitter.queueUrl,
        loader: queues.loader.queueUrl,
        aggregator: queues.aggregator.queueUrl,
      },
      jobRetentionDays,
    };
  }

  #addFunctions(props: CheckedProps, resources: StackResources): Functions {
    const { graphAddress, network } = props;
    const { imports, password, loaderSecret, sourceSecret } = this.#parts;
    const codeOf = bundleFunctions(this, imports);
    const environmentWith = (credentials?: ISecret): Record<string, string> => ({
      [ENV.resources]: Stack.of(this).toJsonString(resources),
      ...(graphAddress && { [ENV.graphAddress]: graphAddress }),
      ...(credentials && { [ENV.credentialsSecret]: credentials.secretArn }),
    });
    return {
      splitter: addFunction(this, 'splitter', props, {
        code: codeOf('splitter'),
        environment: environmentWith(sourceSecret),
        network: network?.splitterJoins ? network : undefined,
      }),
      loader: addFunction(this, 'loader', props, {
        code: codeOf('loader'),
        environment: { ...environmentWith(loaderSecret), [ENV.passwordSecret]: password.secretArn },
        network,
      }),
      aggregator: addFunction(this, 'aggregator', props, {
        code: codeOf('aggregator'),
        environment: environmentWith(),
      }),
    };
  }
}

/** The stack's name and the construct's path in it, which no other instance in the account and region has. */
function deploymentOf(construct: Construct): string {
  const stack = Stack.of(construct);
  const path = construct.node.scopes.slice(stack.node.scopes.length).map(({ node }) => node.id);
  return [stack.stackName, ...path].join('/');
}
