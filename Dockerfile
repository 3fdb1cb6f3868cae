# The rdelay command, alone in an image. See docs/sidecar.md.
FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH go build -trimpath -ldflags=-s -o /rdelay ./cmd/rdelay \
    && mkdir -p /empty/tmp && chmod 1777 /empty/tmp

# The command embeds the time zones. It needs the authorities for rediss://, and /tmp for
# "import -" and for the jars in a war. COPY keeps the mode only of what is inside a folder.
FROM scratch
COPY --from=build /empty/ /
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /rdelay /rdelay
USER 65532:65532
EXPOSE 9736
ENTRYPOINT ["/rdelay"]
