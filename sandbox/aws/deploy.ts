import { join } from 'node:path';
import type { CreateTableInput } from '@aws-sdk/client-dynamodb';
import { EventSource, type MappingSettings } from './event-source.ts';
import { FunctionStandIn, type LogEntry } from './lambda.ts';
import { formEncoded, notificationOf } from './s3.ts';
import type { Services } from './services.ts';
import type { StandInQueue } from './sqs.ts';
import type { Template } from './template.ts';

/** The moving parts of a template that has been set up on the stand-ins. */
export interface Deployment {
  readonly functions: readonly FunctionStandIn[];
  readonly eventSources: readonly EventSource[];
  readonly schedules: readonly Schedule[];
  /** Fires an import's schedule as if a time were due. The stand-ins do not work out which times are. */
  fire(importName: string, scheduledAt: number): void;
}

export interface Schedule {
  readonly everyMs: number;
  nextAt: number;
  fire(): void;
}

interface Statement {
  readonly Effect: string;
  readonly Action: string | string[];
  readonly Resource: string | string[];
  readonly Principal?: { readonly Service?: string };
}

interface Policy {
  readonly PolicyDocument: { readonly Statement: readonly Statement[] };
  readonly Roles?: readonly string[];
}

interface QueueProperties {
  readonly VisibilityTimeout?: number;
  readonly RedrivePolicy?: { readonly deadLetterTargetArn: string; readonly maxReceiveCount: number };
}

interface FunctionProperties {
  readonly Code: { readonly S3Key?: string };
  readonly Handler: string;
  readonly Role: string;
  readonly Timeout?: number;
  readonly Environment?: { readonly Variables: Record<string, string> };
}

interface NotificationProperties {
  readonly BucketName: string;
  readonly NotificationConfiguration: {
    readonly QueueConfigurations: readonly {
      Events: string[];
      QueueArn: string;
      Filter?: { Key: { FilterRules: { Name: string; Value: string }[] } };
    }[];
  };
}

interface RuleProperties {
  readonly ScheduleExpression: string;
  readonly Targets: readonly { readonly Arn: string; readonly Input: string }[];
}

/** Creates what the template describes and nothing else, so that whatever it leaves unwired does not work. */
export async function deploy(
  template: Template,
  assemblyFolder: string,
  services: Services,
  log: (entry: LogEntry) => void,
): Promise<Deployment> {
  await createStores(template, services);
  services.stackOutputs = template.outputs();
  const policies = template.resources<Policy>('AWS::IAM::Policy').map(({ properties }) => properties);
  services.isAllowed = (role, action, resource) =>
    policies.some(
      ({ Roles, PolicyDocument }) =>
        Roles?.includes(role) && PolicyDocument.Statement.some((statement) => allows(statement, action, resource)),
    );
  let taskRoot: string | undefined;
  const functions = template
    .resources<FunctionProperties>('AWS::Lambda::Function')
    // The CDK's own helper, which sets up bucket notifications, is inline code.
    .filter(({ properties }) => properties.Code.S3Key)
    .map(({ name, properties: { Code, Handler, Role, Timeout = 3, Environment } }) => {
      const codeFolder = join(assemblyFolder, `asset.${Code.S3Key?.replace(/\.zip$/, '')}`);
      // Lambda puts every function's code at one path, so a job can name its module to all of them by it.
      taskRoot ??= codeFolder;
      const environment = { ...Environment?.Variables, LAMBDA_TASK_ROOT: taskRoot };
      const settings = {
        name,
        role: roleNameIn(Role),
        codeFolder,
        handler: Handler,
        timeoutSeconds: Timeout,
        environment,
      };
      return new FunctionStandIn(settings, services, log);
    });
  connectNotifications(template, services);
  return {
    functions,
    eventSources: createEventSources(template, services, functions),
    schedules: createSchedules(template, services),
    fire: (importName, scheduledAt) => fireSchedule(template, services, importName, scheduledAt),
  };
}

async function createStores(template: Template, services: Services): Promise<void> {
  type BucketProperties = { VersioningConfiguration?: { Status: string } };
  for (const { name, properties } of template.resources<BucketProperties>('AWS::S3::Bucket')) {
    services.s3.createBucket(name, properties.VersioningConfiguration?.Status === 'Enabled');
  }
  for (const { ref, properties } of template.resources<{ SecretString?: string }>('AWS::SecretsManager::Secret')) {
    services.secrets.set(ref, properties.SecretString ?? 'generated');
  }
  for (const { name, properties } of template.resources<QueueProperties>('AWS::SQS::Queue')) {
    const { VisibilityTimeout = 30, RedrivePolicy: policy } = properties;
    const redrive = policy && { arn: policy.deadLetterTargetArn, maxReceiveCount: policy.maxReceiveCount };
    services.sqs.createQueue(name, { visibilitySeconds: VisibilityTimeout, redrive });
  }
  for (const { name, properties } of template.resources<CreateTableInput>('AWS::DynamoDB::Table')) {
    const { KeySchema, AttributeDefinitions, BillingMode } = properties;
    await services.createTable({ TableName: name, KeySchema, AttributeDefinitions, BillingMode });
  }
}

