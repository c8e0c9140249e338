# The server. No Docker engine has run this file; see docs/deploy.md.
FROM node:24-trixie-slim AS build
WORKDIR /source
COPY . .
RUN npm ci --include=dev --ignore-scripts && npm run build

# dist/ holds everything. Node 24 has SQLite built in.
FROM node:24-trixie-slim
# An upgrade on PostgreSQL first runs pg_dump.
RUN apt-get update && apt-get install -y --no-install-recommends postgresql-client && rm -rf /var/lib/apt/lists/*
COPY --from=build /source/dist /opt/gonggong/dist
COPY --from=build /source/package.json /opt/gonggong/
RUN chmod +x /opt/gonggong/dist/gonggong.js \
  && ln -s /opt/gonggong/dist/gonggong.js /usr/local/bin/gonggong \
  && install -d -o node -g node -m 700 /data
ENV GONGGONG_DATA=/data GONGGONG_HOST=0.0.0.0
USER node
VOLUME /data
EXPOSE 7420
ENTRYPOINT ["gonggong"]
CMD ["server"]
