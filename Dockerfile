FROM node:24.16.0-bookworm-slim AS build
WORKDIR /src
COPY . .
RUN node scripts/package.ts

# Node's own image would add npm, yarn and the C headers.
FROM debian:bookworm-slim
COPY --from=build /usr/local/bin/node /usr/local/bin/node
COPY --from=build /src/bin /opt/deadwood/bin
COPY --from=build /src/dist /opt/deadwood/dist
ENV HOME=/nonexistent PATH=/opt/deadwood/bin:/usr/local/bin:/usr/bin:/bin
# A number, so that the kubelet can check runAsNonRoot.
USER 65532:65532
ENTRYPOINT ["deadwood"]
CMD ["run"]
