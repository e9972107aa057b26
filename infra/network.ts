import { Annotations, Fn, Stack, Token } from 'aws-cdk-lib';
import {
  CfnRoute,
  InterfaceVpcEndpoint,
  InterfaceVpcEndpointAwsService,
  type ISecurityGroup,
  type ISubnet,
  type IVpc,
  Port,
  SecurityGroup,
  Subnet,
  type SubnetSelection,
} from 'aws-cdk-lib/aws-ec2';
import type { Function as LambdaFunction } from 'aws-cdk-lib/aws-lambda';
import type { Construct } from 'constructs';
import { ConfigError } from '../lib/base/errors.ts';
import { parseAddresses } from '../lib/config/model/client.ts';
import type { DeployedImport } from '../lib/hosts/aws/deployment.ts';
import { addressOf, type DatabaseRemote } from '../lib/sources/database/keys.ts';
import { isLoopback } from '../lib/sources/database/url.ts';

/** The services that a function in the VPC calls, each with the variable from which the SDK takes its address. */
const ENDPOINT_VARIABLES = {
  s3: 'AWS_ENDPOINT_URL_S3',
  dynamodb: 'AWS_ENDPOINT_URL_DYNAMODB',
  sqs: 'AWS_ENDPOINT_URL_SQS',
  secretsmanager: 'AWS_ENDPOINT_URL_SECRETS_MANAGER',
} as const;

export type EndpointService = keyof typeof ENDPOINT_VARIABLES;

export const ENDPOINT_SERVICES = Object.keys(ENDPOINT_VARIABLES) as readonly EndpointService[];

/** Where the loader runs, to reach a private graph. The other functions never talk to the graph, and stay outside. */
export interface NetworkProps {
  readonly vpc: IVpc;

  /** @default - the VPC's private subnets or, if it has none, its isolated or else its public ones */
  readonly subnets?: SubnetSelection;

  /** @default - a new group, which `loader.connections` gives */
  readonly securityGroups?: readonly ISecurityGroup[];

  /**
   * The services that get an interface endpoint, which only this construct's functions use: all four, none, or a
   * list. Leave out those that the subnets already reach, as each is billed by the zone and hour.
   *
   * @default - none if every subnet has a way out of the VPC, and otherwise all
   */
  readonly addEndpoints?: boolean | readonly EndpointService[];

  /**
   * Whether the splitter joins too, to read remote sources that are private. Public ones then need a NAT gateway.
   *
   * @default false
   */
  readonly splitterJoins?: boolean;
}

/**
 * Private DNS or a gateway's route would redirect the VPC's other users, and collide with an endpoint that is already
 * there. So these endpoints have neither, and the functions are told their addresses.
 */
export function addEndpoints(scope: Construct, network: NetworkProps, functions: readonly LambdaFunction[]): void {
  const { vpc } = network;
  const { subnets } = vpc.selectSubnets(network.subnets);
  const wanted = network.addEndpoints ?? !subnets.every((subnet) => hasWayOut(vpc, subnet));
  const services = ENDPOINT_SERVICES.filter((name) => (typeof wanted === 'boolean' ? wanted : wanted.includes(name)));
  if (services.length === 0) return;
  if (network.addEndpoints === undefined) {
    Annotations.of(scope).addInfo(
      `the subnets have no way out, so endpoints are added for ${services.join(', ')}, each billed by the hour; ` +
        'if the VPC already has some, list only the others in network.addEndpoints or -c endpoints',
    );
  }
  const group = new SecurityGroup(scope, 'Endpoints', { vpc, allowAllOutbound: false });
  for (const member of functions) group.connections.allowFrom(member, Port.HTTPS);
  for (const name of services) {
    const endpoint = new InterfaceVpcEndpoint(group, name, {
      vpc,
      service: new InterfaceVpcEndpointAwsService(name),
      subnets: { subnets, onePerAz: true },
      securityGroups: [group],
      privateDnsEnabled: false,
      open: false,
    });
    // An entry is ZONE:NAME. S3's name starts with a wildcard, which stands for "bucket" in requests for objects.
    const entry = Fn.select(0, endpoint.vpcEndpointDnsEntries);
    const host = name === 's3' ? `bucket${Fn.select(1, Fn.split('*', entry))}` : Fn.select(1, Fn.split(':', entry));
    for (const member of functions) member.addEnvironment(ENDPOINT_VARIABLES[name], `https://${host}`);
  }
}

/** A public subnet is no way out for a function, which has no public address. */
function hasWayOut(vpc: IVpc, subnet: ISubnet): boolean {
  const isAmong = (subnets: ISubnet[]): boolean => subnets.some(({ subnetId }) => subnetId === subnet.subnetId);
  if (isAmong(vpc.publicSubnets)) return false;
  // A look-up calls a subnet private if it has such a route.
  if (!(subnet instanceof Subnet)) return isAmong(vpc.privateSubnets);
  return Stack.of(subnet)
    .node.findAll()
    .some(
      (route) =>
        route instanceof CfnRoute &&
        route.routeTableId === subnet.routeTable.routeTableId &&
        route.destinationCidrBlock === '0.0.0.0/0',
    );
}

/** Warnings for the databases that the splitter is unlikely to reach. */
export function checkDatabases(imports: readonly DeployedImport[], network: NetworkProps | undefined): string[] {
  const sources = imports.flatMap(({ config }) => config.sources).filter(({ snapshot }) => snapshot !== undefined);
  const warnings = sources.flatMap(({ remote }) => {
    const { login } = remote as DatabaseRemote;
    if (login.socket || isLoopback(login.host))
      return `a Lambda function cannot reach the database ${addressOf(login)}`;
    if (network === undefined || network.splitterJoins) return [];
    return `the splitter reads ${addressOf(login)} from outside the VPC; if that is private, set network.splitterJoins or -c in-vpc=loader,splitter`;
  });
  return [...new Set(warnings)];
}

/** Throws for an address that is malformed, and returns warnings for those that Lambda cannot reach. */
export function checkAddresses(imports: readonly DeployedImport[], override: string | undefined): string[] {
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
