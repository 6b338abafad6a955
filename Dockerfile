FROM golang:1.26-alpine AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
# The repository is not copied, so docket version knows only what these say.
ARG VERSION
ARG COMMIT
RUN CGO_ENABLED=0 go build -trimpath -ldflags "-X docket/platform/version.number=$VERSION -X docket/platform/version.commit=$COMMIT" -o /out/docket ./cmd/docket

# Alpine brings root certificates, and wget for the health check.
FROM alpine:3.22
RUN adduser -D -H -u 10001 docket && install -d -o docket -g docket -m 700 /data
COPY --from=build /out/docket /usr/local/bin/docket
USER 10001:10001
ENV DOCKET_LISTEN=0.0.0.0:8470 DOCKET_DATA=/data
VOLUME /data
EXPOSE 8470
HEALTHCHECK --interval=10s --timeout=6s --start-period=30s CMD ["wget", "-q", "-O", "/dev/null", "http://127.0.0.1:8470/readyz"]
ENTRYPOINT ["docket"]
CMD ["serve"]
