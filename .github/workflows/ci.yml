name: CI
on: [push, pull_request]
permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with: { node-version: 20, cache: npm }
      - uses: actions/setup-java@v4
        with: { distribution: temurin, java-version: 17 }
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run

  nebulagraph:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with: { node-version: 24, cache: npm }
      - run: docker compose -f test/real/compose.yaml up -d
      - run: npm ci && npm run test:real
        env:
          NEBULA_ADDRESS: 127.0.0.1:9669
      - if: failure()
        run: docker compose -f test/real/compose.yaml logs

  image:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: docker build -t graphdrop .
      - run: docker run --rm graphdrop --version