function connectNotifications(template: Template, services: Services): void {
  for (const { properties } of template.resources<NotificationProperties>('Custom::S3BucketNotifications')) {
    const bucket = services.s3.bucket(properties.BucketName);
    const targets = properties.NotificationConfiguration.QueueConfigurations.map(({ Events, QueueArn, Filter }) => {
      const rules = Filter?.Key.FilterRules ?? [];
      if (rules.some(({ Name }) => Name !== 'prefix') || Events.join() !== 's3:ObjectCreated:*') {
        throw new Error('no stand-in for notifications by suffix or by kind of upload');
      }
      return { prefix: rules[0]?.Value ?? '', queue: queueOpenTo('s3.amazonaws.com', QueueArn, template, services) };
    });
    for (const { queue } of targets)
      services.sqs.send(queue, JSON.stringify({ Service: 'Amazon S3', Event: 's3:TestEvent' }));
    bucket.onCreated = (object) => {
      for (const { prefix, queue } of targets) {
        if (formEncoded(object.key).startsWith(prefix)) services.sqs.send(queue, notificationOf(bucket, object));
      }
    };
  }
}

function createEventSources(
  template: Template,
  services: Services,
  functions: readonly FunctionStandIn[],
): EventSource[] {
  type Mapping = MappingSettings & { EventSourceArn: string; FunctionName: string };
  return template.resources<Mapping>('AWS::Lambda::EventSourceMapping').map(({ name, properties }) => {
    const queue = services.sqs.queue(properties.EventSourceArn);
    const consumer = functions.find(({ settings }) => settings.name === properties.FunctionName) as FunctionStandIn;
    if (queue.visibilitySeconds < consumer.settings.timeoutSeconds) {
      throw new Error(`Lambda would refuse ${name}: its queue's visibility timeout is below the function's timeout`);
    }
    if (!services.isAllowed(consumer.settings.role, 'sqs:ReceiveMessage', queue.arn)) {
      throw new Error(`Lambda would refuse ${name}: the function may not receive from its queue`);
    }
    return new EventSource(services.sqs, queue, consumer, properties);
  });
}

function createSchedules(template: Template, services: Services): Schedule[] {
  return template.resources<RuleProperties>('AWS::Events::Rule').flatMap(({ properties }) => {
    const everyMs = Number(properties.ScheduleExpression.match(/^rate\((\d+) minutes?\)$/)?.[1]) * 60_000;
    if (!everyMs) throw new Error(`no stand-in for the schedule ${properties.ScheduleExpression}`);
    return properties.Targets.map(({ Arn, Input }) => {
      const queue = queueOpenTo('events.amazonaws.com', Arn, template, services);
      return { everyMs, nextAt: services.clock.now() + everyMs, fire: () => void services.sqs.send(queue, Input) };
    });
  });
}

function fireSchedule(template: Template, services: Services, importName: string, scheduledAt: number): void {
  type Properties = { Target: { Arn: string; RoleArn: string; Input: string } };
  const targets = template.resources<Properties>('AWS::Scheduler::Schedule').map(({ properties }) => properties.Target);
  const target = targets.find(({ Input }) => JSON.parse(Input).import === importName);
  if (!target) throw new Error(`the import ${importName} has no schedule`);
  if (!services.isAllowed(roleNameIn(target.RoleArn), 'sqs:SendMessage', target.Arn)) {
    throw new Error(`the schedule may not send to ${target.Arn}`);
  }
  const time = new Date(scheduledAt).toISOString().replace(/\.\d+/, '');
  const start = JSON.parse(target.Input.replace('<aws.scheduler.scheduled-time>', time));
  services.sqs.send(services.sqs.queue(target.Arn), JSON.stringify({ ...start, everyMinutes: undefined }));
}

function roleNameIn(arn: string): string {
  return arn.slice(arn.lastIndexOf('/') + 1);
}

function queueOpenTo(service: string, arn: string, template: Template, services: Services): StandInQueue {
  const isOpen = template
    .resources<Policy>('AWS::SQS::QueuePolicy')
    .flatMap(({ properties }) => properties.PolicyDocument.Statement)
    .some((statement) => statement.Principal?.Service === service && allows(statement, 'sqs:SendMessage', arn));
  if (!isOpen) throw new Error(`${service} may not send to ${arn}`);
  return services.sqs.queue(arn);
}

/** Knows only a wildcard at the end of a pattern, and no conditions. */
function allows({ Effect, Action, Resource }: Statement, action: string, resource: string): boolean {
  const matches = (patterns: string | string[], text: string): boolean =>
    [patterns].flat().some((each) => (each.endsWith('*') ? text.startsWith(each.slice(0, -1)) : text === each));
  return Effect === 'Allow' && matches(Action, action) && matches(Resource, resource);
}
