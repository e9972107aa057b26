export interface Bar {
  readonly workload: string;
  readonly tool: string;
  readonly rowsPerSecond: number;
}

const [LEFT, WIDTH, ROW, GAP] = [190, 380, 22, 12];

/** An SVG of rows a second, with the bars of one workload side by side. */
export function chart(bars: readonly Bar[]): string {
  const most = Math.max(...bars.map(({ rowsPerSecond }) => rowsPerSecond));
  const workloads = [...new Set(bars.map(({ workload }) => workload))];
  const height = 40 + bars.length * ROW + workloads.length * GAP;
  const shapes = bars.map(({ workload, tool, rowsPerSecond }, at) => {
    const y = 36 + at * ROW + workloads.indexOf(workload) * GAP;
    const width = Math.round((WIDTH * rowsPerSecond) / most);
    return (
      `<text x="${LEFT - 8}" y="${y + 14}" text-anchor="end">${workload}, ${tool}</text>` +
      `<rect x="${LEFT}" y="${y}" width="${width}" height="${ROW - 3}" fill="${tool === bars[0].tool ? '#1f6feb' : '#9aa4af'}"/>` +
      `<text x="${LEFT + width + 6}" y="${y + 14}">${(rowsPerSecond / 1e6).toFixed(2)}</text>`
    );
  });
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${LEFT + WIDTH + 60}" height="${height}" font-family="sans-serif" font-size="13">
<title>Million rows a second</title><rect width="100%" height="100%" fill="#fff"/>
<text x="${LEFT}" y="22" font-weight="bold">Million rows a second, into a sink that only acknowledges</text>
${shapes.join('\n')}
</svg>
`;
}
