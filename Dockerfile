FROM node:24-slim AS build
WORKDIR /source
COPY package.json package-lock.json .npmrc ./
RUN npm ci
COPY . .
RUN npm run build

FROM node:24-slim
COPY --from=build /source/package.json /source/config.schema.json /source/LICENSE /opt/graphdrop/
COPY --from=build /source/dist/THIRD-PARTY-NOTICES.txt /source/dist/sbom.cdx.json /opt/graphdrop/
COPY --from=build /source/dist/cli /opt/graphdrop/dist/cli
RUN mkdir /data && chown node /data
USER node
WORKDIR /data
ENTRYPOINT ["node", "/opt/graphdrop/dist/cli/graphdrop.js"]
