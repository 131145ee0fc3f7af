name: opentelemetry
kind: callback
summary: Send the run as a trace, with a span for each play, task and host
description: >-
  The spans go to an OpenTelemetry collector by OTLP over HTTP, in the background. They hold names, statuses and the
  messages of failures, and no arguments or results.
capabilities: [network]
options:
  - name: endpoint
    description: The collector's base URL, such as http://localhost:4318, to which /v1/traces is added.
    env: [OTEL_EXPORTER_OTLP_ENDPOINT]
    config: [callback_opentelemetry.endpoint]
  - name: traces_endpoint
    description: The whole URL for traces. It wins over endpoint.
    env: [OTEL_EXPORTER_OTLP_TRACES_ENDPOINT]
    config: [callback_opentelemetry.traces_endpoint]
  - name: protocol
    description: The form of OTLP.
    default: http/protobuf
    choices: [http/protobuf]
    env: [OTEL_EXPORTER_OTLP_TRACES_PROTOCOL, OTEL_EXPORTER_OTLP_PROTOCOL]
  - name: headers
    description: The requests' headers, as name=value with commas between. Values are percent-encoded.
    secret: true
    env: [OTEL_EXPORTER_OTLP_TRACES_HEADERS, OTEL_EXPORTER_OTLP_HEADERS]
    config: [callback_opentelemetry.headers]
  - name: service_name
    description: The resource's service.name. It is playwarden, unless resource_attributes has one.
    env: [OTEL_SERVICE_NAME]
    config: [callback_opentelemetry.otel_service_name]
  - name: resource_attributes
    description: The resource's attributes, written as headers are.
    env: [OTEL_RESOURCE_ATTRIBUTES]
    config: [callback_opentelemetry.resource_attributes]
  - name: traceparent
    description: A W3C traceparent, which makes the run part of that trace. Otherwise the trace's id is the run's.
    env: [TRACEPARENT]
required_one_of: [[endpoint, traces_endpoint]]
callback:
  needs_enabled: true
  events: [playbook_start, play_start, task_start, host_start, result, recap, run_end]
  fields: [msg]
