import type { Agent } from 'node:http';
import { HttpProxyAgent } from 'http-proxy-agent';
import { HttpsProxyAgent } from 'https-proxy-agent';
import { getProxyForUrl } from 'proxy-from-env';
import { ConfigError } from '../../base/errors.ts';

const LOOPBACK = /^(localhost|127\.[\d.]+|\[::1\])$/;

/** The http(s) proxy that the environment names for a URL, by the rules of Go, and so of nebula-importer. */
export function proxyFor({ protocol, host, hostname }: URL): string | undefined {
  if (LOOPBACK.test(hostname)) return undefined;
  // A domain in NO_PROXY stands for all that is under it.
  const labels = host.split('.');
  const domains = /^[\d.]+$/.test(hostname) ? [host] : labels.map((_, at) => labels.slice(at).join('.'));
  const proxies = domains.map((domain) => getProxyForUrl(`${protocol}//${domain}`));
  return proxies.every((proxy) => /^https?:/i.test(proxy)) ? proxies[0] : undefined;
}

/** Undefined where the URL is reached directly. */
export function proxyAgentFor(url: URL): Agent | undefined {
  const proxy = proxyFor(url);
  if (!proxy) return undefined;
  // The parser's error would hold the proxy's password.
  if (!URL.canParse(proxy))
    throw new ConfigError(['HTTPS_PROXY or HTTP_PROXY is not a valid URL; write http://host:port']);
  return url.protocol === 'https:' ? new HttpsProxyAgent(proxy) : new HttpProxyAgent(proxy);
}
